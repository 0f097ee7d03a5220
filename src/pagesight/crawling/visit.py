"""A page's record, with all else that a crawl or the choice of a browser needs of the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import NamedTuple

from pagesight.layouts.lesson import Lesson, Options
from pagesight.products.feeds.platform import Claims, Entry, Feed
from pagesight.products.picker import Picker
from pagesight.record.result import Result


class Kind(IntEnum):
    """Why an address is worth a visit. A crawl takes them in this order."""

    FEED = -1  # a page of the platform's feed. It is never stored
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
        return self not in (Kind.FEED, Kind.ROBOTS, Kind.SITEMAP)


class Lead(NamedTuple):
    url: str
    kind: Kind
    is_in_menu: bool = False
    label: str = ""  # its letters
    is_a_switch: bool = False  # it seems to choose a language, a currency or a branch
    has_a_price: bool = False  # on its card, unless that is on a product's page


class Bearings(NamedTuple):
    content: bytes = b""  # the same for two addresses of one page
    language: str = ""
    translations: Mapping[str, str] = {}  # its addresses, by language
    riders: Mapping[str, str] = {}  # the parts that nearly all of its links have


class Hindrance(StrEnum):
    """Why a list was not followed to its end."""

    NO_BROWSER = "its further pages need a browser"
    DOUBT = "its pager was left alone, since it may do more than turn the page"
    FAILURE = "a request for more failed"
    EMPTY_PAGE = "one of its pages was empty"


class Extent(NamedTuple):
    """What a listing says of its whole list. A number that it does not state is 0."""

    name: str
    size: int  # the items on one page
    total: int = 0
    last_page: int = 0
    shows_the_last: bool = False
    pages: int = 1  # that were read at this address
    leads_on: bool = False  # it has a next page, or a control for more
    hindrance: Hindrance | None = None
    cards: tuple[str, ...] = ()  # their addresses, where the model has seen no listing
    before: int = 0  # items on earlier pages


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
    likeness: bytes | None = None  # what its product has in every language and branch
    bearings: Bearings = Bearings()  # noqa: RUF009 (it is immutable)
    extent: Extent | None = None
    picker: Picker | None = None  # of a product whose variants are wanted
    variant_pages: tuple[str, ...] = ()  # the addresses that were read for them
    feed: Feed | None = None  # that its platform publishes
    entries: tuple[Entry, ...] = ()  # of a feed's page, like the next
    claims: Claims = Claims()  # noqa: RUF009 (it is immutable)
    conditions: Mapping[str, str] = field(default_factory=dict)  # the headers that would ask whether it has changed
    layout: str = ""  # that it is of, whoever has read it
    has_scripts: bool = False
    is_short: bool = False  # it has hardly any text outside its menus
    has_a_heading: bool = False
    found: Found = Found()  # noqa: RUF009 (it is immutable)
    doubt: str | None = None  # what a script may yet fill in
    is_cut_short: bool = False  # a list that grows was still growing at the limit
    lessons: tuple[Lesson, ...] = ()  # for the shop's layouts. The last is from the reading that gave the result
    asks_the_shop: bool = False  # in a browser, its scripts asked for prices or stock
    refresh: str | None = None  # the address that it moves on to
    missing_sheets: tuple[str, ...] = ()  # it has not been read, since it needs these style sheets

    def teaching(self, options: Options, *, reveals: bool) -> "Visit":
        """With what choosing has shown in its last lesson."""
        taught = [replace(lesson, options=(options, reveals)) for lesson in self.lessons[-1:]]
        return replace(self, lessons=(*self.lessons[:-1], *taught))

    def without_linked_variants(self) -> "Visit":
        """For links that have turned out to lead to other products."""
        visit = replace(self, result=replace(self.result, variants=()), variant_pages=())
        return visit.teaching(Options.LINKS, reveals=False)

    @property
    def is_only_a_notice(self) -> bool:
        """In whatever language. A page that says nothing at all is as good as a dead link."""
        return self.is_short and self.has_a_heading and not self.extent
