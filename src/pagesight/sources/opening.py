"""What the user named, opened: a file, a directory, standard input, a WARC record or an address."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pagesight.common.addresses import is_url
from pagesight.common.errors import ErrorCode, PageError
from pagesight.sources import limits
from pagesight.sources.content import parse_content
from pagesight.sources.documents import (
    STANDARD_INPUT,
    SUFFIXES,
    Document,
    LivePage,
    SavedTree,
    Source,
    stem,
)
from pagesight.sources.warc import open_record

_SPECIAL = ("/dev/", "/proc/")  # whose files may differ from one process to another
_CHUNK = 2 * 1024 * 1024
_BARE_ADDRESS = re.compile(r"(?i)www\.\w|(?:(?:[\w-]+\.)+[^\W\d_][\w-]+|(?:\d{1,3}\.){3}\d{1,3})(?::\d+)?/")
_WARC_RECORD = re.compile(r"(.+\.warc(?:\.gz)?)#(.+)", re.IGNORECASE | re.DOTALL)

# After a saved page's name, in the browser's language.
_RESOURCE_FOLDERS = (
    "_files .files _file -Dateien _fichiers _archivos _arquivos _bestanden _pliki _soubory -filer".split()
)


def is_bare_address(text: str) -> bool:
    """
    >>> [is_bare_address(text) for text in ("shop.example/jug", "www.shop.example", "jug.html", "v1.2/jug.html")]
    [True, True, False, False]
    """
    return bool(_BARE_ADDRESS.match(text))


def as_typed(source: str) -> str:
    """People leave out `https://`. A file of that name comes first."""
    is_address = is_bare_address(source) and not os.path.exists(source.partition("#")[0])  # noqa: PTH110
    return f"https://{source}" if is_address else source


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


def file_named(source: Source) -> Path | None:
    """The regular file that any process could open in its place, unlike standard input or `/dev/fd/3`."""
    if not isinstance(source, str) or source == STANDARD_INPUT or is_url(source) or source.startswith(_SPECIAL):
        return None
    return Path(source).absolute() if os.path.isfile(source) else None  # noqa: PTH113 (`Path` raises for a long name)


def open_source(source: Source) -> Document | SavedTree:
    """A file is told by its content, not by its name."""
    if isinstance(source, Document):
        return source
    if isinstance(source, bytes):
        return parse_content(source, None)
    if not source:
        raise PageError(ErrorCode.BAD_URL, "the address is empty")
    if source == STANDARD_INPUT:
        return parse_content(_read(sys.stdin.buffer), None)
    if is_url(source := as_typed(source)):
        return LivePage(source)
    if re.match(r"\s*<[a-zA-Z!]", source):
        raise PageError(ErrorCode.NOT_FOUND, "this is HTML, not a path: pass it as bytes, with `.encode()`")
    if record := _WARC_RECORD.fullmatch(source):
        return open_record(Path(record[1]), record[2])
    if source.lower().startswith("file://"):
        source = url2pathname(urlsplit(source).path)
    elif scheme := re.match(r"([a-zA-Z][\w+.-]+)://", source):
        raise PageError(ErrorCode.BAD_URL, f"{scheme[1]}: addresses are not supported; give an http(s) URL or a file")
    try:
        with Path(source).open("rb") as file:
            return parse_content(_read(file), Path(source).absolute())
    except FileNotFoundError as error:
        if re.match(r"(?i)ht+ps?(:|//)", source):
            raise PageError(ErrorCode.BAD_URL, "this address is mistyped: it should start with https://") from error
        is_address = re.match(r"[\w.-]+:\d+", source)
        hint = "; a web address starts with http:// or https://" if is_address else ""
        raise PageError(ErrorCode.NOT_FOUND, f"there is no such file{hint}") from error
    except IsADirectoryError as error:
        cause = "is a directory: use `extract_many`" if any(_pages_under(source)) else "directory has no saved page"
        raise PageError(ErrorCode.NOT_FOUND, f"this {cause}") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise PageError(ErrorCode.UNREADABLE, f"the file cannot be read: {cause}") from error


def _read(file: BinaryIO) -> bytes:
    """Up to just over the limit. Asking for all of that at once would map so much memory for each file."""
    return b"".join(islice(iter(lambda: file.read(_CHUNK), b""), limits.MAX_BYTES // _CHUNK + 1))
