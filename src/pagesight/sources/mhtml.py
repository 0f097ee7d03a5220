"""MHTML archives: telling them apart, and making sure that Chromium will read them."""

import binascii
import re
from collections.abc import Callable
from email.message import Message
from email.parser import BytesHeaderParser
from functools import lru_cache

from pagesight.common.errors import ErrorCode, PageError
from pagesight.sources.encoding import decode, unmistakable_codec

_HEADER_LINE = re.compile(rb"\s*[A-Za-z][\w-]*:")
_SIGNS = re.compile(
    rb"^(content-type:\s*multipart/related|mime-version:|snapshot-content-location:|from: <saved)", re.I | re.M
)
_MAX_HEADER = 64 * 1024


def as_archive(content: bytes) -> bytes | None:
    """The archive as Chromium needs it, with no byte-order mark and with CRLF; None for anything else."""
    if codec := unmistakable_codec(content):
        content = content.decode(codec, errors="replace").encode()
    if not _HEADER_LINE.match(content) or not _SIGNS.search(content, 0, _MAX_HEADER):
        return None
    content = content.lstrip()
    if not re.match(rb"[^\r\n]*\r\n", content):
        content = re.sub(rb"\r*\n|\r", b"\r\n", content)
    header = _header(content)
    boundary = header.get_boundary()
    if boundary is None and header.get_content_type() == "text/html":
        return content  # an archive of one part has no boundary
    if boundary is None or content.rfind(b"--%s--" % boundary.encode(errors="replace")) < 0:
        raise PageError(ErrorCode.TRUNCATED, "the MHTML archive is cut off: its closing boundary is missing")
    return content


def address(archive: bytes) -> str | None:
    """Where the page was saved from."""
    if location := _header(archive).get("Snapshot-Content-Location"):
        return "".join(str(location).split())
    found = re.search(rb"^Content-Location:\s*(\S+)", archive[:_MAX_HEADER], re.I | re.M)
    return found[1].decode(errors="replace") if found else None


def main_part(archive: bytes) -> bytes:
    """The page's own HTML, still in its transfer encoding."""
    boundary = _header(archive).get_boundary()
    if not boundary:
        return archive
    line = b"--" + boundary.encode(errors="replace")
    start = archive.find(line) + len(line)
    return archive[start : max(start, archive.find(line, start))]


def page_html(archive: bytes) -> str:
    part = main_part(archive).lstrip()
    header, body = _header(part), part.partition(b"\r\n\r\n")[2]
    decoders: dict[str, Callable[[bytes], bytes]] = {"quoted-printable": binascii.a2b_qp, "base64": binascii.a2b_base64}
    try:
        body = decoders.get(str(header.get("Content-Transfer-Encoding")).strip().lower(), bytes)(body)
    except binascii.Error as error:
        raise PageError(ErrorCode.TRUNCATED, f"the MHTML archive's page is damaged: {error}") from error
    return decode(body, content_type=str(header.get("Content-Type", "")))


def without_resources(content: bytes) -> bytes:
    """An archive with nothing but its page. Anything else is returned as it is."""
    if not (archive := as_archive(content)) or not (name := _header(archive).get_boundary()):
        return content
    boundary = b"--" + name.encode(errors="replace")
    return boundary.join([*archive.split(boundary, 2)[:2], b"--\r\n"])


def _header(archive: bytes) -> Message:
    return _parsed(archive[:_MAX_HEADER].partition(b"\r\n\r\n")[0])


@lru_cache(maxsize=8)
def _parsed(header: bytes) -> Message:
    return BytesHeaderParser().parsebytes(header)
