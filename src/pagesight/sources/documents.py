"""The kinds of document that can be rendered, and the names of their files."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from pagesight.common.addresses import host_of
from pagesight.common.errors import PagesightError

STANDARD_INPUT = "-"
TREE_SUFFIX, TREE_FORMAT = ".tree.json.gz", "pagesight-tree"
SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".html.gz", ".htm.gz", ".mhtml.gz", ".mht.gz", TREE_SUFFIX)


class Session(Enum):
    """A page's part in its host's session. A link may switch the branch, the currency or the language for all."""

    JOINS = auto()  # later pages get the cookies that it sets
    BORROWS = auto()  # it gets the session's cookies, and over plain HTTP leaves none behind
    APART = auto()  # it leaves nothing behind, not even on the server, since it goes without the session's id


@dataclass(frozen=True)
class LivePage:
    url: str
    gets_headers: bool = True  # not if another site has named it, as a sitemap may
    session: Session = Session.JOINS
    conditions: Mapping[str, str] = field(default_factory=dict)  # headers for plain HTTP, such as If-None-Match


@dataclass(frozen=True)
class Fetched:
    """Where and when a page came from the network."""

    url: str
    at: str | None
    status: int
    size: int | None = None  # bytes that this run transferred
    conditions: Mapping[str, str] = field(default_factory=dict)  # from its validators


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


@dataclass(frozen=True)
class SavedTree:
    content: bytes  # unzipped


Document = LivePage | SavedHtml | Archive
Source = str | bytes | Document


def check_base_url(base_url: str | None) -> None:
    if base_url is not None and not (re.fullmatch(r"(?i)https?://[^\s/?#]+([/?#].*)?", base_url) and host_of(base_url)):
        raise PagesightError(f"The base URL must be a whole address, like https://shop.example/jug, not {base_url!r}.")


def stem(page: Path) -> str:
    """
    >>> stem(Path("saved/jug.v2.html.gz"))
    'jug.v2'
    """
    suffix = next((suffix for suffix in SUFFIXES if page.name.lower().endswith(suffix)), "")
    return page.name[: len(page.name) - len(suffix)]
