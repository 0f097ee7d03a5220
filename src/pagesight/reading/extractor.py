"""The public way in."""

import asyncio
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pagesight.common.errors import PageError, PagesightError
from pagesight.crawling.crawl import Crawl
from pagesight.crawling.scope import Scope
from pagesight.fetching.options import Fetching
from pagesight.layouts.corrections.file import read_corrections
from pagesight.models import BOOSTED
from pagesight.reading.engine import Engine
from pagesight.reading.loader import DEFAULT_TIMEOUT, Loader
from pagesight.reading.reader import Reader
from pagesight.reading.visits import Browser
from pagesight.record.result import Result
from pagesight.sources.backlog import Backlog
from pagesight.sources.requests import Source, as_request

if TYPE_CHECKING:
    from pagesight.page.browser.borrowed import AsyncPage, SyncPage

_log = logging.getLogger("pagesight")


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
        layouts: Whether to learn each shop's layouts, in `crawl`, and in `extract_many` with `browser="auto"`.

    Its `engine` is for pagesight's own front ends, and may change.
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
        layouts: bool = True,
    ):
        if not 0 <= min_confidence <= 1:
            raise PagesightError(f"The least confidence must be from 0 to 1, not {min_confidence}.")
        for_pages = Browser.of(True if browser is None else browser)
        for_crawls = Browser.AUTO if browser is None else for_pages
        if (has_browser := for_pages != Browser.NEVER) and fetching and fetching.wait_for:
            for_pages = for_crawls = Browser.ALWAYS
        if screenshots and not has_browser:
            raise PagesightError("Screenshots need the browser.")
        loader = Loader(
            browser=has_browser,
            jobs=jobs,
            timeout=timeout,
            allow_network=allow_network,
            sandbox=sandbox,
            fetching=fetching,
        )
        reader = Reader(model, markup, min_confidence, read_corrections(Path(corrections)) if corrections else ())
        self.engine = Engine(
            loader, reader, reader.choose_fields(fields), (for_pages, for_crawls), screenshots, layouts
        )
        card = reader.card
        if not (has_browser or card.architecture == BOOSTED or card.settings.get("without_browser")):
            _log.warning("The model %s has only seen pages in a browser, and may find little without one.", card.label)

    def start(self) -> None:
        """Starts the browser now, and not at the first page."""
        self.engine.start()

    def extract(self, source: "Source | SyncPage", *, base_url: str | None = None, screenshot: bool = False) -> Result:
        """Reads a URL, a file, a page's bytes, or a Playwright page, which is left exactly as it is."""
        if isinstance(source, Source):
            reading = self.engine.submit(as_request(source), base_url, screenshot=screenshot)
            try:
                return reading.result()
            finally:
                reading.cancel()
        from pagesight.page.browser import borrowed

        if not isinstance(source, borrowed.SyncPage):
            raise _wrong_type(
                source, borrowed.AsyncPage, "an async Playwright page needs `await extractor.aextract(page)`"
            )
        name = as_request(source.url).name
        try:
            return self.engine.submit_loaded(name, borrowed.read_page(source)).result()
        except PageError as error:
            return self.engine.failed(name, error)

    def extract_many(
        self, sources: Iterable[Source], *, base_url: str | None = None, ordered: bool = True
    ) -> Iterator[Result]:
        """Results for many pages, which load meanwhile. A directory, list, sitemap or WARC file stands for its pages.

        Unless `ordered`, all sources are listed first, hosts take turns, and each result comes as soon as it is ready.
        """
        requests = self.engine.requests([sources] if isinstance(sources, Source) else sources)
        if ordered:
            yield from self.engine.in_order(requests, base_url, self.engine.tutors())
        else:
            with closing(Backlog(requests)) as backlog:
                yield from self.engine.by_turns(backlog, base_url, self.engine.tutors())

    def crawl(
        self,
        shops: str | Iterable[str],
        *,
        max_pages: int | None = None,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        listings_only: bool = False,
        state: str | os.PathLike[str] | None = None,
        feeds: bool = True,
    ) -> Crawl:
        """An iterator with a result for each of the shops' products. Its `summaries` say whether that was all.

        Args:
            shops: Each one's home page, or the page of one category.
            max_pages: The most to open in each shop.
            include: Regular expressions, one of which a product's address must contain.
            exclude: Regular expressions for addresses that are never opened.
            listings_only: Take each product from its card in a listing, and do not open its page.
            state: A file that keeps the crawl, and from which an interrupted one goes on.
            feeds: Whether to use the catalogue that a Shopify or WooCommerce shop publishes.
        """
        scope = Scope.of(shops, max_pages, include, exclude, listings_only, feeds)
        scheduler = self.engine.scheduler(scope, Path(state) if state else None)
        return self.engine.crawl(scheduler, on_end=scheduler.close)

    async def aextract(
        self, source: "Source | AsyncPage", *, base_url: str | None = None, screenshot: bool = False
    ) -> Result:
        """`extract` without blocking the event loop. Calls may overlap."""
        if isinstance(source, Source):
            return await asyncio.wrap_future(self.engine.submit(as_request(source), base_url, screenshot=screenshot))
        from pagesight.page.browser import borrowed

        if not isinstance(source, borrowed.AsyncPage):
            raise _wrong_type(source, borrowed.SyncPage, "a sync Playwright page needs `extractor.extract(page)`")
        name = as_request(source.url).name
        try:
            page = await borrowed.read_async_page(source)
        except PageError as error:
            return self.engine.failed(name, error)
        return await asyncio.wrap_future(self.engine.submit_loaded(name, page))

    def close(self) -> None:
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)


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


def _wrong_type(source: object, other_page: type, advice: str) -> TypeError:
    wanted = f"a source is a URL, a path, bytes or a Playwright page, not {type(source).__name__}"
    return TypeError(advice if isinstance(source, other_page) else wanted)
