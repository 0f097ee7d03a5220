"""The public way in."""

import asyncio
import logging
import os
import weakref
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from pagesight.common.background import BackgroundLoop, in_order
from pagesight.common.errors import PageError, PagesightError
from pagesight.extraction.loader import DEFAULT_TIMEOUT, Loader
from pagesight.extraction.reader import Reader
from pagesight.extraction.scheduling import interleaved
from pagesight.extraction.workers import Workers
from pagesight.fetching.options import Fetching
from pagesight.models.architectures import BOOSTED
from pagesight.record.result import Result
from pagesight.render import Picture
from pagesight.sources.backlog import Backlog
from pagesight.sources.documents import check_base_url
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
        min_confidence: Below this, a field is None.
        fields: The only fields to give, which may include "variants". The work for the others is skipped.
        jobs: How many pages to work on at once. By default, one for each core.
        timeout: Seconds that one try at a page may take.
        fetching: How URLs are fetched: manners, proxy, headers, cookies and more.
        allow_network: Whether saved HTML may load what it links to.
        sandbox: Whether to keep Chromium's sandbox. It is always off for root.
        screenshots: Whether each result gets a picture of the page with its fields outlined.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        *,
        markup: bool = True,
        browser: bool = True,
        min_confidence: float = 0,
        fields: Iterable[str] | None = None,
        jobs: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        fetching: Fetching | None = None,
        allow_network: bool = False,
        sandbox: bool = True,
        screenshots: bool = False,
    ):
        if not 0 <= min_confidence <= 1:
            raise PagesightError(f"The least confidence must be from 0 to 1, not {min_confidence}.")
        if screenshots and not browser:
            raise PagesightError("Screenshots need the browser.")
        self._loader = loader = Loader(
            browser=browser, jobs=jobs, timeout=timeout, allow_network=allow_network, sandbox=sandbox, fetching=fetching
        )
        self._reader = Reader(model, markup, min_confidence)
        self._wanted, card = self._reader.choose_fields(fields), self._reader.model.card
        self._reader.details  # noqa: B018 (so that a damaged model is reported now, and not for each page)
        if not (browser or card.architecture == BOOSTED or card.settings.get("without_browser")):
            _log.warning("The model %s has only seen pages in a browser, and may find little without one.", card.label)
        # A browser takes about twice the processor time that reading does. A network has threads of its own.
        processes = loader.jobs // (2 if browser else 1) if card.architecture == BOOSTED else 1
        self._workers = Workers(self._reader, processes)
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
            return self._reader.read(name, borrowed.read_page(source), self._wanted)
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
                a_host = self._loader.network.options.host_concurrency + 1  # one is read while the others load
                yield from interleaved(start, backlog, at_once=_UNORDERED * jobs, a_host=a_host)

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
        return await asyncio.wrap_future(self._loop.submit(self._workers.read(name, page, self._wanted)))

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
        return self._loop.submit(
            self._process(request, base_url, screenshot or self._screenshots, wanted or self._wanted)
        )

    async def _process(
        self, request: Request, base_url: str | None, screenshot: bool, wanted: Collection[str]
    ) -> Result:
        try:
            page = await self._loader.load(request.source, base_url, screenshot=Picture(screenshot))
            result = await self._workers.read(request.name, page, wanted)
        except PagesightError:
            raise
        except Exception as error:
            result = self._reader.failed(request.name, error, wanted)
        return replace(result, input=request.columns)

    def _download(self, url: str) -> bytes:
        return self._loop.submit(self._loader.network.download(url)).result()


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
    loop.close(loader.close)
    workers.close()


def _wrong_type(source: object, other_page: type, advice: str) -> TypeError:
    wanted = f"a source is a URL, a path, bytes or a Playwright page, not {type(source).__name__}"
    return TypeError(advice if isinstance(source, other_page) else wanted)
