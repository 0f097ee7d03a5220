"""From a source to something that can be read: opens it, fetches it politely, and renders it."""

import asyncio
import os
import time
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pagesight.common.addresses import is_url
from pagesight.common.background import BackgroundLoop, in_order
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.fetching.network import Network
from pagesight.fetching.options import Fetching
from pagesight.fetching.responses import conditions_from, now, status_error
from pagesight.page import RenderTree
from pagesight.page.blocking import refusal
from pagesight.page.rendering import Handling, Rendered
from pagesight.page.storage import parse_tree
from pagesight.sources.content import fetched_html
from pagesight.sources.documents import Archive, Fetched, LivePage, SavedHtml, SavedTree, Source
from pagesight.sources.opening import file_named, open_source

if TYPE_CHECKING:
    from pagesight.page.browser.renderer import Renderer

DEFAULT_TIMEOUT = 30.0
AS_IT_IS = Handling()

_QUICK_TO_DECODE = 500_000  # bytes, which take less time than handing them to a thread
_MOST_JOBS = 8  # by default; past that, the one process that drives the browser is the limit


@dataclass(frozen=True)
class Unparsed:
    """Parsing is left to whichever process reads the page, since a tree is slow to send."""

    document: SavedHtml | Archive
    base_url: str | None
    seconds: float = 0  # that fetching it took
    sheets: Mapping[str, str] | None = None  # the shop's style sheets, if it is to be read with them

    def render(self) -> Rendered:
        from pagesight.page.plain.parser import parse

        fetched = self.document.fetched if isinstance(self.document, SavedHtml) else None
        return Rendered(parse(self.document, self.base_url, self.sheets), transferred=fetched.size if fetched else None)


@dataclass(frozen=True)
class Unopened:
    """A file that needs no browser is left to that process altogether, which saves copying it there."""

    path: Path
    base_url: str | None
    seconds: float = 0

    def render(self) -> Rendered:
        document = open_source(str(self.path))
        assert not isinstance(document, LivePage)
        if isinstance(document, SavedTree):
            return _from_tree(document, self.base_url)
        return Unparsed(document, self.base_url).render()


Loaded = Rendered | Unparsed | Unopened


def rendered(page: Loaded) -> Rendered:
    return page if isinstance(page, Rendered) else page.render()


def _from_tree(document: SavedTree, base_url: str | None) -> Rendered:
    tree = parse_tree(document.content)
    return Rendered(replace(tree, url=base_url, base_url=base_url) if base_url else tree)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Loader:
    def __init__(
        self,
        *,
        browser: bool | str | None = True,
        jobs: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        allow_network: bool = False,
        sandbox: bool = True,
        fetching: Fetching | None = None,
    ):
        """Any choice of `browser` but False has one at hand."""
        fetching, browser = fetching or Fetching(), browser is not False
        if not 0 < timeout < float("inf"):
            raise PagesightError(f"The time limit must be a number of seconds above zero, not {timeout}.")
        if jobs is not None and jobs < 1:
            raise PagesightError(f"The number of jobs must be at least 1, not {jobs}.")
        if not browser and (fetching.wait_for or fetching.cdp_url):
            raise PagesightError("--wait-for and --cdp-url need the browser.")
        self.jobs = jobs or min(cores(), _MOST_JOBS)
        self.network = Network(fetching, timeout)
        self.has_browser = browser
        self.timeout, self._allow_network, self._sandbox = timeout, allow_network, sandbox

    @cached_property
    def _renderer(self) -> "Renderer":
        from pagesight.page.browser.renderer import Renderer

        return Renderer(
            self.network,
            jobs=self.jobs,
            timeout=self.timeout,
            allow_network=self._allow_network,
            sandbox=self._sandbox,
        )

    async def start(self) -> None:
        if self.has_browser:
            await self._renderer.start()

    async def load(self, source: Source, base_url: str | None = None, handling: Handling | None = AS_IT_IS) -> Loaded:
        """Without `handling`, the browser is not used even if there is one."""
        handling = handling if self.has_browser else None
        if not handling and (path := file_named(source)):
            return Unopened(path, base_url)
        is_live = isinstance(source, str) and is_url(source)  # which takes less time to open than to hand to a thread
        document = open_source(source) if is_live else await asyncio.to_thread(open_source, source)
        if isinstance(document, SavedTree):
            return await asyncio.to_thread(_from_tree, document, base_url)
        if isinstance(document, LivePage):
            return await self.network.politely(document, partial(self._fetch, document, handling))
        if handling:
            return await self._renderer.render(document, base_url, handling)
        return Unparsed(document, base_url)

    async def close(self) -> None:
        if "_renderer" in vars(self):
            await self._renderer.close()
        await self.network.close()

    async def _fetch(self, page: LivePage, handling: Handling | None) -> Loaded:
        try:
            if handling:
                return await self._renderer.render(page, None, handling)
            return await self._fetch_plainly(page)
        except PageError as error:
            raise await asyncio.to_thread(as_refusal, error) from None

    async def _fetch_plainly(self, page: LivePage) -> Unparsed:
        began = time.monotonic()
        response = await self.network.get(page, checks_redirects=True)
        content_type = response.headers.get("content-type", "")
        if error := status_error(response.status, response.reason, response.headers, response.url):
            error.body = response.content
            raise error
        fetched = Fetched(response.url, now(), response.status, response.size, conditions_from(response.headers))
        decode = partial(fetched_html, response.content, content_type, fetched)
        html = decode() if len(response.content) <= _QUICK_TO_DECODE else await asyncio.to_thread(decode)
        return Unparsed(html, None, time.monotonic() - began)


def as_refusal(error: PageError) -> PageError:
    """An error page may be a captcha, whatever its status."""
    if error.code == ErrorCode.HTTP_ERROR and error.body and error.http_status not in (404, 410):
        with suppress(PageError):
            page = open_source(error.body)
            if isinstance(page, SavedHtml) and (sign := refusal(Unparsed(page, None).render().tree)):
                message = f"{error}, and a block page: {sign}"
                return PageError(ErrorCode.BLOCKED, message, url=error.url, http_status=error.http_status)
    return error


def render_all(
    loader: Loader, sources: Iterable[Source], base_url: str | None = None
) -> Generator[RenderTree | PageError, None, None]:
    """Each source's tree or error, in order. Closes the loader."""
    loop = BackgroundLoop()
    try:
        for _, loading in in_order(lambda source: loop.submit(loader.load(source, base_url)), sources, 2 * loader.jobs):
            try:
                yield rendered(loading.result()).tree
            except PageError as error:
                yield error
    finally:
        loop.close(loader.close)
