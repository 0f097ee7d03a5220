"""The HTML of the latest pages, so that an audit or a second reading needs no second request."""

from collections import OrderedDict

from pagesight.reading.loader import Unparsed
from pagesight.sources.documents import SavedHtml
from pagesight.sources.requests import Request

_MOST = 20_000_000  # characters, together


class RecentPages:
    def __init__(self) -> None:
        self._pages, self._size = OrderedDict[str, tuple[Unparsed, int]](), 0

    def get(self, request: Request) -> Unparsed | None:
        found = self._pages.get(request.source) if isinstance(request.source, str) else None
        return found[0] if found else None

    def keep(self, request: Request, page: Unparsed) -> None:
        if isinstance(request.source, str) and isinstance(page.document, SavedHtml):
            self._size += len(page.document.html) - self._pages.pop(request.source, (None, 0))[1]
            self._pages[request.source] = page, len(page.document.html)
            while self._size > _MOST:
                self._size -= self._pages.popitem(last=False)[1][1]
