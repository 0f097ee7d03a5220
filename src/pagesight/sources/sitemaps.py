"""Sitemaps and their indexes: XML or plain text, gzipped or not."""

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
        try:
            content = download(sitemap) if is_url(sitemap) else Path(sitemap).read_bytes()
        except (PageError, OSError) as error:
            raise _unreadable(sitemap, error) from error
        for is_sitemap, address in sitemap_entries(sitemap, content):
            if not is_sitemap:
                yield address
            elif address not in seen:
                if depth == _DEEPEST:
                    raise PagesightError(
                        f"The sitemap {without_credentials(place)} nests over {_DEEPEST} indexes deep."
                    )
                yield from read(address, depth + 1)

    return read(place, 0)


def sitemap_entries(place: str, content: bytes) -> Iterator[tuple[bool, str]]:
    """Each address, after whether it is a further sitemap. Those before a fault are given before it is raised."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_BYTES + 1)
        limits.check_size(len(content))
        text = decode(content).lstrip()
        entries = ((False, line.strip()) for line in text.splitlines()) if is_url(text) else _xml_entries(text)
        yield from (entry for entry in entries if is_url(entry[1]))
    except (PageError, ValueError, EOFError, OSError, zlib.error, ElementTree.ParseError) as error:
        raise _unreadable(place, error) from error


def _xml_entries(text: str) -> Iterator[tuple[bool, str]]:
    events = ElementTree.iterparse(io.StringIO(text), ("start", "end"))
    _, root = next(events)
    if _name(root) not in ("urlset", "sitemapindex"):
        raise ValueError(f"its root is <{_name(root)}>, not <urlset> or <sitemapindex>")
    for event, element in events:
        if event == "end" and _name(element) in ("url", "sitemap"):
            address = next(((child.text or "").strip() for child in element if _name(child) == "loc"), "")
            yield _name(element) == "sitemap", address
            root.clear()


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _unreadable(place: str, error: Exception) -> PagesightError:
    return PagesightError(f"The sitemap {without_credentials(place)} cannot be read: {error}")
