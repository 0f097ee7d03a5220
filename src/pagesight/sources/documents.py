"""What the user named, opened and checked before a browser sees it."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pagesight.addresses import is_url
from pagesight.errors import ErrorCode, PageError, PagesightError
from pagesight.sources import limits, mhtml
from pagesight.sources.encoding import decode
from pagesight.tree import RenderTree, storage

STANDARD_INPUT = "-"
SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".html.gz", ".htm.gz", ".mhtml.gz", ".mht.gz", storage.SUFFIX)
WARC_RECORD = re.compile(r"(.+\.warc(?:\.gz)?)#(.+)", re.IGNORECASE | re.DOTALL)

# After a saved page's name, in the browser's language.
_RESOURCE_FOLDERS = (
    "_files .files _file -Dateien _fichiers _archivos _arquivos _bestanden _pliki _soubory -filer".split()
)
_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(avif|heic)": "a picture",
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04": "a ZIP archive",
}
_SAVED_FROM = re.compile(r"<!--\s*saved from url=\(\d+\)(https?://\S+?)\s*-->")
_START_TAG = re.compile(rb"<[a-zA-Z]")
_NOT_ELEMENTS = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style|textarea|template)\b.*?(?:</\1|\Z)", re.I | re.S)


@dataclass(frozen=True)
class LivePage:
    url: str


@dataclass(frozen=True)
class Fetched:
    """Where and when a page came from the network."""

    url: str
    at: str | None
    status: int
    size: int | None = None  # bytes that this run transferred

    def stamp(self, tree: RenderTree) -> RenderTree:
        return replace(tree, fetched_at=self.at, http_status=self.status)


@dataclass(frozen=True)
class SavedHtml:
    html: str
    path: Path | None
    saved_from: str | None  # set by a browser's "Save page", which writes the DOM after its scripts have run
    fetched: Fetched | None = None
    resources: Callable[[str], tuple[bytes, str] | None] | None = None  # an archive's content and type at an address


@dataclass(frozen=True)
class Archive:
    content: bytes
    url: str | None


Document = LivePage | SavedHtml | Archive
Source = str | bytes | Document


def check_base_url(base_url: str | None) -> None:
    if base_url is not None and not re.fullmatch(r"https?://[^\s/?#]+([/?#].*)?", base_url, re.IGNORECASE):
        raise PagesightError(f"The base URL must be a whole address, like https://shop.example/jug, not {base_url!r}.")


def stem(page: Path) -> str:
    """
    >>> stem(Path("saved/jug.v2.html.gz"))
    'jug.v2'
    """
    suffix = next((suffix for suffix in SUFFIXES if page.name.lower().endswith(suffix)), "")
    return page.name[: len(page.name) - len(suffix)]


def expand(sources: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
    """Each source as given, with a directory replaced by the pages under it, in order of name."""
    for source in (os.fspath(source) for source in sources):
        is_folder = os.path.isdir(source)  # noqa: PTH112 (`Path.is_dir` raises for a name that is too long)
        yield from (list(_pages_under(source)) if is_folder else None) or [source]


def _pages_under(top: str) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        pages = sorted(name for name in files if name.lower().endswith(SUFFIXES) and not name.startswith("."))
        resources = {stem(Path(page)) + suffix for page in pages for suffix in _RESOURCE_FOLDERS}  # they hold frames
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in resources)
        yield from (os.path.join(folder, page) for page in pages)  # noqa: PTH118 (keeps the folder as it was typed)


def open_source(source: Source) -> Document | RenderTree:
    """A file is told by its content, not by its name."""
    if isinstance(source, Document):
        return source
    if isinstance(source, bytes):
        return _parse(source, None)
    if not source:
        raise PageError(ErrorCode.BAD_URL, "the address is empty")
    if source == STANDARD_INPUT:
        return _parse(_read(sys.stdin.buffer), None)
    if is_url(source):
        return LivePage(source)
    if re.match(r"\s*<[a-zA-Z!]", source):
        raise PageError(ErrorCode.NOT_FOUND, "this is HTML, not a path: pass it as bytes, with `.encode()`")
    if record := WARC_RECORD.fullmatch(source):
        from pagesight.sources.warc import open_record

        return open_record(Path(record[1]), record[2])
    if source.lower().startswith("file://"):
        source = url2pathname(urlsplit(source).path)
    elif scheme := re.match(r"([a-zA-Z][\w+.-]+)://", source):
        raise PageError(ErrorCode.BAD_URL, f"{scheme[1]}: addresses are not supported; give an http(s) URL or a file")
    try:
        with Path(source).open("rb") as file:
            return _parse(_read(file), Path(source).absolute())
    except FileNotFoundError as error:
        is_address = re.match(r"www\.|[\w.-]+(\.[a-z]{2,}/|:\d+)", source)
        hint = "; a web address starts with http:// or https://" if is_address else ""
        raise PageError(ErrorCode.NOT_FOUND, f"there is no such file{hint}") from error
    except IsADirectoryError as error:
        cause = "is a directory: use `extract_many`" if any(_pages_under(source)) else "directory has no saved page"
        raise PageError(ErrorCode.NOT_FOUND, f"this {cause}") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise PageError(ErrorCode.UNREADABLE, f"the file cannot be read: {cause}") from error


def fetched_html(content: bytes, content_type: str, fetched: Fetched) -> SavedHtml:
    """A server's answer, which is never taken for an archive or a saved tree."""
    limits.check_size(len(content))
    if not (html := decode(content, content_type=content_type)).strip():
        raise PageError(
            ErrorCode.EMPTY, "the server answered with no content", url=fetched.url, http_status=fetched.status
        )
    _check_element_count(content)
    return SavedHtml(html, None, None, fetched)


def _read(file: BinaryIO) -> bytes:
    return file.read(limits.MAX_BYTES + 1)


def _parse(content: bytes, path: Path | None) -> Document | RenderTree:
    limits.check_size(len(content))
    if content.startswith(b"\x1f\x8b"):
        content = _unzip(content)
    if storage.is_tree(content):
        return storage.parse_tree(content)
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise PageError(ErrorCode.NOT_HTML, f"this is {kind}, not a web page")
    if archive := mhtml.as_archive(content):
        _check_element_count(mhtml.main_part(archive))
        return Archive(archive, mhtml.address(archive))
    html = decode(content)
    if not html.strip():
        raise PageError(ErrorCode.EMPTY, "the file is empty")
    if len(re.findall("[\0-\x08\x0e-\x1a]", html[:1024])) > 8:
        raise PageError(ErrorCode.NOT_HTML, "this is binary data, not a web page")
    if not re.search("<[a-zA-Z!]", html):
        raise PageError(ErrorCode.NOT_HTML, "this text has no HTML tags, so it is not a web page")
    _check_element_count(html.encode())
    saved_from = _SAVED_FROM.search(html, 0, 4096)
    return SavedHtml(html, path, saved_from[1] if saved_from else None)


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
