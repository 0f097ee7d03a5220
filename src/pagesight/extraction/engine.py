"""What pagesight's own front ends need of an `Extractor`, kept off its public surface."""

import asyncio
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path

from pagesight.common.background import in_order
from pagesight.common.errors import PageError
from pagesight.crawling.course import Course
from pagesight.crawling.crawl import Crawl
from pagesight.crawling.frontier import Task
from pagesight.crawling.scope import Scope
from pagesight.extraction.extractor import Extractor
from pagesight.extraction.reader import Order
from pagesight.extraction.visits import Browser, order_for
from pagesight.fetching.hosts import Gate
from pagesight.record.result import Result
from pagesight.record.schema import Schema
from pagesight.render import Handling
from pagesight.sources.requests import Request, Source, as_request, requests_for


class Engine(Extractor):
    @property
    def schema(self) -> Schema:
        """Of the fields that its results have."""
        return self._reader.schema(self._wanted)

    @property
    def jobs(self) -> int:
        return self._loader.jobs

    def requests(self, sources: Iterable[Source], url_column: str | None = None) -> Iterator[Request]:
        """The pages that the sources stand for. Sitemaps are fetched as pages would be."""
        return requests_for(sources, self._download, url_column)

    def choose_fields(self, names: Iterable[str]) -> tuple[str, ...]:
        """Raises for one that the model lacks."""
        return self._reader.choose_fields(names)

    def expect_items(self) -> None:
        self._warn_if_blind_to_listings()

    async def aextract_fields(
        self, page: str | bytes, wanted: Collection[str], *, base_url: str | None, screenshot: bool
    ) -> Result:
        """Like `aextract`, with the fields chosen for this page alone."""
        return await asyncio.wrap_future(self._submit(as_request(page), base_url, screenshot, wanted))

    def read_again(self, sources: list[str]) -> Iterator[Result]:
        """With the browser, unless there is to be none."""
        browser = Browser.NEVER if self._browser == Browser.NEVER else Browser.ALWAYS
        return self._read_each(sources, browser)

    def read_as_crawled(self, sources: list[str]) -> Iterator[Result]:
        return self._read_each(sources, self._crawl_browser)

    def _read_each(self, sources: list[str], browser: Browser) -> Iterator[Result]:
        def start(source: str) -> Future[Result]:
            return self._loop.submit(
                self._visitor.visit(as_request(source), None, Order(self._wanted), browser, Handling())
            )

        return (reading.result() for _, reading in in_order(start, sources, self._a_host))

    def course(self, scope: Scope, state: Path | None = None) -> Course:
        """A crawl's decisions, for a front end that drives it."""
        return self._course(scope, state)

    def crawl_visit(self, task: Task) -> Future[Result]:
        return self._crawl_visit(task)

    def crawl_along(self, course: Course) -> Crawl:
        return self._crawl_along(course)

    async def aread_for_crawl(self, request: Request, task: Task) -> Result:
        """Of a page that the front end has fetched."""
        visit = self._visitor.visit(request, None, order_for(task, Order(self._wanted)), self._browser, Handling())
        return await asyncio.wrap_future(self._loop.submit(visit))

    def failed(self, name: str, error: PageError) -> Result:
        """The record of a page that the front end itself could not get, or refused."""
        return self._reader.failed(name, error, self._wanted)

    def share_limits(self, gate: Gate) -> None:
        """Lets another keeper hold the hosts' limits, for engines in several processes."""
        self._loader.network.gate = gate
