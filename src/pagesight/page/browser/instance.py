"""One running Chromium, with a context for each site and warm tabs for saved pages."""

import asyncio
import os
import signal
import tempfile
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright, async_playwright

from pagesight.common.addresses import host_of, without_credentials
from pagesight.common.errors import PagesightError
from pagesight.fetching.logins import may_name_a_session, state_for
from pagesight.fetching.network import Network
from pagesight.page.browser import chromium, trust
from pagesight.page.browser.memory import MemoryWatch
from pagesight.page.browser.tab import Tab
from pagesight.sources.documents import Archive, Document, LivePage, Session

_OFFLINE, _SAVED_ONLINE = "", "saved pages"  # in place of a host
_SITES = 16  # whose contexts are kept, with their cookies and HTTP cache
_CONTEXT_PAGES = 50  # a context's memory grows with each page
_ANSWER_SECONDS = 5
_CLOSE_SECONDS = 3


@dataclass(eq=False)
class _Site:
    context: BrowserContext
    pages: int = 0
    open_tabs: int = 0


class Instance:
    def __init__(self, playwright: Playwright, network: Network, allow_network: bool):
        self.pages = self.users = 0
        self._playwright, self._network, self._allow_network = playwright, network, allow_network
        self._browser: Browser
        self._session: CDPSession
        self._process: int | None = None
        self.memory: MemoryWatch | None = None
        self._home: tempfile.TemporaryDirectory[str] | None = None
        self._sites: OrderedDict[str, _Site] = OrderedDict()
        self._owners: dict[Tab, _Site] = {}
        self._warm_tabs: dict[type, list[Tab]] = {}  # by the kind of document that they have read
        self._opening = asyncio.Lock()
        self._closing: asyncio.Future[None] | None = None

    @classmethod
    async def start(cls, network: Network, *, allow_network: bool, sandbox: bool) -> Self:
        self = cls(await async_playwright().start(), network, allow_network)
        try:
            await self._connect(sandbox)
        except BaseException:
            await self.close()
            raise
        return self

    @property
    def is_running(self) -> bool:
        return self._closing is None and self._browser.is_connected()

    async def answers(self) -> bool:
        with suppress(Exception):  # a dead driver raises no `Error` of Playwright's
            return self.is_running and bool(
                await asyncio.wait_for(self._session.send("Browser.getVersion"), _ANSWER_SECONDS)
            )
        return False

    async def tab_for(self, document: Document) -> Tab:
        self.pages += 1
        while warm := self._warm_tabs.get(type(document)):
            if not (tab := warm.pop()).crashed.done():
                return tab
            await self.release(tab, None)
        if isinstance(document, LivePage):
            name = host_of(document.url)
        else:
            name = _SAVED_ONLINE if self._allow_network and not isinstance(document, Archive) else _OFFLINE
        if isinstance(document, LivePage) and document.session == Session.APART:
            site = await self._site_apart(name)
        else:
            site = await self._site(name, worn=_CONTEXT_PAGES if isinstance(document, LivePage) else float("inf"))
        try:
            tab = await Tab.open(site.context, name != _OFFLINE, self._network)
        except BaseException:
            site.open_tabs -= 1
            raise
        self._owners[tab] = site
        return tab

    async def release(self, tab: Tab, keep_for: type | None) -> None:
        if keep_for:
            self._warm_tabs.setdefault(keep_for, []).append(tab)
            return
        await tab.close()
        site = self._owners.pop(tab)
        site.open_tabs -= 1
        await self._close_if_unused(site)

    async def close(self) -> None:
        self._closing = self._closing or asyncio.ensure_future(self._close())
        await asyncio.shield(self._closing)

    async def _connect(self, sandbox: bool) -> None:
        options = self._network.options
        if options.proxy and options.proxy.startswith("socks") and "@" in options.proxy:
            raise PagesightError("Chromium cannot log in to a SOCKS proxy. Use its http address, or --no-browser.")
        if options.cdp_url:
            try:
                self._browser = await self._playwright.chromium.connect_over_cdp(options.cdp_url)
            except Error:  # its message has the whole address, which may hold a token
                place = urlsplit(without_credentials(options.cdp_url)).netloc
                raise PagesightError(f"No browser answers at the DevTools address {place}.") from None
        else:
            environment = {}
            if options.proxy_ca:
                self._home = tempfile.TemporaryDirectory(prefix="pagesight-", ignore_cleanup_errors=True)
                environment = await asyncio.to_thread(
                    trust.home_that_trusts, Path(options.proxy_ca), Path(self._home.name)
                )
            self._browser = await chromium.launch(self._playwright, sandbox=sandbox, environment=environment)
        self._session = await self._browser.new_browser_cdp_session()
        if not options.cdp_url:
            processes = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
            self._process = next(process["id"] for process in processes if process["type"] == "browser")
            self.memory = MemoryWatch(self._session)

    async def _site(self, name: str, worn: float) -> _Site:
        """Counts a tab as open in it."""
        async with self._opening:
            site, state = self._sites.get(name), state_for(self._network.state, name)
            if site and site.pages >= worn:
                state["cookies"] = [dict(cookie) for cookie in await site.context.cookies()]
                await self._close_if_unused(self._sites.pop(name))
            if name not in self._sites:
                self._sites[name] = _Site(await self._new_context(name, state))
            self._sites.move_to_end(name)
            site = self._sites[name]
            site.pages, site.open_tabs = site.pages + 1, site.open_tabs + 1
            if len(self._sites) > _SITES:
                await self._close_if_unused(self._sites.popitem(last=False)[1])
            return site

    async def _site_apart(self, name: str) -> _Site:
        """For one tab, with a copy of what the site's context has been told to remember."""
        state, saved = state_for(self._network.state, name), self._network.state
        async with self._opening:
            if shared := self._sites.get(name):
                cookies = await shared.context.cookies()
                state["cookies"] = [
                    dict(one) for one in cookies if not may_name_a_session(saved, one["name"], one["value"])
                ]
        return _Site(await self._new_context(name, state), open_tabs=1)

    async def _new_context(self, name: str, state: Any) -> BrowserContext:
        options = self._network.options
        # A proxy that cannot be reached stops everything, also the preconnects and sockets that routing would miss.
        proxy = f"http://offline.{chromium.OFFLINE_DOMAIN}" if name == _OFFLINE else await self._network.proxy()
        return await self._browser.new_context(
            viewport={"width": options.viewport[0], "height": options.viewport[1]},
            proxy=_proxy_settings(proxy) if proxy else None,
            user_agent=options.user_agent,
            locale=options.locale,
            storage_state=state if any(state.values()) else None,
            accept_downloads=False,
            service_workers="block",
        )

    async def _close_if_unused(self, site: _Site) -> None:
        if not site.open_tabs and site not in self._sites.values():
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(site.context.close(), _CLOSE_SECONDS)

    async def _close(self) -> None:
        try:
            await asyncio.wait_for(self._browser.close(), _CLOSE_SECONDS)
        except Exception:
            if self._process and self._browser.is_connected():
                with suppress(OSError):
                    os.kill(self._process, getattr(signal, "SIGKILL", signal.SIGTERM))
        with suppress(Exception):
            await asyncio.wait_for(self._playwright.stop(), 2 * _CLOSE_SECONDS)
        if self._home:
            self._home.cleanup()


def _proxy_settings(proxy: str) -> Any:
    parts = urlsplit(proxy)
    login = {"username": unquote(parts.username), "password": unquote(parts.password or "")} if parts.username else {}
    return {"server": without_credentials(proxy), "bypass": "<-loopback>", **login}
