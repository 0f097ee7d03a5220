"""Pages under way: their loading, reading and order. `Extractor` is its public face, and the front ends drive it."""

import logging
import weakref
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pagesight.common.background import BackgroundLoop, in_order
from pagesight.common.errors import PageError, PagesightError
from pagesight.common.turns import by_turns
from pagesight.crawling.crawl import Crawl
from pagesight.crawling.feed_run import FeedUse
from pagesight.crawling.scheduler import Scheduler
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop_scheduler import Means
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Visit
from pagesight.layouts.corrections.file import Correction
from pagesight.layouts.guide import Guide
from pagesight.layouts.store import LayoutStore
from pagesight.layouts.tutor import Schooling
from pagesight.layouts.tutors import Tutors
from pagesight.models import BOOSTED
from pagesight.page.rendering import Handling, Picture
from pagesight.products.feeds.records import FIELDS as FEED_FIELDS
from pagesight.products.identity import digest
from pagesight.reading.guided_runs import GuidedRun
from pagesight.reading.loader import Loaded, Loader
from pagesight.reading.reader import Reader
from pagesight.reading.visits import Browser, Visitor
from pagesight.reading.wanted import VARIANTS, Wanted
from pagesight.reading.workers import Workers
from pagesight.record.result import Result
from pagesight.record.schema import Schema
from pagesight.sources.backlog import Backlog
from pagesight.sources.documents import check_base_url
from pagesight.sources.named_sites import NamedSites
from pagesight.sources.requests import Request, Source, requests_for

if TYPE_CHECKING:
    from pagesight.history.recording import Recording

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
        layouts: bool,
    ):
        """`browsers` has the use of one for single pages, and in a crawl."""
        self.loader, self.reader, self.fields = loader, reader, fields
        (self._browser, self._crawl_browser), self._screenshots = browsers, screenshots
        self._learns_layouts = layouts and reader.card.schema.is_product
        self._workers = Workers(reader, loader.jobs, loader.timeout)
        self._visitor = Visitor(loader, reader, self._workers)
        self.style_sheets = self._visitor.sheets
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
        wanted = Wanted(fields or self.fields)
        return self._loop.submit(_result_of(self._visit(request, base_url, wanted, browser, screenshot)))

    def submit_loaded(self, name: str, page: Loaded) -> Future[Result]:
        return self._loop.submit(_result_of(partial(self._workers.read, name, page, Wanted(self.fields))))

    def tutors(self, stores: Sequence[LayoutStore] = ()) -> Tutors | None:
        """For a run of given pages, if it is to learn their shops' layouts."""
        schooling = self._schooling(self._browser, stores)
        return Tutors(schooling) if schooling and self._browser == Browser.AUTO else None

    def in_order(
        self, requests: Iterable[Request], base_url: str | None, tutors: Tutors | None = None
    ) -> Iterator[Result]:
        run = GuidedRun(tutors, partial(self._submit_visit, base_url), is_ordered=True)
        with closing(in_order(run.start, requests, _AHEAD * self.loader.jobs)) as readings:
            yield from run.results(reading for _, reading in readings)

    def by_turns(self, backlog: Backlog, base_url: str | None, tutors: Tutors | None = None) -> Iterator[Result]:
        """Hosts take turns, and each result comes as soon as it is final."""
        at_once = _UNORDERED * self.loader.jobs
        run = GuidedRun(tutors, partial(self._submit_visit, base_url), is_ordered=False)

        def limit(host: str) -> int:
            return self._a_host if host else at_once  # saved pages have no host

        with closing(by_turns(backlog.hosts(), backlog.take, run.start, at_once=at_once, limit=limit)) as turns:
            yield from run.results(reading for _, reading in turns)

    def read_again(
        self,
        sources: list[str],
        named: NamedSites,
        guide: Callable[[str], Guide | None] | None = None,
        *,
        as_crawled: bool = False,
        corrections: Sequence[Correction] | None = None,
    ) -> Iterator[Result]:
        """Unless `as_crawled`, with the browser wherever one is allowed. `corrections` replace the reader's."""
        as_crawled |= corrections is not None  # only they are to differ from the first reading
        browser = self._crawl_browser if as_crawled or self._browser == Browser.NEVER else Browser.ALWAYS

        def start(source: str) -> Future[Visit]:
            wanted = Wanted(self.fields, guide=guide and guide(source), corrections=corrections)
            return self._loop.submit(self._visit(named.request(source), None, wanted, browser)())

        at_once = _UNORDERED * self.loader.jobs
        return (reading.result().result for _, reading in in_order(start, sources, at_once))

    def scheduler(
        self,
        scope: Scope,
        state: Path | None = None,
        recording: "Recording | None" = None,
        *,
        is_fetched: bool = False,
        only_watches: bool = False,
    ) -> Scheduler:
        """`is_fetched` says that a front end gets the pages, and `only_watches` that only the history gets records."""
        if not self.schema.is_product:
            raise PagesightError(
                f"A crawl looks for products, and the model {self.reader.card.label} has other fields."
            )
        if scope.listings_only:
            self.warn_if_blind_to_listings()
        stores = [recording.layouts] if recording else []
        schooling = self._schooling(self._browser if is_fetched else self._crawl_browser, stores)
        feeds = FeedUse(
            self.reader.from_a_feed(self.fields),
            only_watches or scope.listings_only or FEED_FIELDS.issuperset(self.fields),
            VARIANTS in self.fields,
            recording.has_changed if recording else None,
            frozenset(correction.host for correction in self.reader.corrections),
        )
        reader = digest(
            (self.reader.teacher, self.fields, self.reader.min_confidence, self.loader.network.options)
        ).hex()
        unchanged = recording.unchanged_pages(reader, self.schema) if recording and not self._screenshots else None
        uses_feeds = scope.uses_feeds and not self._screenshots
        uses_robots = self.loader.network.options.robots
        means = Means(uses_robots, schooling, feeds if uses_feeds else None, unchanged, VARIANTS in self.fields)
        return Scheduler(scope, self.schema, state, means)

    def crawl(self, scheduler: Scheduler, on_end: Callable[[], None] | None = None) -> Crawl:
        at_once = _UNORDERED * self.loader.jobs
        return Crawl(scheduler, self.crawl_visit, at_once=at_once, a_shop=self._a_host, on_end=on_end)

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

    def _schooling(self, browser: Browser, stores: Sequence[LayoutStore]) -> Schooling | None:
        return Schooling(self.reader.teacher, browser != Browser.NEVER, stores=stores) if self._learns_layouts else None

    def _submit_visit(self, base_url: str | None, request: Request, guide: Guide | None) -> Future[Visit]:
        return self._loop.submit(self._visit(request, base_url, Wanted(self.fields, guide=guide), None)())

    def _visit(
        self, request: Request, base_url: str | None, wanted: Wanted, browser: Browser | None, screenshot: bool = False
    ) -> Callable[[], Coroutine[Any, Any, Visit]]:
        check_base_url(base_url)
        handling = Handling(Picture(screenshot or self._screenshots))
        return partial(self._visitor.visit, request, base_url, wanted, browser or self._browser, handling)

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
