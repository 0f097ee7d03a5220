"""One page from its request to its result, with a browser, without, or without at first."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any

from pagesight.common.addresses import host_of, is_url, origin_of, with_credentials_of
from pagesight.common.errors import ClosedError, PagesightError
from pagesight.crawling.site_files import read_site_file
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Hindrance, Kind, Visit
from pagesight.layouts.audits import differences
from pagesight.layouts.guide import Guide
from pagesight.layouts.lesson import Options, Scripts
from pagesight.page import RenderTree
from pagesight.page.rendering import Handling, Rendered
from pagesight.products.picker import Picker
from pagesight.reading import variants
from pagesight.reading.exploring import hindered, joined, plan_for
from pagesight.reading.loader import Loader, Unparsed
from pagesight.reading.need_for_browser import BUTTON, GROWING, HostMemory
from pagesight.reading.priors import ITEM_PRIOR, VARIANT_PRIOR
from pagesight.reading.reader import Reader
from pagesight.reading.recent_pages import RecentPages
from pagesight.reading.style_sheets import StyleSheets
from pagesight.reading.wanted import VARIANTS, Wanted
from pagesight.reading.workers import Workers
from pagesight.record.keys import PageType
from pagesight.sources.documents import LivePage, SavedHtml, Session
from pagesight.sources.requests import Request
from pagesight.values.addresses import page_key, route_of, site_name

_log = logging.getLogger("pagesight")

Read = Callable[[Handling | None], Awaitable[Visit]]  # without a handling, in plain HTML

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
        self._memory, self._recent, self.sheets = HostMemory(), RecentPages(), StyleSheets(loader.network)
        self._can_render = True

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
            request = _moved(request, visit.refresh)
            visit = await self._visit(request, base_url, wanted, browser, handling)
        if visit.picker and visit.picker.is_open and isinstance(request.source, str) and is_url(request.source):
            visit = await self._with_variants(_moved(request, visit.result.url or request.name), visit, wanted, browser)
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
        is_known_to_need_it = is_a_route or self._memory.needs_browser(host) or (guide and guide.starts_in_browser)
        if browser == Browser.AUTO and (handling.picture or is_known_to_need_it):
            browser = Browser.ALWAYS
        read = partial(self._read, request, base_url, wanted._replace(checks_need_for_browser=browser == Browser.AUTO))
        visit = await read(handling if browser == Browser.ALWAYS else None)
        if visit.refresh and host:
            return visit
        if browser == Browser.AUTO and guide and self._is_due_in_browser(visit, guide):
            visit = await self._check_scripts(host, visit, read, handling, guide)
        elif browser == Browser.AUTO and visit.doubt not in GROWING and request.source != "-":
            visit = await self._read_again(host, visit, read, handling)
        if not (wanted.is_crawled and visit.doubt in GROWING):
            return visit
        if browser == Browser.NEVER or not (host and self._can_render):
            return hindered(visit, Hindrance.NO_BROWSER) if visit.doubt == BUTTON else visit
        return await self._read_again(host, visit, read, replace(handling, exploring=plan_for(visit)))

    async def _with_variants(self, request: Request, visit: Visit, wanted: Wanted, browser: Browser) -> Visit:
        assert visit.picker
        guide = wanted.guide and replace(wanted.guide, card=None, is_audit=False)
        of_a_variant = Wanted([VARIANTS], prior=VARIANT_PRIOR, is_a_variant=True, guide=guide)

        async def read_page(url: str) -> Visit:
            if site_name(url) != site_name(request.name):
                return Visit(replace(visit.result, variants=()))
            handling = Handling() if visit.result.read_with == "browser" else None
            return await self._read(_moved(request, url), None, of_a_variant, handling)

        async def read_state(tree: RenderTree) -> Picker | None:
            return (await self._workers.read(request.name, Rendered(tree), of_a_variant)).picker

        if wanted.known_variants:
            return variants.from_the_feed(visit, wanted.known_variants)
        if visit.picker.has_links:
            is_idle = variants.is_idle(visit, wanted.guide, Options.LINKS)
            return visit.without_linked_variants() if is_idle else await variants.by_their_pages(visit, read_page)
        if visit.has_scripts and variants.is_idle(visit, wanted.guide, Options.CONTROLS):
            return variants.as_it_stands(visit)
        if browser == Browser.NEVER or not (visit.has_scripts and self._can_render):
            return visit
        load = partial(self._loader.load, request.opened(), None)
        return await self._if_there_is_a_browser(variants.by_choosing(visit, load, read_state)) or visit

    async def _with_menus(self, request: Request, start: Visit, wanted: Wanted) -> Visit:
        """A shop's menus may get their links only when they are opened. One of them may also switch the currency."""
        request = replace(_moved(request, start.result.url or request.name), session=Session.APART)
        read = partial(self._read, request, None, wanted._replace(guide=None))
        opened = await self._if_there_is_a_browser(read(Handling(exploring=plan_for(start, opens_menus=True))))
        known = {lead.url for lead in start.leads}
        return (
            replace(start, leads=(*start.leads, *(lead for lead in opened.leads if lead.url not in known)))
            if opened
            else start
        )

    async def _if_there_is_a_browser(self, reading: Awaitable[Visit]) -> Visit | None:
        try:
            return await reading
        except ClosedError:
            raise
        except PagesightError as error:
            if self._can_render:
                _log.warning("No browser can check whether scripts change these pages. %s", error)
            self._can_render = False
            return None

    def _is_due_in_browser(self, visit: Visit, guide: Guide) -> bool:
        """A layout's first pages and its audits are, and all its pages once it is known to need one."""
        lesson = visit.lessons[-1] if visit.lessons and self._can_render else None
        if not (lesson and lesson.scripts == Scripts.UNCHECKED and guide.minds_scripts(lesson.page_type)):
            return False
        rules = guide.layout(lesson.layout)
        return not rules or not rules.is_checked or rules.needs_browser or guide.is_audit

    async def _check_scripts(self, host: str, plain: Visit, read: Read, handling: Handling, guide: Guide) -> Visit:
        """The plain reading stands unless scripts matter."""
        if not (rendered := await self._if_there_is_a_browser(read(replace(handling, watches_scripts=True)))):
            return plain
        scripts, rules = _scripts_in(plain, rendered, guide), guide.layout(plain.lessons[-1].layout)
        lesson = replace(plain.lessons[-1], scripts=scripts)
        if not rendered.result.error and plain.doubt not in GROWING:
            self._memory.learn(host, plain, rendered.found)
        if scripts in (Scripts.CHANGE_VALUES, Scripts.ASK_THE_SHOP) or (rules and rules.needs_browser):
            return replace(rendered, lessons=() if rendered.result.error else (lesson, *rendered.lessons))
        return replace(plain, lessons=(lesson,))

    async def _read_again(self, host: str, first: Visit, read: Read, handling: Handling) -> Visit:
        """In the browser, if that may show more. Should it fail, a result that has anything to it still stands."""
        if not self._memory.is_worth_trying(host, first):
            return first
        second = await read(handling)
        if second.result.error:
            return (
                replace(first, is_cut_short=bool(handling.exploring))
                if first.found.items or first.found.links
                else second
            )
        second = joined([first, second]) if handling.exploring else second
        self._memory.learn(host, first, second.found)
        return replace(second, lessons=second.lessons and (*first.lessons, *second.lessons))

    async def _read(self, request: Request, base_url: str | None, wanted: Wanted, handling: Handling | None) -> Visit:
        try:
            is_guided = wanted.guide and not handling
            page = self._recent.get(request) if is_guided and wanted.guide and wanted.guide.is_repeat else None
            loaded = page or await self._loader.load(request.opened(), base_url, handling)
            if is_guided and isinstance(loaded, Unparsed):
                self._recent.keep(request, loaded)
                return await self._read_with_sheets(request, loaded, wanted)
            if isinstance(loaded, Rendered) and loaded.finds.earlier:
                return await self._read_states(request, loaded, wanted)
            return await self._workers.read(request.name, loaded, wanted)
        except PagesightError:
            raise
        except Exception as error:
            return Visit(self._reader.failed(request.name, error, wanted.fields))

    async def _read_states(self, request: Request, page: Rendered, wanted: Wanted) -> Visit:
        """Of a list whose rows came and went."""
        last = replace(page, finds=replace(page.finds, earlier=()))
        states = [*(Rendered(replace(tree, fetched_at=page.tree.fetched_at)) for tree in page.finds.earlier), last]
        return joined([await self._workers.read(request.name, state, wanted) for state in states])

    async def _read_with_sheets(self, request: Request, page: Unparsed, wanted: Wanted) -> Visit:
        """Only the worker parses the page, so it is the worker that tells which sheets are still missing."""
        if not (isinstance(page.document, SavedHtml) and (fetched := page.document.fetched)):
            return await self._workers.read(request.name, page, wanted)
        sheets = self.sheets.known_for(fetched.url)
        visit = await self._workers.read(request.name, replace(page, sheets=sheets), wanted)
        if visit.missing_sheets:
            moved, needed = _moved(request, fetched.url), wanted.guide.sheets if wanted.guide else ()
            more = await self.sheets.fetch(
                LivePage(str(moved.source), moved.gets_headers), visit.missing_sheets, needed
            )
            sheets = {**sheets, **more}
            visit = await self._workers.read(request.name, replace(page, sheets=sheets), wanted)
        with_rules = [address for address, rules in sheets.items() if rules]
        lessons = tuple(replace(lesson, sheets=with_rules) for lesson in visit.lessons)
        return replace(visit, lessons=lessons, conditions=fetched.conditions)


def _moved(request: Request, url: str) -> Request:
    """The user's headers and password are for the origin that was asked for."""
    request = replace(request, conditions={})
    if isinstance(request.source, str) and origin_of(url) == origin_of(request.source):
        return replace(request, source=with_credentials_of(request.source, url))
    return replace(request, source=url, gets_headers=False)


def _scripts_in(plain: Visit, rendered: Visit, guide: Guide) -> Scripts:
    """Where a listing only leads on, all that matters is whether scripts add to its links."""
    if rendered.result.error:
        return Scripts.NOT_RENDERED
    if plain.result.page_type == PageType.LISTING and not guide.needs_items:
        linked = {page_key(lead.url) for lead in plain.leads}
        adds_items = any(page_key(lead.url) not in linked for lead in rendered.leads if lead.kind <= Kind.NEXT_PAGE)
        return Scripts.CHANGE_VALUES if adds_items else Scripts.IDLE
    if differences(plain.result, rendered.result, needs_items=True):
        return Scripts.CHANGE_VALUES
    return Scripts.ASK_THE_SHOP if rendered.asks_the_shop else Scripts.IDLE
