"""Pages under way: their loading, reading and order. `Extractor` is its public face, and the front ends drive it."""

import logging
import weakref
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from pathlib import Path

from pagesight.common.background import BackgroundLoop, in_order
from pagesight.common.errors import PageError, PagesightError
from pagesight.common.turns import by_turns
from pagesight.crawling.crawl import Crawl
from pagesight.crawling.frontier import Task
from pagesight.crawling.scheduler import Scheduler
from pagesight.crawling.scope import Scope
from pagesight.crawling.visit import Visit
from pagesight.models import BOOSTED
from pagesight.page.rendering import Handling, Picture
from pagesight.reading.loader import Loaded, Loader
from pagesight.reading.reader import Reader, Wanted
from pagesight.reading.visits import Browser, Visitor
from pagesight.reading.workers import Workers
from pagesight.record.result import Result
from pagesight.record.schema import Schema
from pagesight.sources.backlog import Backlog
from pagesight.sources.documents import check_base_url
from pagesight.sources.requests import Request, Source, as_request, requests_for

_log = logging.getLogger("pagesight")

_AHEAD, _UNORDERED = 6, 16  # pages under way for each job


class Engine:
    def __init__(
        self,
        loader: Loader,
        reader: Reader,
        fields: Sequence[str],
        browsers: tuple[Browser, Browser],
        screenshots: bool,
    ):
        """`browsers` has the use of one for single pages, and in a crawl."""
        self.loader, self.reader, self.fields = loader, reader, fields
        (self._browser, self._crawl_browser), self._screenshots = browsers, screenshots
        self._workers = Workers(reader, loader.jobs, loader.timeout)
        self._visitor = Visitor(loader, reader, self._workers)
        self._loop = BackgroundLoop()
        self.close = weakref.finalize(self, _close, self._loop, loader, self._workers)

    @property
    def schema(self) -> Schema:
        """Of the fields that its results have."""
        return self.reader.schema(self.fields)

    def start(self) -> None:
        self._loop.submit(self.loader.start()).result()

    def requests(self, sources: Iterable[Source], url_column: str | None = None) -> Iterator[Request]:
        """The pages that the sources stand for. Sitemaps are fetched as pages would be."""
        return requests_for(
            sources, lambda page: self._loop.submit(self.loader.network.download(page)).result(), url_column
        )

    def submit(
        self,
        request: Request,
        base_url: str | None = None,
        *,
        screenshot: bool = False,
        fields: Collection[str] = (),
        browser: Browser | None = None,
    ) -> Future[Result]:
        """`fields` and `browser` are for this page alone."""
        check_base_url(base_url)
        wanted, handling = Wanted(fields or self.fields), Handling(Picture(screenshot or self._screenshots))
        visit = partial(self._visitor.visit, request, base_url, wanted, browser or self._browser, handling)
        return self._loop.submit(_result_of(visit))

    def submit_loaded(self, name: str, page: Loaded) -> Future[Result]:
        return self._loop.submit(_result_of(partial(self._workers.read, name, page, Wanted(self.fields))))

    def in_order(self, requests: Iterable[Request], base_url: str | None) -> Iterator[Result]:
        with closing(
            in_order(partial(self.submit, base_url=base_url), requests, _AHEAD * self.loader.jobs)
        ) as readings:
            yield from (reading.result() for _, reading in readings)

    def by_turns(self, backlog: Backlog, base_url: str | None) -> Iterator[Result]:
        """Hosts take turns, and each result comes as soon as it is ready."""
        at_once, start = _UNORDERED * self.loader.jobs, partial(self.submit, base_url=base_url)

        def limit(host: str) -> int:
            return self._a_host if host else at_once  # saved pages have no host

        with closing(by_turns(backlog.hosts(), backlog.take, start, at_once=at_once, limit=limit)) as turns:
            yield from (result for _, result in turns)

    def read_again(self, sources: list[str], *, as_crawled: bool = False) -> Iterator[Result]:
        """Unless `as_crawled`, with the browser wherever one is allowed."""
        browser = self._crawl_browser if as_crawled or self._browser == Browser.NEVER else Browser.ALWAYS
        readings = in_order(partial(self.submit, browser=browser), map(as_request, sources), self._a_host)
        return (reading.result() for _, reading in readings)

    def scheduler(self, scope: Scope, state: Path | None = None) -> Scheduler:
        if not self.schema.is_product:
            raise PagesightError(
                f"A crawl looks for products, and the model {self.reader.card.label} has other fields."
            )
        if scope.listings_only:
            self.warn_if_blind_to_listings()
        return Scheduler(scope, self.schema, state, uses_robots=self.loader.network.options.robots)

    def crawl(self, scheduler: Scheduler) -> Crawl:
        return Crawl(scheduler, self.crawl_visit, at_once=_UNORDERED * self.loader.jobs, a_shop=self._a_host)

    def crawl_visit(self, task: Task, fetched: Request | None = None) -> Future[Visit]:
        """`fetched` is the page, where a front end has got it."""
        browser, handling = self._browser if fetched else self._crawl_browser, Handling(Picture(self._screenshots))
        return self._loop.submit(self._visitor.crawl_visit(task, self.fields, browser, handling, fetched))

    def failed(self, name: str, error: PageError) -> Result:
        """The record of a page that a front end itself could not get, or refused."""
        return self.reader.failed(name, error, self.fields)

    def warn_if_blind_to_listings(self) -> None:
        if (card := self.reader.card).architecture != BOOSTED:
            _log.warning("The model %s does not recognise listings, so it finds no items. `default` does.", card.label)

    @property
    def _a_host(self) -> int:
        """Pages of one host under way: some are read while the others load."""
        return self.loader.network.options.host_concurrency + self.loader.jobs


async def _result_of(visit: Callable[[], Awaitable[Visit]]) -> Result:
    return (await visit()).result


def _close(loop: BackgroundLoop, loader: Loader, workers: Workers) -> None:
    try:
        loop.close(loader.close)
    finally:
        workers.close()
