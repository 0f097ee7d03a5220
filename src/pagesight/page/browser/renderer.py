"""Documents through Chromium, which is started when first needed, and replaced when it crashes, hangs or has aged."""

import asyncio
import time
from contextlib import nullcontext, suppress

from playwright.async_api import Error

from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.fetching.network import Network
from pagesight.page.address import xpath
from pagesight.page.browser.instance import Instance
from pagesight.page.browser.tab import Tab
from pagesight.page.overlays import overlays
from pagesight.page.rendering import Handling, Picture, Rendered
from pagesight.sources import limits
from pagesight.sources.documents import Document, LivePage

_BROWSER_PAGES = 500  # after which it is replaced, since it and its driver leak
_LIVE_TABS = 4  # for each job: a live page spends most of its time waiting
_OPENING_SECONDS = 15
_SUSPECT = (ErrorCode.TIMEOUT, ErrorCode.BROWSER_CRASHED, ErrorCode.CONNECTION_FAILED)  # the browser may be to blame


class Renderer:
    """Belongs to the event loop that first uses it."""

    def __init__(self, network: Network, *, jobs: int, timeout: float, allow_network: bool, sandbox: bool):
        self._network, self._timeout, self._allow_network, self._sandbox = network, timeout, allow_network, sandbox
        self._current: Instance | None = None
        self._instances: set[Instance] = set()
        self._closed = False
        self._starting = asyncio.Lock()
        self._turns = {True: asyncio.Semaphore(_LIVE_TABS * jobs), False: asyncio.Semaphore(jobs)}

    async def start(self) -> Instance:
        async with self._starting:
            if self._closed:
                raise asyncio.CancelledError
            old = self._current
            if not (old and old.is_running and old.pages < _BROWSER_PAGES):
                self._current = None
                if old:
                    await self._close_if_unused(old)
                self._current = await Instance.start(
                    self._network, allow_network=self._allow_network, sandbox=self._sandbox
                )
                self._instances.add(self._current)
            assert self._current
            return self._current

    async def render(self, document: Document, base_url: str | None, handling: Handling) -> Rendered:
        """A page that was open when the browser failed is tried once more."""
        async with self._turns[isinstance(document, LivePage)]:
            try:
                return await self._attempt(document, base_url, handling)
            except PageError as error:
                if error.code != ErrorCode.BROWSER_CRASHED:
                    raise
            return await self._attempt(document, base_url, handling)

    async def close(self) -> None:
        self._closed = True
        async with self._starting:
            await asyncio.gather(*(instance.close() for instance in self._instances))

    async def _attempt(self, document: Document, base_url: str | None, handling: Handling) -> Rendered:
        try:
            browser = await self.start()
        except Error as error:
            raise _crashed(f"as it started: {error.message.splitlines()[0]}") from error
        browser.users += 1
        try:
            return await self._read(browser, document, base_url, handling)
        except PagesightError:
            raise
        except Exception as error:
            is_pages_fault = isinstance(error, PageError) and error.code not in _SUSPECT
            if not is_pages_fault and not await browser.answers():
                await browser.close()
                raise _crashed("or hung while it read this page") from error
            if isinstance(error, Error):
                raise _crashed(f"while it read this page: {error.message.splitlines()[0]}") from error
            raise
        finally:
            browser.users -= 1
            await self._close_if_unused(browser)

    async def _read(self, browser: Instance, document: Document, base_url: str | None, handling: Handling) -> Rendered:
        try:
            tab = await asyncio.wait_for(browser.tab_for(document), max(self._timeout, _OPENING_SECONDS))
        except TimeoutError:
            await browser.close()
            raise _crashed("or hung while it opened a tab") from None
        reading = asyncio.ensure_future(self._read_in(tab, document, base_url, handling))
        reusable, limit = False, handling.time_limit(self._timeout)
        try:
            with browser.memory or nullcontext():
                await asyncio.wait((reading, tab.crashed), timeout=limit, return_when=asyncio.FIRST_COMPLETED)
            has_died = tab.crashed.done() or (reading.done() and isinstance(reading.exception(), Error))
            if has_died and browser.memory and browser.memory.has_just_killed:
                raise limits.out_of_memory()
            if reading.done():
                rendered = reading.result()
                reusable = tab.reusable
                return rendered
            if tab.crashed.done():
                raise _crashed("while it read this page")
            causes = "the server does not answer, or a script never ends"
            raise PageError(ErrorCode.TIMEOUT, f"the page was not ready within the time limit of {limit:g} s: {causes}")
        finally:
            reading.cancel()
            with suppress(Exception):
                await browser.release(tab, type(document) if reusable else None)

    async def _read_in(self, tab: Tab, document: Document, base_url: str | None, handling: Handling) -> Rendered:
        began = time.monotonic()
        tree = await tab.read(document, base_url, handling.time_limit(self._timeout), handling)
        if handling.picture == Picture.UNCOVERED:
            await tab.hide([xpath(tree, node) for node in overlays(tree)])
        picture = await tab.screenshot() if handling.picture else None
        return Rendered(tree, picture, tab.transferred, tab.finds, time.monotonic() - began, tab.asks_the_shop)

    async def _close_if_unused(self, browser: Instance) -> None:
        if browser is not self._current and not browser.users:
            await browser.close()
            self._instances.discard(browser)


def _crashed(when: str) -> PageError:
    return PageError(ErrorCode.BROWSER_CRASHED, f"the browser crashed {when}")
