"""What both ways of making a tree are asked for, and what they give."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol

from pagesight.page import RenderTree
from pagesight.sources.documents import Fetched

_LIST_TIME = 10


class Picture(IntEnum):
    """Which screenshot to take."""

    NONE = 0
    AS_IT_IS = 1
    UNCOVERED = 2  # without cookie walls and their like


class Intent(Enum):
    """What a press is meant to do."""

    LOOK = auto()  # open a menu or a card
    PAGE = auto()  # show more of a list
    CHOOSE = auto()  # select an option


Forbids = Callable[[Intent, str, str, str, str], bool]  # from the page's address, a request's method, address and body


class Hand(Protocol):
    """What chooses options in a tab."""

    has_asked: bool  # a step has sent a request to the page's host
    has_failed: bool  # and the host has not answered one

    @property
    def has_time(self) -> bool: ...

    async def snapshot(self) -> RenderTree: ...

    async def take(self, step: Mapping[str, str]) -> bool:
        """Gives whether it could."""


class Choosing(NamedTuple):
    run: Callable[[Hand], Awaitable[None]]
    forbids: Forbids


class UnlinkedCard(NamedTuple):
    selector: str
    text: str  # as in the source, without white space
    parts: tuple[str, ...]  # selectors of what may be pressed to open it


@dataclass(frozen=True)
class Exploring:
    """What may be pressed on a page. The browser knows nothing of shops, so a crawl decides that."""

    pagers: Callable[[RenderTree, list[str]], list[str]]  # selectors, the likeliest first, after these texts worked
    unlinked_cards: Callable[[RenderTree], list[UnlinkedCard]]
    forbids: Forbids
    risky_words: str  # a pattern for the menus' controls that are left alone
    opens_menus: bool = False  # in place of walking a list


@dataclass(frozen=True)
class Handling:
    """What to do with a page in the browser, besides reading it."""

    picture: Picture = Picture.NONE
    exploring: Exploring | None = None
    choosing: Choosing | None = None
    watches_scripts: bool = False  # for whether they ask the shop for prices or stock

    def time_limit(self, usual: float) -> float:
        """A long list stands for many pages."""
        return usual * (_LIST_TIME if self.exploring and not self.exploring.opens_menus else 1)


@dataclass(frozen=True)
class Finds:
    """What exploring a page has shown, besides its last state."""

    links: tuple[str, ...] = ()  # all that it had on the way
    earlier: tuple[RenderTree, ...] = ()  # its states with rows that have since gone
    is_cut_short: bool = False
    was_stopped: bool = False  # the last press sent a request that was not let through
    has_failed: bool = False  # the shop did not answer the last request for more


@dataclass(frozen=True)
class Rendered:
    tree: RenderTree
    screenshot: bytes | None = None
    transferred: int | None = None  # bytes, of a page that was fetched
    finds: Finds = Finds()
    seconds: float = 0  # that rendering it took
    asks_the_shop: bool = False


def as_fetched(tree: RenderTree, fetched: Fetched | None) -> RenderTree:
    return replace(tree, fetched_at=fetched.at, http_status=fetched.status) if fetched else tree
