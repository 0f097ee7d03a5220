"""Sitemaps and their indexes, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from pagesight.common.addresses import is_url, without_credentials
from pagesight.common.errors import PageError, PagesightError
from pagesight.sources import limits
from pagesight.sources.encoding import decode

_DEEPEST = 3  # indexes within indexes


def read_sitemap(place: str, download: Callable[[str], bytes]) -> Iterator[str]:
    """Only http(s) addresses are taken from it, so that a site cannot point at local files."""
    seen: set[str] = set()

    def read(sitemap: str, depth: int) -> Iterator[str]:
        seen.add(sitemap)
        for kind, address in _entries(sitemap, download):
            if kind == "url":
                yield address
            elif address not in seen:
                if depth == _DEEPEST:
                    raise PagesightError(
                        f"The sitemap {without_credentials(place)} nests over {_DEEPEST} indexes deep."
                    )
                yield from read(address, depth + 1)

    return read(place, 0)


def _entries(place: str, download: Callable[[str], bytes]) -> Iterator[tuple[str, str]]:
    try:
        content = download(place) if is_url(place) else Path(place).read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_BYTES + 1)
        limits.check_size(len(content))
        events = ElementTree.iterparse(io.StringIO(decode(content).lstrip()), ("start", "end"))
        _, root = next(events)
        if _name(root) not in ("urlset", "sitemapindex"):
            raise ValueError(f"its root is <{_name(root)}>, not <urlset> or <sitemapindex>")
        for event, element in events:
            if event == "end" and _name(element) in ("url", "sitemap"):
                address = next(((child.text or "").strip() for child in element if _name(child) == "loc"), "")
                if is_url(address):
                    yield _name(element), address
                root.clear()
    except (PageError, ValueError, EOFError, OSError, zlib.error, ElementTree.ParseError) as error:
        raise PagesightError(f"The sitemap {without_credentials(place)} cannot be read: {error}") from error


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
