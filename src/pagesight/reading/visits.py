"""One page from its request to its result, with a browser, without, or without at first."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any

from pagesight.common.addresses import host_of
from pagesight.common.errors import PagesightError
from pagesight.crawling.frontier import Task
from pagesight.crawling.site_files import read_site_file
from pagesight.crawling.visit import Kind, Visit
from pagesight.page.rendering import Handling
from pagesight.reading.loader import Loader
from pagesight.reading.need_for_browser import GROWING, HostMemory
from pagesight.reading.priors import ITEM_PRIOR
from pagesight.reading.reader import Reader, Wanted
from pagesight.reading.workers import Workers
from pagesight.sources.documents import LivePage
from pagesight.sources.requests import Request, as_request


class Browser(StrEnum):
    ALWAYS = "always"
    AUTO = "auto"
    NEVER = "never"

    @classmethod
    def of(cls, given: Any) -> "Browser":
        if isinstance(given, str) and given not in tuple(cls):
            raise PagesightError(f'browser must be True, False or "auto", not {given!r}.')
        return cls(given) if isinstance(given, str) else cls.ALWAYS if given else cls.NEVER


class Visitor:
    """Belongs to one event loop."""

    def __init__(self, loader: Loader, reader: Reader, workers: Workers):
        self._loader, self._reader, self._workers = loader, reader, workers
        self._memory = HostMemory()

    async def visit(
        self, request: Request, base_url: str | None, wanted: Wanted, browser: Browser, handling: Handling
    ) -> Visit:
        host = host_of(request.source) if isinstance(request.source, str) else ""
        if browser == Browser.AUTO and (handling.picture or self._memory.needs_browser(host)):
            browser = Browser.ALWAYS
        read = partial(self._read, request, base_url, wanted._replace(checks_need_for_browser=browser == Browser.AUTO))
        visit = await read(handling if browser == Browser.ALWAYS else None)
        if browser == Browser.AUTO and visit.doubt not in GROWING and request.source != "-":
            visit = await self._read_again(host, visit, read, handling)
        if browser != Browser.NEVER and wanted.is_crawled and visit.doubt in GROWING:
            button = visit.result.next_page
            growing = replace(handling, grows=True, button=button.text if button else None)
            visit = await self._read_again(host, visit, read, growing)
        return replace(visit, result=replace(visit.result, input=request.columns))

    async def crawl_visit(
        self, task: Task, fields: Collection[str], browser: Browser, handling: Handling, fetched: Request | None = None
    ) -> Visit:
        """`fetched` is the page, where a front end has got it."""
        if task.kind.is_page:
            wanted = Wanted(fields, is_crawled=True, prior=ITEM_PRIOR * (task.kind == Kind.ITEM))
            return await self.visit(fetched or as_request(task.url), None, wanted, browser, handling)
        try:
            content = await self._loader.network.download(LivePage(task.url))
            return await asyncio.to_thread(read_site_file, task, content)
        except Exception as error:
            return Visit(self._reader.failed(task.url, error, fields))

    async def _read_again(
        self, host: str, first: Visit, read: Callable[[Handling], Awaitable[Visit]], handling: Handling
    ) -> Visit:
        """In the browser, if that may show more. Should it fail, a result that has anything to it still stands."""
        if not self._memory.is_worth_trying(host, first):
            return first
        second = await read(handling)
        if second.result.error:
            return replace(first, is_cut_short=handling.grows) if first.found.items or first.found.links else second
        second = _joined(first, second) if handling.grows else second
        self._memory.learn(host, first, second.found)
        return second

    async def _read(self, request: Request, base_url: str | None, wanted: Wanted, handling: Handling | None) -> Visit:
        try:
            page = await self._loader.load(request.opened(), base_url, handling)
            return await self._workers.read(request.name, page, wanted)
        except PagesightError:
            raise
        except Exception as error:
            return Visit(self._reader.failed(request.name, error, wanted.fields))


def _joined(first: Visit, grown: Visit) -> Visit:
    """A button may have turned the page and not lengthened it."""
    items = {link.value: item for item in (*first.result.items, *grown.result.items) if (link := item.fields["url"])}
    result, found = replace(grown.result, items=tuple(items.values())), grown.found._replace(items=len(items))
    return replace(grown, result=result, leads=first.leads + grown.leads, found=found)
