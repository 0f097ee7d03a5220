"""Bytes to a document, told by their content and checked before a browser sees them."""

import gzip
import io
import re
import zlib
from pathlib import Path

from pagesight.common.errors import ErrorCode, PageError
from pagesight.sources import limits, mhtml
from pagesight.sources.documents import (
    TREE_FORMAT,
    Archive,
    Document,
    Fetched,
    SavedHtml,
    SavedTree,
)
from pagesight.sources.encoding import decode

HTML_TYPES = ("text/html", "application/xhtml+xml")

_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(avif|heic)": "a picture",
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04": "a ZIP archive",
}
_TREE_HEADER = b'{"format":"%s"' % TREE_FORMAT.encode()
_SAVED_FROM = re.compile(r"<!--\s*saved from url=\(\d+\)(https?://\S+?)\s*-->")
_HTML_START = re.compile(r"\s*<(!doctype )?html", re.I)
_START_TAG = re.compile(rb"<[a-zA-Z]")
_LONG_TAG = re.compile(rb"<[a-zA-Z][^<>]{4000,}+")
_QUOTED = re.compile(rb"""=\s*(?:"[^"]*"?|'[^']*'?)""")
_FEW_ATTRIBUTES = 30_000  # bytes, which cannot hold so many that they would take long
_NOT_ELEMENTS = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style|textarea|template)\b.*?(?:</\1|\Z)", re.I | re.S)


def fetched_html(content: bytes, content_type: str, fetched: Fetched) -> SavedHtml:
    """A server's answer, which is never taken for an archive or a saved tree."""
    limits.check_size(len(content))
    kind = content_type.partition(";")[0].strip().lower()
    if other := _kind_of_file(content) or (content and kind and kind not in HTML_TYPES and f"a file of type {kind}"):
        message = f"the address gives {other}, not a web page"
        raise PageError(ErrorCode.NOT_HTML, message, url=fetched.url, http_status=fetched.status)
    _check_attributes(content)
    if not (html := decode(content, content_type=content_type)).strip():
        raise PageError(
            ErrorCode.EMPTY, "the server answered with no content", url=fetched.url, http_status=fetched.status
        )
    _check_element_count(content)
    return SavedHtml(html, None, None, fetched)


def parse_content(content: bytes, path: Path | None) -> Document | SavedTree:
    limits.check_size(len(content))
    if content.startswith(b"\x1f\x8b"):
        content = _unzip(content)
    if _TREE_HEADER in b"".join(content[:100].split()):
        return SavedTree(content)
    if kind := _kind_of_file(content):
        raise PageError(ErrorCode.NOT_HTML, f"this is {kind}, not a web page")
    if archive := mhtml.as_archive(content):
        _check_element_count(mhtml.main_part(archive))
        return Archive(archive, mhtml.address(archive))
    _check_attributes(content)
    html = decode(content)
    if not html.strip():
        raise PageError(ErrorCode.EMPTY, "the file is empty")
    if not _HTML_START.match(html) and len(re.findall("[\0-\x08\x0e-\x1a]", html[:1024])) > 8:
        raise PageError(ErrorCode.NOT_HTML, "this is binary data, not a web page")
    if not re.search("<[a-zA-Z!]", html):
        raise PageError(ErrorCode.NOT_HTML, "this text has no HTML tags, so it is not a web page")
    _check_element_count(html.encode())
    saved_from = _SAVED_FROM.search(html, 0, 4096)
    return SavedHtml(html, path, saved_from[1] if saved_from else None)


def _kind_of_file(content: bytes) -> str | None:
    return next((kind for signature, kind in _SIGNATURES.items() if re.match(signature, content, re.DOTALL)), None)


def _check_attributes(html: bytes) -> None:
    if len(html) > _FEW_ATTRIBUTES and _LONG_TAG.search(html):
        for tag in _LONG_TAG.findall(_NOT_ELEMENTS.sub(b"", html)):
            limits.check_attributes(len(_QUOTED.sub(b" ", tag).split()))


def _unzip(content: bytes) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_BYTES + 1)
    except (EOFError, OSError, zlib.error) as error:
        raise PageError(ErrorCode.TRUNCATED, f"the gzip file is cut off or damaged: {error}") from error
    limits.check_size(len(content), " once unzipped")
    return content


def _check_element_count(html: bytes) -> None:
    """Counting tags takes a moment, where the browser would spend many seconds on laying them out."""
    if html.count(b"<") > limits.MAX_ELEMENTS:
        limits.check_shape(_START_TAG.subn(b"", _NOT_ELEMENTS.sub(b"", html), limits.MAX_ELEMENTS + 1)[1])
