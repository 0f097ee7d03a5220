"""One request for each page, from whatever the user named."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pagesight.common.addresses import is_url, without_credentials
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.sources import documents
from pagesight.sources.documents import LivePage, Session
from pagesight.sources.opening import as_typed, expand

_LIST = re.compile(r"\.(txt|csv|tsv|list|urls|xlsx?|ods)$", re.IGNORECASE)
_SITEMAP_FILE = re.compile(r"(\.xml|sitemap[^/\\]*(?<!html)(?<!htm)\.gz)$|\.xml\.gz$", re.IGNORECASE)
_SITEMAP_URL = re.compile(r"://[^/]+/[^?#]*(\.xml(\.gz)?|sitemap[^?#/]*\.(gz|txt))([?#]|$)", re.IGNORECASE)
_PERHAPS_A_SITEMAP = re.compile(r"://[^/]+/.*sitemap(?!.*\.html?$)", re.IGNORECASE)  # its content tells
_WARC = re.compile(r"\.warc(\.gz)?$", re.IGNORECASE)

Download = Callable[[LivePage], bytes]


@dataclass(frozen=True)
class Request:
    source: documents.Source
    name: str  # in its record
    columns: Mapping[str, str] = field(default_factory=dict)  # of its row in a list
    gets_headers: bool = True
    fault: tuple[str, str] | None = None  # the code and message of an error that is already known
    session: Session = Session.JOINS
    conditions: Mapping[str, str] = field(default_factory=dict)

    def opened(self) -> documents.Source:
        """What to load."""
        if self.fault:
            raise PageError(ErrorCode(self.fault[0]), self.fault[1])
        is_usual = self.gets_headers and self.session == Session.JOINS and not self.conditions
        return self.source if is_usual else LivePage(str(self.source), self.gets_headers, self.session, self.conditions)


Source = str | os.PathLike | bytes | Request  # what `Extractor` takes


def as_request(source: Source) -> Request:
    if isinstance(source, Request):
        return source
    if isinstance(source, bytes):
        return Request(source, documents.STANDARD_INPUT)
    return Request(as_typed(name := os.fspath(source)), without_credentials(name))


def is_list(name: str) -> bool:
    return not is_url(as_typed(name)) and bool(_LIST.search(name))


def requests_for(sources: Iterable[Source], download: Download, url_column: str | None = None) -> Iterator[Request]:
    """Lists, sitemaps and WARC files are told by their names, and are read as they are needed."""
    for source in sources:
        if isinstance(source, bytes | Request):
            yield as_request(source)
        elif is_url(name := as_typed(os.fspath(source))):
            is_sitemap = bool(_SITEMAP_URL.search(name))
            if is_sitemap or _PERHAPS_A_SITEMAP.search(name):
                yield from _in_sitemap(name, download, may_be_a_page=not is_sitemap)
            else:
                yield as_request(source)
        else:
            yield from _in_file(name, download, url_column)


def _in_file(name: str, download: Download, url_column: str | None) -> Iterator[Request]:
    is_file = os.path.isfile(name)  # noqa: PTH113 (`Path.is_file` raises for a long name)
    if any(pattern.search(name) for pattern in (_LIST, _SITEMAP_FILE, _WARC)) and not os.path.exists(name):  # noqa: PTH110
        raise PagesightError(f"{name}: there is no such file.")  # it is no one page, whose failure a run survives
    if is_file and _LIST.search(name) and not _holds_a_page(Path(name)):
        from pagesight.sources.lists import read_list

        folder = Path(name).parent
        for entry, columns in read_list(Path(name), url_column):
            yield Request(entry if is_url(entry) else _located(entry, folder), without_credentials(entry), columns)
    elif is_file and _SITEMAP_FILE.search(name):
        yield from _in_sitemap(name, download)
    elif is_file and _WARC.search(name):
        from pagesight.sources.warc import page_ids

        yield from (as_request(f"{name}#{record}") for record in page_ids(Path(name)))
    else:
        yield from map(as_request, expand([name]))


def _located(entry: str, folder: Path) -> str:
    is_beside = not os.path.isfile(entry) and os.path.isfile(folder / entry)  # noqa: PTH113
    return str(folder / entry) if is_beside else as_typed(entry)


def _in_sitemap(name: str, download: Download, *, may_be_a_page: bool = False) -> Iterator[Request]:
    from pagesight.sources.sitemaps import read_sitemap

    for page, error in read_sitemap(name, download, may_be_a_page=may_be_a_page):
        fault = (error.code, str(error)) if error else None
        yield Request(page.url, without_credentials(page.url), {}, page.gets_headers, fault)


def _holds_a_page(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html)", file.read(1024), re.IGNORECASE))
