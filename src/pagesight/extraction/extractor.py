"""The public way in."""

import asyncio
import logging
import os
import weakref
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pagesight.common.background import BackgroundLoop, in_order
from pagesight.common.errors import PageError, PagesightError
from pagesight.common.turns import by_turns
from pagesight.corrections.file import read_corrections
from pagesight.crawling.course import Course
from pagesight.crawling.crawl import Crawl
from pagesight.crawling.frontier import Task
from pagesight.crawling.scope import Scope
from pagesight.extraction.loader import DEFAULT_TIMEOUT, Loader
from pagesight.extraction.reader import Order, Reader
from pagesight.extraction.visits import Browser, Visitor
from pagesight.extraction.workers import Workers
from pagesight.fetching.options import Fetching
from pagesight.models.architectures import BOOSTED
from pagesight.record.result import Result
from pagesight.render import Handling, Picture
from pagesight.sources.backlog import Backlog
from pagesight.sources.documents import LivePage, check_base_url
from pagesight.sources.requests import Request, Source, as_request, requests_for

if TYPE_CHECKING:
    from pagesight.render.browser.borrowed import AsyncPage, SyncPage

_log = logging.getLogger("pagesight")

_AHEAD, _UNORDERED = 6, 16  # pages under way for each job


class Extractor:
    """Keeps a browser and a model warm. Use it in `with` or `async with`, from any thread or event loop.

    A page that cannot be read gives a result with an `error`. A missing browser or model raises `PagesightError`.

    Args:
        model: A shipped model's name, or a model's folder.
        markup: Whether JSON-LD, microdata, meta tags and embedded JSON may be used as evidence.
        browser: Whether to render pages. Without it, HTML is only parsed and URLs are fetched over plain HTTP.
            With "auto", a page is rendered only where its HTML is not enough. By default, `crawl` does that, and
            the other methods always render.
        min_confidence: Below this, a field is None.
        fields: The only fields to give, which may include "variants". The work for the others is skipped.
        jobs: How many pages to work on at once. By default, one for each core.
        timeout: Seconds that one try at a page may take.
        fetching: How URLs are fetched: manners, proxy, headers, cookies and more.
        allow_network: Whether saved HTML may load what it links to.
        sandbox: Whether to keep Chromium's sandbox. It is always off for root.
        screenshots: Whether each result gets a picture of the page with its fields outlined.
        corrections: A file that `pagesight correct` has written.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        *,
        markup: bool = True,
        browser: bool | Literal["auto"] | None = None,
        min_confidence: float = 0,
        fields: Iterable[str] | None = None,
        jobs: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        fetching: Fetching | None = None,
        allow_network: bool = False,
        sandbox: bool = True,
        screenshots: bool = False,
        corrections: str | os.PathLike[str] | None = None,
    ):
        if not 0 <= min_confidence <= 1:
            raise PagesightError(f"The least confidence must be from 0 to 1, not {min_confidence}.")
        self._browser = Browser.of(True if browser is None else browser)
        self._crawl_browser = Browser.AUTO if browser is None else self._browser
        if fetching and fetching.wait_for and self._browser != Browser.NEVER:
            self._browser = self._crawl_browser = Browser.ALWAYS
        browser = self._browser != Browser.NEVER
        if screenshots and not browser:
            raise PagesightError("Screenshots need the browser.")
        self._loader = loader = Loader(
            browser=browser, jobs=jobs, timeout=timeout, allow_network=allow_network, sandbox=sandbox, fetching=fetching
        )
        self._reader = Reader(model, markup, min_confidence, read_corrections(Path(corrections)) if corrections else ())
        self._wanted, card = self._reader.choose_fields(fields), self._reader.model.card
        self._reader.load()
        if not (browser or card.architecture == BOOSTED or card.settings.get("without_browser")):
            _log.warning("The model %s has only seen pages in a browser, and may find little without one.", card.label)
        self._workers = Workers(self._reader, loader.jobs, timeout)
        self._visitor = Visitor(loader, self._reader, self._workers)
        self._screenshots = screenshots
        self._loop = BackgroundLoop()
        self._close = weakref.finalize(self, _close, self._loop, loader, self._workers)

    def start(self) -> None:
        """Starts the browser now, and not at the first page."""
        self._loop.submit(self._loader.start()).result()

    def extract(self, source: "Source | SyncPage", *, base_url: str | None = None, screenshot: bool = False) -> Result:
        """Reads a URL, a file, a page's bytes, or a Playwright page, which is left exactly as it is."""
        if isinstance(source, Source):
            reading = self._submit(as_request(source), base_url, screenshot)
            try:
                return reading.result()
            finally:
                reading.cancel()
        from pagesight.render.browser import borrowed

        if not isinstance(source, borrowed.SyncPage):
            raise _wrong_type(
                source, borrowed.AsyncPage, "an async Playwright page needs `await extractor.aextract(page)`"
            )
        name = as_request(source.url).name
        try:
            return self._reader.read(name, borrowed.read_page(source), Order(self._wanted))
        except PageError as error:
            return self._reader.failed(name, error, self._wanted)

    def extract_many(
        self, sources: Iterable[Source], *, base_url: str | None = None, ordered: bool = True
    ) -> Iterator[Result]:
        """Results for many pages, which load meanwhile. A directory, list, sitemap or WARC file stands for its pages.

        Unless `ordered`, all sources are listed first, hosts take turns, and each result comes as soon as it is ready.
        """
        requests = requests_for([sources] if isinstance(sources, Source) else sources, self._download)
        jobs = self._loader.jobs

        def start(request: Request) -> Future[Result]:
            return self._submit(request, base_url)

        if ordered:
            with closing(in_order(start, requests, _AHEAD * jobs)) as readings:
                yield from (reading.result() for _, reading in readings)
        else:
            with nullcontext(sources) if isinstance(sources, Backlog) else closing(Backlog(requests)) as backlog:
                at_once = _UNORDERED * jobs
                limits = lambda host: self._a_host if host else at_once  # noqa: E731 (saved pages have no host)
                with closing(by_turns(backlog.hosts(), backlog.take, start, at_once=at_once, limit=limits)) as turns:
                    yield from (result for _, result in turns)

    def crawl(
        self,
        shops: str | Iterable[str],
        *,
        max_pages: int | None = None,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        listings_only: bool = False,
        state: str | os.PathLike[str] | None = None,
    ) -> Crawl:
        """An iterator with a result for each of the shops' products. Its `summaries` say whether that was all.

        Args:
            shops: Each one's home page, or the page of one category.
            max_pages: The most to open in each shop.
            include: Regular expressions, one of which a product's address must contain.
            exclude: Regular expressions for addresses that are never opened.
            listings_only: Take each product from its card in a listing, and do not open its page.
            state: A file that keeps the crawl, and from which an interrupted one goes on.
        """
        scope = Scope.of(shops, max_pages, include, exclude, listings_only)
        return self._crawl_along(self._course(scope, Path(state) if state else None))

    async def aextract(
        self, source: "Source | AsyncPage", *, base_url: str | None = None, screenshot: bool = False
    ) -> Result:
        """`extract` without blocking the event loop. Calls may overlap."""
        if isinstance(source, Source):
            return await asyncio.wrap_future(self._submit(as_request(source), base_url, screenshot))
        from pagesight.render.browser import borrowed

        if not isinstance(source, borrowed.AsyncPage):
            raise _wrong_type(source, borrowed.SyncPage, "a sync Playwright page needs `extractor.extract(page)`")
        name = as_request(source.url).name
        try:
            page = await borrowed.read_async_page(source)
        except PageError as error:
            return self._reader.failed(name, error, self._wanted)
        return await asyncio.wrap_future(self._loop.submit(self._workers.read(name, page, Order(self._wanted))))

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _submit(
        self, request: Request, base_url: str | None, screenshot: bool = False, wanted: Collection[str] = ()
    ) -> Future[Result]:
        check_base_url(base_url)
        order, handling = Order(wanted or self._wanted), Handling(Picture(screenshot or self._screenshots))
        return self._loop.submit(self._visitor.visit(request, base_url, order, self._browser, handling))

    @property
    def _a_host(self) -> int:
        """Pages of one host under way: some are read while the others load."""
        return self._loader.network.options.host_concurrency + self._loader.jobs

    def _course(self, scope: Scope, state: Path | None) -> Course:
        if not self._reader.model.card.schema.is_product:
            raise PagesightError(
                f"A crawl looks for products, and the model {self._reader.model.card.label} has other fields."
            )
        if scope.listings_only:
            self._warn_if_blind_to_listings()
        uses_robots = self._loader.network.options.robots
        return Course(scope, self._reader.schema(self._wanted), state, uses_robots=uses_robots)

    def _warn_if_blind_to_listings(self) -> None:
        if (card := self._reader.model.card).architecture != BOOSTED:
            _log.warning("The model %s does not recognise listings, so it finds no items. `default` does.", card.label)

    def _crawl_along(self, course: Course) -> Crawl:
        return Crawl(course, self._crawl_visit, at_once=_UNORDERED * self._loader.jobs, a_shop=self._a_host)

    def _crawl_visit(self, task: Task) -> Future[Result]:
        handling = Handling(Picture(self._screenshots))
        return self._loop.submit(self._visitor.crawl_visit(task, Order(self._wanted), self._crawl_browser, handling))

    def _download(self, page: LivePage) -> bytes:
        return self._loop.submit(self._loader.network.download(page)).result()


def extract(
    source: "Source | SyncPage",
    *,
    base_url: str | None = None,
    model: str | os.PathLike[str] = "default",
    **options: Any,
) -> Result:
    """Reads one page with a browser of its own, and takes `Extractor`'s options. For several, that is much faster."""
    with Extractor(model, **options) as extractor:
        return extractor.extract(source, base_url=base_url)


def _close(loop: BackgroundLoop, loader: Loader, workers: Workers) -> None:
    try:
        loop.close(loader.close)
    finally:
        workers.close()


def _wrong_type(source: object, other_page: type, advice: str) -> TypeError:
    wanted = f"a source is a URL, a path, bytes or a Playwright page, not {type(source).__name__}"
    return TypeError(advice if isinstance(source, other_page) else wanted)
