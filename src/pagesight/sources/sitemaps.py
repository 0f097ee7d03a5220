"""Sitemaps and their indexes: XML or plain text, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from pagesight.common.addresses import host_of, is_url, origin_of, without_credentials
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.sources import limits
from pagesight.sources.documents import LivePage
from pagesight.sources.encoding import decode

_DEEPEST = 3  # indexes within indexes


def read_sitemap(
    place: str, download: Callable[[LivePage], bytes], *, may_be_a_page: bool = False
) -> Iterator[tuple[LivePage, PageError | None]]:
    """Its pages, and with an error, each further sitemap that cannot be read. Raises if this one cannot.

    Only http(s) addresses are taken from it, so that a site cannot point at local files.
    """
    seen: set[str] = set()

    def page_at(address: str) -> LivePage:
        is_the_named_site = origin_of(address) in (origin_of(place), f"https://{host_of(place)}")
        return LivePage(address, gets_headers=is_the_named_site or not is_url(place))

    def read(sitemap: str, depth: int) -> Iterator[tuple[LivePage, PageError | None]]:
        seen.add(sitemap)
        content = download(page_at(sitemap)) if is_url(sitemap) else Path(sitemap).read_bytes()
        for is_sitemap, address in sitemap_entries(sitemap, content):
            if not is_sitemap:
                yield page_at(address), None
            elif address not in seen:
                yield from read_child(address, depth + 1)

    def read_child(sitemap: str, depth: int) -> Iterator[tuple[LivePage, PageError | None]]:
        try:
            if depth > _DEEPEST:
                raise PageError(ErrorCode.TOO_DEEP, f"its indexes nest over {_DEEPEST} deep")
            yield from read(sitemap, depth)
        except PageError as error:
            yield page_at(sitemap), PageError(error.code, f"this sitemap cannot be read: {error}")
        except PagesightError as error:
            yield page_at(sitemap), PageError(ErrorCode.UNREADABLE, str(error))

    try:
        yield from read(place, 0)
    except (PageError, PagesightError, OSError) as error:
        if not may_be_a_page:
            raise error if isinstance(error, PagesightError) else _unreadable(place, error) from None
        yield page_at(place), None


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
