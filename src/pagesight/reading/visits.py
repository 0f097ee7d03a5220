"""One page from its request to its result, with a browser, without, or without at first."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any

from pagesight.common.addresses import host_of, is_url
from pagesight.common.errors import PagesightError
from pagesight.crawling.site_files import read_site_file
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Hindrance, Kind, Visit
from pagesight.layouts.lesson import Options
from pagesight.page import RenderTree
from pagesight.page.rendering import Handling, Rendered
from pagesight.products.picker import Picker
from pagesight.reading import variants
from pagesight.reading.browser_checks import BrowserChecks
from pagesight.reading.exploring import hindered, plan_for
from pagesight.reading.loader import Loader
from pagesight.reading.need_for_browser import BUTTON, GROWING
from pagesight.reading.priors import ITEM_PRIOR, VARIANT_PRIOR
from pagesight.reading.reader import Reader
from pagesight.reading.single_reading import SingleReading, moved_to
from pagesight.reading.style_sheets import StyleSheets
from pagesight.reading.wanted import VARIANTS, Wanted
from pagesight.reading.workers import Workers
from pagesight.sources.documents import LivePage, Session
from pagesight.sources.requests import Request
from pagesight.values.addresses import route_of, site_name

_MOST_REFRESHES = 5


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
        self.sheets = StyleSheets(loader.network)
        self._read, self._checks = SingleReading(loader, reader, workers, self.sheets).read, BrowserChecks()

    async def visit(
        self,
        request: Request,
        base_url: str | None,
        wanted: Wanted,
        browser: Browser,
        handling: Handling,
        *,
        keeps_to_its_site: bool = False,
    ) -> Visit:
        """It follows a meta refresh as it would a redirect."""
        visit = await self._visit(request, base_url, wanted, browser, handling)
        for _ in range(_MOST_REFRESHES):
            if not (visit.refresh and isinstance(request.source, str) and is_url(request.source)):
                break
            if keeps_to_its_site and site_name(visit.refresh) != site_name(request.source):
                break
            request = moved_to(request, visit.refresh)
            visit = await self._visit(request, base_url, wanted, browser, handling)
        if visit.picker and visit.picker.is_open and isinstance(request.source, str) and is_url(request.source):
            visit = await self._with_variants(
                moved_to(request, visit.result.url or request.name), visit, wanted, browser
            )
        return replace(visit, result=replace(visit.result, input=request.columns))

    async def crawl_visit(
        self, task: Task, fields: Collection[str], browser: Browser, handling: Handling, fetched: Request | None = None
    ) -> Visit:
        """`fetched` is the page, where a front end has got it."""
        if task.kind.is_page:
            prior, is_start = ITEM_PRIOR * (task.kind == Kind.ITEM), task.kind == Kind.START
            wanted = Wanted(
                fields, is_crawled=True, is_start=is_start, prior=prior, guide=task.guide, known_variants=task.variants
            )
            request = fetched or task.request
            visit = await self.visit(request, None, wanted, browser, handling, keeps_to_its_site=not is_start)
            has_menus = is_start and visit.has_scripts and not (fetched or task.is_repeat)
            return await self._with_menus(request, visit, wanted) if has_menus and browser != Browser.NEVER else visit
        try:
            content = await self._loader.network.download(LivePage(task.url, task.gets_headers, task.session))
            return await asyncio.to_thread(read_site_file, task, content)
        except Exception as error:
            return Visit(self._reader.failed(task.url, error, fields))

    async def _visit(
        self, request: Request, base_url: str | None, wanted: Wanted, browser: Browser, handling: Handling
    ) -> Visit:
        host, guide = host_of(request.source) if isinstance(request.source, str) else "", wanted.guide
        is_a_route = host and (route_of(request.name) or (wanted.is_crawled and "#" in request.name))
        is_known_to_need_it = (
            is_a_route or self._checks.memory.needs_browser(host) or (guide and guide.starts_in_browser)
        )
        if browser == Browser.AUTO and (handling.picture or is_known_to_need_it):
            browser = Browser.ALWAYS
        read = partial(self._read, request, base_url, wanted._replace(checks_need_for_browser=browser == Browser.AUTO))
        visit = await read(handling if browser == Browser.ALWAYS else None)
        if visit.refresh and host:
            return visit
        if browser == Browser.AUTO and guide and self._checks.is_due_in_browser(visit, guide):
            visit = await self._checks.check_scripts(host, visit, read, handling, guide)
        elif browser == Browser.AUTO and visit.doubt not in GROWING and request.source != "-":
            visit = await self._checks.read_again(host, visit, read, handling)
        if not (wanted.is_crawled and visit.doubt in GROWING):
            return visit
        if browser == Browser.NEVER or not (host and self._checks.can_render):
            return hindered(visit, Hindrance.NO_BROWSER) if visit.doubt == BUTTON else visit
        return await self._checks.read_again(host, visit, read, replace(handling, exploring=plan_for(visit)))

    async def _with_variants(self, request: Request, visit: Visit, wanted: Wanted, browser: Browser) -> Visit:
        assert visit.picker
        guide = wanted.guide and replace(wanted.guide, card=None, is_audit=False)
        of_a_variant = Wanted([VARIANTS], prior=VARIANT_PRIOR, is_a_variant=True, guide=guide)

        async def read_page(url: str) -> Visit:
            if site_name(url) != site_name(request.name):
                return Visit(replace(visit.result, variants=()))
            handling = Handling() if visit.result.read_with == "browser" else None
            return await self._read(moved_to(request, url), None, of_a_variant, handling)

        async def read_state(tree: RenderTree) -> Picker | None:
            return (await self._workers.read(request.name, Rendered(tree), of_a_variant)).picker

        if wanted.known_variants:
            return variants.from_the_feed(visit, wanted.known_variants)
        if visit.picker.has_links:
            is_idle = variants.is_idle(visit, wanted.guide, Options.LINKS)
            return visit.without_linked_variants() if is_idle else await variants.by_their_pages(visit, read_page)
        if visit.has_scripts and variants.is_idle(visit, wanted.guide, Options.CONTROLS):
            return variants.as_it_stands(visit)
        if browser == Browser.NEVER or not (visit.has_scripts and self._checks.can_render):
            return visit
        load = partial(self._loader.load, request.opened(), None)
        return await self._checks.if_there_is_a_browser(variants.by_choosing(visit, load, read_state)) or visit

    async def _with_menus(self, request: Request, start: Visit, wanted: Wanted) -> Visit:
        """A shop's menus may get their links only when they are opened. One of them may also switch the currency."""
        request = replace(moved_to(request, start.result.url or request.name), session=Session.APART)
        read = partial(self._read, request, None, wanted._replace(guide=None))
        opened = await self._checks.if_there_is_a_browser(read(Handling(exploring=plan_for(start, opens_menus=True))))
        known = {lead.url for lead in start.leads}
        return (
            replace(start, leads=(*start.leads, *(lead for lead in opened.leads if lead.url not in known)))
            if opened
            else start
        )
