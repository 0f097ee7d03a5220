"""pagesight in a Scrapy spider. Scrapy fetches, and the reactor goes on while a page is read."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import PageError, PagesightError
from pagesight.crawling.site_files import read_site_file
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Visit
from pagesight.fetching.responses import now, status_error
from pagesight.reading.extractor import Extractor
from pagesight.reading.loader import as_refusal
from pagesight.reading.style_sheets import sheet_content
from pagesight.record.result import FORMS, Result
from pagesight.sources.content import fetched_html
from pagesight.sources.documents import Fetched, LivePage
from pagesight.sources.requests import Request

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from pagesight.page.browser.borrowed import AsyncPage


class Pagesight:
    """One for a spider. It closes with it.

    `options`, over the crawler's `PAGESIGHT` setting, are for the `Extractor`. A plain response is read without a
    browser, unless `browser=True` asks to render it. `schema` is the form that `item` gives: pagesight, row, zyte or
    schema.org.
    """

    def __init__(self, crawler: "Crawler", **options: Any):
        from scrapy import signals

        options = {"browser": False, **crawler.settings.getdict("PAGESIGHT"), **options}
        self._writes_csv = any(feed.get("format") == "csv" for feed in crawler.settings.getdict("FEEDS").values())
        self._form = options.pop("schema", "row" if self._writes_csv else "pagesight")
        if self._form not in FORMS:
            raise PagesightError(f"There is no schema {self._form!r}. Give one of: {', '.join(FORMS)}.")
        self._crawler, self._extractor = crawler, Extractor(**options)
        self._engine = self._extractor.engine
        crawler.signals.connect(self._close, signals.spider_closed, weak=False)

    async def extract(self, response: "Response") -> Result:
        """Reads the live page where scrapy-playwright has included one, and otherwise the response's body."""
        return (await self._read(response, None)).result

    async def _read(self, response: "Response", task: "Task | None") -> Visit:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            raise PagesightError("pagesight needs Scrapy's asyncio reactor, which is its default.") from None
        name = without_credentials(response.url)
        headers = {
            key.decode("latin-1").lower(): (response.headers[key] or b"").decode("latin-1") for key in response.headers
        }
        try:
            if error := status_error(response.status, "", headers, name):
                error.body = response.body
                raise await asyncio.to_thread(as_refusal, error)
            if task and not task.kind.is_page:
                return await asyncio.to_thread(read_site_file, task, response.body)
            if not task and response.request and (page := response.meta.get("playwright_page")):
                return Visit(await self.extract_page(page))
            # Scrapy has already settled a text's encoding, and scrapy-playwright may have changed it.
            text = getattr(response, "text", None)
            body = response.body if text is None else text.encode(errors="replace")
            content_type = headers.get("content-type", "").partition(";")[0] + "; charset=utf-8" * (text is not None)
            document = await asyncio.to_thread(fetched_html, body, content_type, Fetched(name, now(), response.status))
        except PageError as error:
            return Visit(self._engine.failed(name, error))
        request = Request(document, name)
        if task:
            self._engine.style_sheets.download = partial(self._download_sheet, asyncio.get_running_loop())
            return await asyncio.wrap_future(self._engine.crawl_visit(task, request))
        return Visit(await self._extractor.aextract(request))

    async def extract_page(self, page: "AsyncPage") -> Result:
        """For `PageMethod(pagesight.extract_page)`, whose `result` it becomes. The page is left open and unchanged."""
        return await self._extractor.aextract(page)

    def item(self, result: Result) -> dict[str, Any]:
        """What to yield. Without a `schema`, it is a flat row for a crawl that writes CSV, and else the record."""
        return result.to_row(for_csv=self._writes_csv) if self._form == "row" else FORMS[self._form](result)

    async def _download_sheet(self, loop: asyncio.AbstractEventLoop, sheet: LivePage) -> bytes | None:
        """Through Scrapy, so that its proxies and other middlewares apply."""
        from scrapy import Request as ScrapyRequest

        assert self._crawler.engine
        download = self._crawler.engine.download_async(
            ScrapyRequest(sheet.url, meta={"dont_retry": True, "dont_obey_robotstxt": True})
        )
        try:
            response = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(download, loop))
        except Exception:  # Scrapy's failures have no common class
            return None
        return sheet_content(
            response.status, (response.headers.get("content-type") or b"").decode("latin-1"), response.body
        )

    async def _close(self) -> None:
        await asyncio.to_thread(self._engine.close)
