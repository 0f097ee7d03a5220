"""One request for each page, from whatever the user named."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pagesight.common.addresses import is_url, without_credentials
from pagesight.common.errors import PagesightError
from pagesight.sources import documents
from pagesight.sources.opening import expand

_LIST = re.compile(r"\.(txt|csv|tsv|list|urls|xlsx?|ods)$", re.IGNORECASE)
_SITEMAP_FILE = re.compile(r"(\.xml|sitemap[^/\\]*(?<!html)(?<!htm)\.gz)$|\.xml\.gz$", re.IGNORECASE)
_SITEMAP_URL = re.compile(r"://[^/]+/[^?#]*(\.xml(\.gz)?|sitemap[^?#/]*\.gz)([?#]|$)", re.IGNORECASE)
_WARC = re.compile(r"\.warc(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    source: documents.Source
    name: str  # in its record
    columns: Mapping[str, str] = field(default_factory=dict)  # of its row in a list


Source = str | os.PathLike | bytes | Request  # what `Extractor` takes


def as_request(source: Source) -> Request:
    if isinstance(source, Request):
        return source
    if isinstance(source, bytes):
        return Request(source, documents.STANDARD_INPUT)
    return Request(os.fspath(source), without_credentials(os.fspath(source)))


def is_list(name: str) -> bool:
    return not is_url(name) and bool(_LIST.search(name))


def requests_for(
    sources: Iterable[Source], download: Callable[[str], bytes], url_column: str | None = None
) -> Iterator[Request]:
    """Lists, sitemaps and WARC files are told by their names, and are read as they are needed."""
    for source in sources:
        if isinstance(source, bytes | Request):
            yield as_request(source)
            continue
        name = os.fspath(source)
        is_file = not is_url(name) and os.path.isfile(name)  # noqa: PTH113 (`Path.is_file` raises for a long name)
        names_many = not is_url(name) and any(pattern.search(name) for pattern in (_LIST, _SITEMAP_FILE, _WARC))
        if names_many and not os.path.exists(name):  # noqa: PTH110
            raise PagesightError(f"{name}: there is no such file.")  # it is no one page, whose failure a run survives
        if is_file and _LIST.search(name) and not _holds_a_page(Path(name)):
            from pagesight.sources.lists import read_list

            for entry, columns in read_list(Path(name), url_column):
                beside = Path(name).parent / entry
                is_beside = not is_url(entry) and not os.path.isfile(entry) and os.path.isfile(beside)  # noqa: PTH113
                yield Request(str(beside) if is_beside else entry, without_credentials(entry), columns)
        elif _SITEMAP_FILE.search(name) if is_file else is_url(name) and _SITEMAP_URL.search(name):
            from pagesight.sources.sitemaps import read_sitemap

            yield from map(as_request, read_sitemap(name, download))
        elif is_file and _WARC.search(name):
            from pagesight.sources.warc import page_ids

            yield from (as_request(f"{name}#{record}") for record in page_ids(Path(name)))
        else:
            yield from map(as_request, expand([name]))


def _holds_a_page(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html)", file.read(1024), re.IGNORECASE))
