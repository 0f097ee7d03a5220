"""Sitemaps and their indexes: XML, RSS, Atom or plain text, gzipped or not."""

import gzip
import html.entities
import io
import re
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
_STRAY = re.compile(
    r"(?P<kept><!\[CDATA\[.*?(?:]]>|\Z)|&#x?[\da-fA-F]+;)|(?P<entity>&(?:\w+;)?)|[\0-\b\v\f\x0e-\x1f]", re.DOTALL
)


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
    events = ElementTree.iterparse(io.StringIO(_STRAY.sub(_as_xml, text)), ("start", "end"))
    _, root = next(events)
    if _name(root) not in ("urlset", "sitemapindex", "rss", "feed", "RDF"):
        raise ValueError(f"its root is <{_name(root)}>, not that of a sitemap or a feed")
    for event, element in events:
        if event == "end" and _name(element) in ("url", "sitemap", "item", "entry"):
            yield _name(element) == "sitemap", next(filter(None, map(_address_in, element)), "")
            element.clear()
            root.clear()


def _as_xml(found: re.Match[str]) -> str:
    """Shops write addresses and titles as they would in HTML. Only a whole entity is one: `&copy=1` is a parameter."""
    if not found["entity"]:
        return found["kept"] or ""
    return html.escape(html.entities.html5.get(found["entity"][1:], found["entity"]))


def _address_in(part: ElementTree.Element) -> str:
    is_the_address = _name(part) == "loc" or (_name(part) == "link" and part.get("rel", "alternate") == "alternate")
    return (part.text or "").strip() or part.get("href", "") if is_the_address and "hreflang" not in part.attrib else ""


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _unreadable(place: str, error: Exception) -> PagesightError:
    return PagesightError(f"The sitemap {without_credentials(place)} cannot be read: {error}")
