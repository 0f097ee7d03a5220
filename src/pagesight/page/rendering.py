"""What both ways of making a tree are asked for, and what they give."""

from dataclasses import dataclass, replace
from enum import IntEnum

from pagesight.page import RenderTree
from pagesight.sources.documents import Fetched


class Picture(IntEnum):
    """Which screenshot to take."""

    NONE = 0
    AS_IT_IS = 1
    UNCOVERED = 2  # without cookie walls and their like


@dataclass(frozen=True)
class Handling:
    """What to do with a page in the browser, besides reading it."""

    picture: Picture = Picture.NONE
    grows: bool = False  # scroll its list, and press its button, until no more comes
    button: str | None = None  # its label
    watches_scripts: bool = False  # for whether they ask the shop for prices or stock


@dataclass(frozen=True)
class Growth:
    links: tuple[str, ...] = ()  # all that the page had on the way
    is_cut_short: bool = False


@dataclass(frozen=True)
class Rendered:
    tree: RenderTree
    screenshot: bytes | None = None
    transferred: int | None = None  # bytes, of a page that was fetched
    growth: Growth = Growth()
    seconds: float = 0  # that rendering it took
    asks_the_shop: bool = False


def as_fetched(tree: RenderTree, fetched: Fetched | None) -> RenderTree:
    return replace(tree, fetched_at=fetched.at, http_status=fetched.status) if fetched else tree
