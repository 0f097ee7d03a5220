"""One browser tab: loads a document, waits until it is worth reading, and takes its snapshot."""

import asyncio
import base64
import json
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from playwright.async_api import BrowserContext, CDPSession, Error, Page
from playwright.async_api import TimeoutError as WaitedInVain

from pagesight.common.addresses import host_of, is_url, origin_of, without_credentials
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.fetching.network import Network
from pagesight.fetching.responses import now
from pagesight.page import RenderTree
from pagesight.page.blocking import refusal
from pagesight.page.browser import waste
from pagesight.page.browser.asking import Asking
from pagesight.page.browser.capture import Snapshots
from pagesight.page.browser.choosing import TabHand
from pagesight.page.browser.exploring import Explorer
from pagesight.page.browser.folder import FolderServer
from pagesight.page.browser.snapshot import build_tree
from pagesight.page.browser.traffic import Traffic, connection_error
from pagesight.page.rendering import Finds, Handling, Intent, as_fetched
from pagesight.sources import limits, mhtml
from pagesight.sources.documents import Archive, Document, LivePage, SavedHtml
from pagesight.sources.encoding import reread_as_utf8

QUIET_SECONDS = 0.15  # short, because pending timers and requests are watched and need not be guessed at
SETTLE_CAP_SECONDS = 5.0  # for pages that poll or animate for ever
OFFLINE_CAP_SECONDS = 2.0  # with no network to wait for
SCREENSHOT_HEIGHT = 6000

_MAX_USES = 50  # a tab's memory grows with each page
_CLOSE_ATTEMPTS = 8
_POLL_SECONDS = 0.05
_SOON_SECONDS = 1  # a timer that is due later was hardly set by a press
_ACTING = ("Document", "XHR", "Fetch")  # the kinds of request that a press can send
_END = re.compile(rb"</(?:body|html)", re.IGNORECASE)
_SETTLE_SCRIPT = files("pagesight.page.browser").joinpath("settle.js").read_text(encoding="utf-8")
_PROBE = f"""(settle => ({{
    began: performance.timeOrigin,
    address: location.origin + location.pathname,
    parsed: document.readyState !== "loading" && location.href !== "about:blank",
    loaded: document.readyState === "complete",
    settled: settle && window[Symbol.for("pagesight.isSettled")]?.(...settle),
    elements: document.getElementsByTagName("*").length,
    depth: (() => {{
        let deepest = 0;
        for (let node = document.documentElement, depth = 0; node && deepest <= {limits.MAX_DEPTH}; ) {{
            deepest = Math.max(deepest, depth);
            if (node.firstElementChild) {{ node = node.firstElementChild; depth++; continue; }}
            while (node && !node.nextElementSibling) {{ node = node.parentElement; depth--; }}
            node = node?.nextElementSibling;
        }}
        return deepest;
    }})(),
}}))"""


class Tab:
    def __init__(self, page: Page, session: CDPSession, frame_id: str, online: bool, network: Network):
        self.page = page
        self.reusable = True
        self.finds, self.asks_the_shop = Finds(), False
        self.intent: Intent | None = None
        self.requests = self.stopped_requests = 0  # that presses have sent to the page's host
        self._handling = Handling()
        self.crashed = asyncio.get_running_loop().create_future()
        self._session = session
        self._frame_id = frame_id
        self._online = online
        self._network, self._options = network, network.options
        self._live: LivePage | None = None
        self._may_hurry = False
        self._uses = 0
        self._snapshots = Snapshots(session, frame_id)
        self._site_headers: tuple[str, dict[str, str]] = ("", {})  # an origin, and what is sent to it alone
        self._skips_waste = False
        self._traffic = Traffic(session, frame_id)
        self._server: FolderServer | None = None
        self._last_document = 0.0  # when it began, which tells it from the next
        session.on("Fetch.requestPaused", self._on_request)
        page.on("crash", self._on_crash)
        page.on("close", self._on_crash)
        page.on("popup", _close)  # Playwright itself dismisses dialogs

    @classmethod
    async def open(cls, context: BrowserContext, online: bool, network: Network) -> Self:
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        frames = await session.send("Page.getFrameTree")
        return cls(page, session, frames["frameTree"]["frame"]["id"], online, network)

    @property
    def transferred(self) -> int | None:
        return self._traffic.transferred if self._traffic.status and not self._server else None

    @property
    def failed_requests(self) -> int:
        return self._traffic.unanswered + bool(self._traffic.turned_away)

    async def close(self) -> None:
        """Chromium drops a request to close that arrives just as a navigation commits, so it is repeated."""
        closing = asyncio.ensure_future(_close(self.page))
        for _ in range(_CLOSE_ATTEMPTS):
            if (await asyncio.wait([closing], timeout=0.2))[0]:
                return
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._session.send("Target.closeTarget", {"targetId": self._frame_id}), 0.2)

    async def read(self, document: Document, base_url: str | None, time_limit: float, handling: Handling) -> RenderTree:
        """A picture needs the fonts that a model does not."""
        self._skips_waste = self._online and not (handling.picture or self._options.load_everything)
        self._may_hurry = not (self._online or handling.picture)  # a stopped clock would also stop the drawing
        self._uses += 1
        self.reusable = self._uses < _MAX_USES
        # Leave time for the snapshot, so that a restless page is read and not failed.
        deadline = time.monotonic() + 0.75 * time_limit
        if isinstance(document, Archive):
            return await self._read_archive(document, base_url)
        if isinstance(document, SavedHtml):
            return await self._read_saved(document, base_url, deadline)
        return await self._read_live(document, deadline, handling)

    async def snapshot(self) -> RenderTree:
        """Of a live page, as it is now."""
        return await self._snapshot(charset_known=self._traffic.names_charset)

    async def comes_to_rest(self, deadline: float, *, only_if_busy: bool = False) -> None:
        """After a press or a scroll."""
        if only_if_busy and await self._is_at_rest(0):
            return
        cap = min(deadline, time.monotonic() + SETTLE_CAP_SECONDS)
        while time.monotonic() < cap:
            await asyncio.sleep(QUIET_SECONDS)
            if await self._is_at_rest(QUIET_SECONDS):
                return

    async def hide(self, xpaths: list[str]) -> None:
        hiding = "path => document.evaluate(path, document).iterateNext()?.style.setProperty('opacity', 0, 'important')"
        await self._session.send("Runtime.evaluate", {"expression": f"{json.dumps(xpaths)}.forEach({hiding})"})

    async def screenshot(self) -> bytes:
        metrics = await self._session.send("Page.getLayoutMetrics")
        width, height = self._viewport
        height = max(height, min(SCREENSHOT_HEIGHT, metrics["cssContentSize"]["height"]))
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        request = {"clip": clip, "captureBeyondViewport": True, "optimizeForSpeed": True}
        return base64.b64decode((await self._session.send("Page.captureScreenshot", request))["data"])

    async def _read_archive(self, archive: Archive, base_url: str | None) -> RenderTree:
        # Chromium renders MHTML only from a file of that extension, and then loads nothing from outside it.
        with tempfile.TemporaryDirectory(prefix="pagesight-") as folder:
            path = Path(folder, "page.mhtml")
            path.write_bytes(archive.content)
            try:
                await self.page.goto(path.as_uri(), timeout=0)
            except Error as error:
                if "net::" not in error.message:
                    raise
                raise PageError(ErrorCode.NOT_HTML, "Chromium cannot read this MHTML archive") from error
        await self._probe()
        tree = await self._snapshot(charset_known=b"charset" in mhtml.main_part(archive.content)[:1000])
        if len(tree) <= 3:
            raise PageError(ErrorCode.EMPTY, "the MHTML archive holds no page that Chromium can read")
        url = base_url or (archive.url if is_url(archive.url or "") else None)
        declared_base = any("href" in tree.attributes[node] for node in tree.find("base"))
        return replace(tree, url=url, base_url=tree.base_url if declared_base else url)

    async def _read_saved(self, page: SavedHtml, base_url: str | None, deadline: float) -> RenderTree:
        self._server = server = FolderServer(page, base_url, online=self._online)
        self.reusable &= not server.goes_on
        if self._online:  # like a file, the page may link to a server on a private network
            with suppress(Error):  # an older Chromium has no such rule
                await self.page.context.grant_permissions(["local-network-access"], origin=server.url)
        await self._session.send("Fetch.enable", {"patterns": server.patterns + waste.patterns() * self._skips_waste})
        await self._visit(server.url, deadline, scripted=server.runs_scripts)
        tree = server.restore_addresses(await self._snapshot())
        return as_fetched(tree, page.fetched)

    async def _read_live(self, page: LivePage, deadline: float, handling: Handling) -> RenderTree:
        self.reusable, self._live = False, page
        origin, headers = self._site_headers = self._options.headers_for(page.url, with_given=page.gets_headers)
        patterns = waste.patterns() * self._skips_waste + [{"urlPattern": f"{origin}/*"}] * bool(headers)
        patterns += [{"resourceType": kind} for kind in (*_ACTING, "Image") if handling.exploring or handling.choosing]
        self._handling = handling
        if patterns := patterns + [{"resourceType": "Document"}] * self._options.robots:
            # Unlike Playwright's routing, this leaves the HTTP cache on.
            await self._session.send("Fetch.enable", {"patterns": patterns})
        asking = Asking(self._session) if handling.watches_scripts else None
        try:
            await self._visit(without_credentials(page.url), deadline, scripted=True)
        except PageError as error:
            if error.code == ErrorCode.HTTP_ERROR:
                error.body = await self._traffic.document_body()
            raise
        is_missing = self._options.wait_for and not await self._shows(self._options.wait_for, deadline)
        await self._act(page, handling, deadline)
        tree = await self.snapshot()
        self._traffic.check()
        if len(tree) <= 3:
            raise PageError(
                ErrorCode.EMPTY, "the server answered with no content", url=tree.url, http_status=self._traffic.status
            )
        await self._check_compression()
        self.asks_the_shop = bool(asking and await asking.has_asked(tree.url or page.url))
        if is_missing and not refusal(tree):
            message = f"the page did not show {self._options.wait_for} in time"
            raise PageError(ErrorCode.NOT_SHOWN, message, url=tree.url, http_status=self._traffic.status)
        return replace(tree, fetched_at=now(), http_status=self._traffic.status)

    async def _act(self, page: LivePage, handling: Handling, deadline: float) -> None:
        pace = partial(self._pace, host_of(page.url), deadline)
        # A page may ask for its first variant as it loads, and a failure there must not excuse those of the others.
        self._traffic.note_background(with_failures=not handling.choosing)
        if handling.exploring:
            self.finds = await Explorer(self, handling.exploring, deadline, pace).explore()
        elif handling.choosing:
            self.intent = Intent.CHOOSE
            await handling.choosing.run(TabHand(self, deadline, pace))
        if self.intent and self._traffic.turned_away:
            raise self._traffic.turned_away

    async def _pace(self, host: str, deadline: float) -> None:
        """Where the host asks for a pause, the page is given up, to be tried again after it."""
        if self._traffic.turned_away:
            raise self._traffic.turned_away
        try:
            await asyncio.wait_for(self._network.gate.pace(host), max(deadline - time.monotonic(), SETTLE_CAP_SECONDS))
        except TimeoutError:
            raise PageError(ErrorCode.TIMEOUT, f"{host} has asked for a pause", retry_after=0) from None

    async def _check_compression(self) -> None:
        """Chromium shows what it can of cut-off compressed data. A plain request for a page without an end tells."""
        if self._live and self._traffic.is_compressed and not _END.search(await self._traffic.document_body()):
            try:
                await self._network.get(self._live)
            except PageError as error:
                if error.code == ErrorCode.TRUNCATED:
                    raise

    async def _shows(self, selector: str, deadline: float) -> bool:
        try:
            await self.page.wait_for_selector(selector, timeout=max(100, 1000 * (deadline - time.monotonic())))
        except WaitedInVain:
            return False
        except Error as error:
            if "pars" in error.message or "not a valid selector" in error.message:
                raise PagesightError(f"{selector!r} is not a valid selector to wait for.") from error
            raise
        return True

    async def _visit(self, url: str, deadline: float, *, scripted: bool) -> None:
        if scripted:
            await self._session.send("Network.enable")
            await self.page.add_init_script(_SETTLE_SCRIPT)
        try:
            failure = (await self._session.send("Page.navigate", {"url": url})).get("errorText")
        except Error as error:
            if "invalid URL" not in error.message:
                raise
            raise PageError(ErrorCode.BAD_URL, "this is not a valid web address") from error
        if failure:
            await asyncio.sleep(_POLL_SECONDS)  # the response that says why may be reported just after
            self._traffic.check()
            if failure == "net::ERR_ABORTED":
                raise PageError(ErrorCode.EMPTY, "the server answered with no content", url=url)
            raise connection_error(failure, url)

        patience = SETTLE_CAP_SECONDS if self._online else OFFLINE_CAP_SECONDS
        address, cap = None, float("inf")
        while True:
            self._traffic.check()
            remaining = min(patience, cap - time.monotonic())
            state = await self._probe([1000 * QUIET_SECONDS, 1000 * remaining] if scripted else None)
            if state.get("parsed") and state["began"] != self._last_document:
                if state["address"] != address:  # a redirect starts the wait anew
                    address, cap = state["address"], min(deadline, time.monotonic() + patience)
                at_rest = (
                    state.get("settled") and self._traffic.is_quiet(QUIET_SECONDS) if scripted else state["loaded"]
                )
                if (
                    scripted
                    and self._may_hurry
                    and state["loaded"]
                    and not at_rest
                    and cap - time.monotonic() < patience - 2 * QUIET_SECONDS
                ):
                    at_rest = await self._hurry(cap - time.monotonic())
                if at_rest or time.monotonic() >= cap:
                    self._last_document = state["began"]
                    return
            await asyncio.sleep(_POLL_SECONDS if scripted else _POLL_SECONDS / 5)

    async def _hurry(self, seconds: float) -> bool:
        """With no network to wait for, the page's clock may skip from each timer to the next, and then stop."""
        expired = asyncio.Event()
        self._session.once("Emulation.virtualTimeBudgetExpired", lambda _: expired.set())
        policy = {"policy": "pauseIfNetworkFetchesPending", "budget": max(1, 1000 * seconds)}
        await self._session.send("Emulation.setVirtualTimePolicy", policy | {"maxVirtualTimeTaskStarvationCount": 50})
        with suppress(TimeoutError):
            await asyncio.wait_for(expired.wait(), seconds)
        await self._probe()
        return True

    async def _is_at_rest(self, quiet: float) -> bool:
        state = await self._probe([1000 * quiet, 1000 * _SOON_SECONDS])
        return bool(state.get("settled")) and self._traffic.is_quiet(max(quiet, _POLL_SECONDS))

    async def _probe(self, settle: list[float] | None = None) -> dict[str, Any]:
        """How far the page has come. Raises as soon as it is past a limit; empty while it is between documents."""
        try:
            reply = await self._session.send(
                "Runtime.evaluate", {"expression": f"{_PROBE}({settle or 0})", "returnByValue": True}
            )
        except Error:
            if self.crashed.done():
                raise
            return {}
        state = reply["result"].get("value") or {}
        limits.check_shape(state.get("elements", 0), state.get("depth", 0))
        return state

    async def _snapshot(self, *, charset_known: bool = True) -> RenderTree:
        snapshot = await self._snapshots.capture()
        strings = snapshot["strings"]
        is_default = strings[snapshot["documents"][0]["encodingName"]] == "windows-1252"
        if not charset_known and is_default and not any("charset" in string[:40].lower() for string in strings):
            snapshot["strings"] = list(map(reread_as_utf8, strings))
        return await asyncio.to_thread(build_tree, snapshot, self._viewport)

    @property
    def _viewport(self) -> tuple[int, int]:
        size = self.page.viewport_size
        assert size is not None
        return size["width"], size["height"]

    async def _on_request(self, event: dict[str, Any]) -> None:
        request, reply = event["request"], {"requestId": event["requestId"]}
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._frame_id
        with suppress(Error):  # the tab may have closed
            if self._skips_waste and not is_page and waste.is_waste(event["resourceType"], request["url"]):
                await self._session.send("Fetch.failRequest", reply | {"errorReason": "BlockedByClient"})
            elif (
                self._takes_stand_ins and self._skips_waste and waste.is_a_photo(event["resourceType"], request["url"])
            ):
                await self._session.send("Fetch.fulfillRequest", reply | waste.STAND_IN)
            elif self._server:
                await self._server.answer(self._session, self._frame_id, event)
            elif self._is_stopped(event) or (is_page and not await self._may_go_to(request["url"])):
                await self._session.send("Fetch.failRequest", reply | {"errorReason": "Aborted"})
            else:
                origin, added = self._site_headers
                if added and origin_of(request["url"]) == origin:
                    headers = {name.lower(): value for name, value in (*request["headers"].items(), *added.items())}
                    reply["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
                await self._session.send("Fetch.continueRequest", reply)

    @property
    def _takes_stand_ins(self) -> bool:
        return bool(self._handling.exploring or self.intent)

    def _is_stopped(self, event: dict[str, Any]) -> bool:
        """A control may do something other than it seemed to."""
        request = event["request"]
        plan = self._handling.exploring or self._handling.choosing
        if not (plan and self.intent and event["resourceType"] in _ACTING):
            return False
        is_forbidden = plan.forbids(
            self.intent, self.page.url, request["method"], request["url"], request.get("postData", "")
        )
        if host_of(request["url"]) == host_of(self.page.url):
            self.requests += 1
            self.stopped_requests += is_forbidden
        return is_forbidden

    async def _may_go_to(self, url: str) -> bool:
        """A redirect, by the server or by a script, is held to robots.txt too."""
        try:
            if self._live and is_url(url):
                await self._network.check_redirect(self._live, url)
        except PageError as error:
            self._traffic.refuse(error)
            return False
        return True

    def _on_crash(self, _: Page) -> None:
        if not self.crashed.done():
            self.crashed.set_result(None)


async def _close(page: Page) -> None:
    with suppress(Error):
        await page.close()
