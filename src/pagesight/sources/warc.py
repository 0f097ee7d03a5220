"""WARC files. A page in one is named `FILE#ID`, and gets its styles, scripts and pictures from the same file."""

import gzip
import shutil
import sqlite3
import tempfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.common.extras import require
from pagesight.sources import limits
from pagesight.sources.content import fetched_html
from pagesight.sources.documents import Fetched, SavedHtml

_REDIRECTS = 5
_CUT_OFF = "cut-off"  # the id of whatever follows the last record that could be read

_TABLES = """
CREATE TABLE records (id, url, place, is_page, body, digest, original);
CREATE INDEX by_id ON records (id); CREATE INDEX by_url ON records (url); CREATE INDEX by_digest ON records (digest);
"""
# A revisit's content is that of the record which it names, or of one with the same digest.
_FIND_BODIES = """
UPDATE records SET body = first.place, is_page = first.is_page FROM records AS first
WHERE records.body IS NULL AND first.body = first.place
AND (first.id = records.original OR first.digest = records.digest)
"""
_indexing = threading.Lock()


def page_ids(path: Path) -> Iterator[str]:
    """Of the responses that are HTML with status 200. A damaged end counts as a page, and so gets an error record."""
    index, last = _index(path), 0
    while rows := index.query("SELECT rowid, id FROM records WHERE is_page AND rowid > ? LIMIT 1000", last):
        yield from (record for _, record in rows)
        last = rows[-1][0]


def open_record(path: Path, record_id: str) -> SavedHtml:
    try:
        index = _index(path)
    except OSError as error:
        raise PageError(ErrorCode.NOT_FOUND, f"{path}: {error.strerror}") from error
    if record_id == _CUT_OFF:
        raise PageError(ErrorCode.TRUNCATED, "the WARC file is cut off or damaged after its last whole record")
    if not (found := index.query("SELECT place, body FROM records WHERE id = ? AND is_page", record_id)):
        raise PageError(ErrorCode.NOT_FOUND, "the WARC file has no page with this id")
    place, body = found[0]
    with index.record_at(place) as record:
        header = record.rec_headers.get_header
        fetched = Fetched(header("WARC-Target-URI"), f"{(header('WARC-Date') or '')[:19].rstrip('Z')}Z", 200)
    if body is None:
        raise PageError(ErrorCode.NOT_FOUND, "this revisit refers to a capture in another file", url=fetched.url)
    with index.record_at(body) as record:
        header = record.rec_headers.get_header
        stated = (record.http_headers and record.http_headers.get_header("Content-Length")) or ""
        if header("WARC-Truncated") or (stated.isdecimal() and 0 <= record.payload_length < int(stated)):
            raise PageError(ErrorCode.TRUNCATED, "the crawler kept only the start of this page", url=fetched.url)
        page = fetched_html(_content(record), _content_type(record), fetched)
    return SavedHtml(page.html, None, None, fetched, _Resources(path, place))


@dataclass(frozen=True)
class _Resources:
    path: Path
    near: int  # of several captures of one address, the nearest to the page's is its own

    def __call__(self, url: str) -> tuple[bytes, str] | None:
        index = _index(self.path)
        asking = "SELECT body FROM records WHERE url = ? AND body IS NOT NULL ORDER BY abs(place - ?) LIMIT 1"
        for _ in range(_REDIRECTS):
            if not (found := index.query(asking, unquote(url), self.near)):
                break
            with index.record_at(found[0][0]) as record:
                if not (record.http_headers and (onward := record.http_headers.get_header("Location"))):
                    with suppress(PageError):
                        return _content(record), _content_type(record)
                    break
            url = urljoin(url, onward)
        return None


class _Index:
    """Where each record starts. It is kept on disk, so that memory does not grow with the archive."""

    def __init__(self, path: Path):
        self._path, self._lock = path, threading.Lock()
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_TABLES)
        if not self._fill():  # gzipped as a whole, so there is no seeking to a record
            self._copy = tempfile.NamedTemporaryFile(prefix="pagesight-")  # noqa: SIM115 (lives as long as the index)
            with gzip.open(path) as packed:
                shutil.copyfileobj(packed, self._copy)
            self._copy.flush()
            self._path = Path(self._copy.name)
            self._fill()
        self._database.execute(_FIND_BODIES)

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(sql, values).fetchall()

    @contextmanager
    def record_at(self, place: int) -> Iterator[Any]:
        from warcio import ArchiveIterator

        with self._path.open("rb") as file:
            file.seek(place)
            yield next(ArchiveIterator(file))

    def _fill(self) -> bool:
        from warcio import ArchiveIterator
        from warcio.exceptions import ArchiveLoadFailed

        end, is_whole = 0, True
        self._database.execute("DELETE FROM records")
        with self._path.open("rb") as file:
            records = ArchiveIterator(file)
            try:
                for record in records:
                    place = records.get_record_offset()
                    if not (is_whole := not getattr(record.raw_stream, "limit", 0)):
                        break
                    end = place + records.get_record_length()
                    self._add(record, place)
            except (ArchiveLoadFailed, EOFError, AttributeError, zlib.error) as error:
                if "non-chunked gzip" in str(error):
                    return False
                is_whole = False
        if not end:
            raise PagesightError(f"{self._path} is not a WARC file, or has no whole record.")
        if not is_whole or self._path.stat().st_size - end > 16:
            self._database.execute("INSERT INTO records (id, is_page) VALUES (?, 1)", [_CUT_OFF])
        return True

    def _add(self, record: Any, place: int) -> None:
        header, kind = record.rec_headers.get_header, _content_type(record).lower()
        status = record.http_headers.get_statuscode() if record.http_headers else "200"
        is_page: bool | None
        if record.rec_type == "revisit":  # it has no content, and perhaps no type
            is_page, body = (status in ("200", "304") and "html" in kind) or None, None
        elif record.rec_type in ("response", "resource") and status < "400":
            is_page, body = status == "200" and "html" in kind, place
        else:
            return
        record_id, original = (header(name, "").strip("<>") for name in ("WARC-Record-ID", "WARC-Refers-To"))
        url, digest = unquote(header("WARC-Target-URI", "")), header("WARC-Payload-Digest")
        row = (record_id or str(place), url, place, is_page, body, digest, original)
        self._database.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _index(path: Path) -> _Index:
    require("batch", "Reading a WARC file")
    with _indexing:
        return _index_of(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _index_of(path: Path, _modified: int) -> _Index:
    return _Index(path)


def _content(record: Any) -> bytes:
    coding = (record.http_headers and record.http_headers.get_header("Content-Encoding", "").lower()) or ""
    content = record.content_stream().read(limits.MAX_BYTES + 1)
    # warcio undoes gzip and deflate. Some crawlers have undone the others too, and left the header.
    if coding not in ("br", "zstd") or content.lstrip().startswith(b"<"):
        return content
    import httpx2

    decoded = bytearray()
    try:
        for chunk in httpx2.Response(200, headers={"Content-Encoding": coding}, content=iter([content])).iter_bytes():
            decoded += chunk
            limits.check_size(len(decoded))
    except httpx2.DecodingError as error:
        raise PageError(ErrorCode.TRUNCATED, f"the page's {coding} data is cut off or damaged: {error}") from error
    return bytes(decoded)


def _content_type(record: Any) -> str:
    return (record.http_headers or record.rec_headers).get_header("Content-Type") or ""
