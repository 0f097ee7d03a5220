"""Loading a page once, with a browser or without, and having a worker read it."""

from dataclasses import replace

from pagesight.common.addresses import origin_of, with_credentials_of
from pagesight.common.errors import PagesightError
from pagesight.crawling.visit import Visit
from pagesight.page.rendering import Handling, Rendered
from pagesight.reading.exploring import joined
from pagesight.reading.loader import Loader, Unparsed
from pagesight.reading.reader import Reader
from pagesight.reading.recent_pages import RecentPages
from pagesight.reading.style_sheets import StyleSheets
from pagesight.reading.wanted import Wanted
from pagesight.reading.workers import Workers
from pagesight.sources.documents import LivePage, SavedHtml
from pagesight.sources.requests import Request


class SingleReading:
    def __init__(self, loader: Loader, reader: Reader, workers: Workers, sheets: StyleSheets):
        self._loader, self._reader, self._workers, self._sheets = loader, reader, workers, sheets
        self._recent = RecentPages()

    async def read(self, request: Request, base_url: str | None, wanted: Wanted, handling: Handling | None) -> Visit:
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
        sheets = self._sheets.known_for(fetched.url)
        visit = await self._workers.read(request.name, replace(page, sheets=sheets), wanted)
        if visit.missing_sheets:
            moved, needed = moved_to(request, fetched.url), wanted.guide.sheets if wanted.guide else ()
            more = await self._sheets.fetch(
                LivePage(str(moved.source), moved.gets_headers), visit.missing_sheets, needed
            )
            sheets = {**sheets, **more}
            visit = await self._workers.read(request.name, replace(page, sheets=sheets), wanted)
        with_rules = [address for address, rules in sheets.items() if rules]
        lessons = tuple(replace(lesson, sheets=with_rules) for lesson in visit.lessons)
        return replace(visit, lessons=lessons, conditions=fetched.conditions)


def moved_to(request: Request, url: str) -> Request:
    """The user's headers and password are for the origin that was asked for."""
    request = replace(request, conditions={})
    if isinstance(request.source, str) and origin_of(url) == origin_of(request.source):
        return replace(request, source=with_credentials_of(request.source, url))
    return replace(request, source=url, gets_headers=False)
