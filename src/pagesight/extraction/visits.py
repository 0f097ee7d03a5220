"""One page from its request to its result, with a browser, without, or without at first."""

import asyncio
from dataclasses import replace
from enum import StrEnum
from typing import Any

from pagesight.common.addresses import host_of
from pagesight.common.errors import PagesightError
from pagesight.crawling.frontier import Task
from pagesight.crawling.site_files import read_site_file
from pagesight.extraction.loader import Loader
from pagesight.extraction.need_for_browser import GROWING, HostMemory
from pagesight.extraction.reader import Order, Reader
from pagesight.extraction.workers import Workers
from pagesight.record.clues import Kind
from pagesight.record.result import Result
from pagesight.render import Handling
from pagesight.sources.documents import LivePage
from pagesight.sources.requests import Request, as_request

_ITEM_PRIOR = 3.0  # log odds: a listing's item is seldom anything but a product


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
        self, request: Request, base_url: str | None, order: Order, browser: Browser, handling: Handling
    ) -> Result:
        host = host_of(request.source) if isinstance(request.source, str) else ""
        if browser == Browser.AUTO and (handling.picture or self._memory.needs_browser(host)):
            browser = Browser.ALWAYS
        order = order._replace(is_gauged=browser == Browser.AUTO)
        result = await self._read(request, base_url, order, handling if browser == Browser.ALWAYS else None)
        if browser == Browser.AUTO and result._clues.doubt not in GROWING and request.source != "-":
            result = await self._read_again(host, result, request, base_url, order, handling)
        if browser != Browser.NEVER and order.is_crawled and result._clues.doubt in GROWING:
            growing = replace(handling, grows=True, button=result.next_page.text if result.next_page else None)
            result = await self._read_again(host, result, request, base_url, order, growing)
        return replace(result, input=request.columns)

    async def crawl_visit(self, task: Task, order: Order, browser: Browser, handling: Handling) -> Result:
        if task.kind.is_page:
            return await self.visit(as_request(task.url), None, order_for(task, order), browser, handling)
        try:
            return await asyncio.to_thread(
                read_site_file, task, await self._loader.network.download(LivePage(task.url))
            )
        except Exception as error:
            return self._reader.failed(task.url, error, order.fields)

    async def _read_again(
        self, host: str, first: Result, request: Request, base_url: str | None, order: Order, handling: Handling
    ) -> Result:
        """In the browser, if that may show more. Should it fail, a result that has anything to it still stands."""
        if not self._memory.is_worth_trying(host, first._clues):
            return first
        second = await self._read(request, base_url, order, handling)
        if second.error:
            has_content = first._clues.haul.items or first._clues.haul.links
            return replace(first, _clues=replace(first._clues, is_cut_short=handling.grows)) if has_content else second
        second = _joined(first, second) if handling.grows else second
        self._memory.learn(host, first._clues, second._clues.haul)
        return second

    async def _read(self, request: Request, base_url: str | None, order: Order, handling: Handling | None) -> Result:
        try:
            page = await self._loader.load(request.opened(), base_url, handling)
            return await self._workers.read(request.name, page, order)
        except PagesightError:
            raise
        except Exception as error:
            return self._reader.failed(request.name, error, order.fields)


def order_for(task: Task, order: Order) -> Order:
    return order._replace(is_crawled=True, prior=_ITEM_PRIOR * (task.kind == Kind.ITEM))


def _joined(first: Result, grown: Result) -> Result:
    """A button may have turned the page and not lengthened it."""
    items = {link.value: item for item in (*first.items, *grown.items) if (link := item.fields["url"])}
    haul = grown._clues.haul._replace(items=len(items))
    clues = replace(grown._clues, leads=first._clues.leads + grown._clues.leads, haul=haul)
    return replace(grown, items=tuple(items.values()), _clues=clues)
