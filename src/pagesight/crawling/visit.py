"""A page's record, with all else that a crawl or the choice of a browser needs of the page."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from pagesight.layouts.lesson import Lesson
from pagesight.record.result import Result


class Kind(IntEnum):
    """Why an address is worth a visit. A crawl takes them in this order."""

    START = 0
    ROBOTS = 1
    SITEMAP = 2
    IN_SITEMAP = 3
    ITEM = 4
    NEXT_PAGE = 5
    CATEGORY = 6
    CARD = 7  # a picture with a link, outside a listing's main list
    OTHER = 8
    NARROWER = 9  # the same listing with further parameters, which is mostly a filter

    @property
    def is_page(self) -> bool:
        return self not in (Kind.ROBOTS, Kind.SITEMAP)


class Lead(NamedTuple):
    url: str
    kind: Kind
    is_in_menu: bool = False


class Found(NamedTuple):
    """How much one way of reading found on a page."""

    has_price: bool = False
    items: int = 0
    priced_items: int = 0
    links: int = 0


@dataclass(frozen=True)
class Visit:
    result: Result
    leads: tuple[Lead, ...] = ()
    identities: tuple[bytes, ...] = ()  # two pages that share one show the same product
    found: Found = Found()  # noqa: RUF009 (it is immutable)
    doubt: str | None = None  # what a script may yet fill in
    is_cut_short: bool = False  # a list that grows was still growing at the limit
    lessons: tuple[Lesson, ...] = ()  # for the shop's layouts. The last is from the reading that gave the result
    asks_the_shop: bool = False  # in a browser, its scripts asked for prices or stock
    refresh: str | None = None  # the address that it moves on to
    missing_sheets: tuple[str, ...] = ()  # it has not been read, since it needs these style sheets
