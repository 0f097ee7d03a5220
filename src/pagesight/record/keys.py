"""The record's keys, each declared once with its type and meaning. Its JSON, rows and schemas all follow from these."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import Enum, StrEnum
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

from pagesight.common.errors import ErrorCode

VERSION = 1
MIN_PROBABILITY = 0.5  # below it, a page is not of the kind that its model reads
MARKUP_DISAGREES, APOLOGY = "markup_disagrees", "apology"  # warnings' codes, like the next
VARIANTS_INCOMPLETE, VARIANTS_FAILED = "variants_incomplete", "variants_failed"

Origin = Literal["page", "markup", "script", "form", "address", "feed"]
ReadWith = Literal["browser", "html", "card", "feed"]
Value = str | Decimal | int | list[Any]

_PLACE = ("text", "xpath", "selector", "box")


class PageType(StrEnum):
    PRODUCT = "product"
    LISTING = "listing"
    NOT_FOUND = "not_found"
    OTHER = "other"


@dataclass(frozen=True, kw_only=True)
class Field:
    """One value. Where it was read from an element, `xpath`, `selector` and `box` say which."""

    value: Annotated[Value | None, "Money is a decimal string, and a button's value is its label."]
    text: Annotated[str | None, "The characters on the page."] = None
    confidence: Annotated[float, "The chance that the value is right."]
    origin: Annotated[Origin, "Where on the page it was read."]
    xpath: Annotated[str | None, "Absolute."] = None
    selector: Annotated[str | None, "Matches this element alone, in Playwright's `locator`."] = None
    box: Annotated[tuple[int, int, int, int] | None, "x, y, width and height from the top left of the page."] = None
    range: Annotated[tuple[Decimal, Decimal | None] | None, "Low and high, where an amount is the low end of one."] = (
        None
    )
    variant: Annotated[str | None, "The variant that a price is for."] = None
    enabled: Annotated[bool | None, "Whether a control is switched on."] = None
    covered: Annotated[bool | None, "Whether something such as a cookie wall would take a click on a control."] = None
    best: Annotated[Decimal | None, "The top of a rating's scale."] = None
    corrected: Annotated[bool | None, "True where one of the user's corrections chose it."] = None

    def to_dict(self) -> dict[str, Any]:
        """Without the keys that do not apply to it."""
        given = {key: entry for key, entry in vars(self).items() if entry is not None or (self.xpath and key in _PLACE)}
        return as_json({"value": None} | given)  # a next page that is only a button has no value


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One size, colour or other form of the product."""

    name: Annotated[str | None, "As the shop lists it."] = None
    sku: Annotated[str | None, "The shop's code for it."] = None
    price: Annotated[Decimal | None, "What it costs now."] = None
    availability: Annotated[str | None, "InStock or OutOfStock."] = None
    selected: Annotated[bool, "Whether the page has it selected."] = False
    gtin: Annotated[str | None, "Its barcode."] = None
    regular_price: Annotated[Decimal | None, "Its price before a reduction."] = None
    image: Annotated[str | None, "Its picture's address."] = None
    options: Annotated[Mapping[str, str], "Such as its size and colour, by name."] = field(
        default_factory=dict, hash=False
    )
    url: Annotated[str | None, "An address that shows it."] = None
    stock_status: Annotated[str | None, "As the product's."] = None
    steps: Annotated[tuple[Mapping[str, str], ...], "Each `action`, `selector` and `value` that choose it."] = field(
        default=(), hash=False
    )
    origin: Annotated[Origin | None, "Where it was read. `page` is what the page showed once it was chosen."] = None

    def to_dict(self) -> dict[str, Any]:
        return as_json(vars(self))


@dataclass(frozen=True)
class Item:
    """One product in a listing."""

    probability: Annotated[float, "That it belongs to the page's main list."]
    fields: Annotated[Mapping[str, Field | None], "Its url, name, prices, currency, image and availability."]


@dataclass(frozen=True)
class Failure:
    """Why a page could not be read."""

    code: Annotated[ErrorCode, "For programs."]
    message: Annotated[str, "For people."]


@dataclass(frozen=True)
class PageWarning:
    """A reason to doubt a value."""

    code: Annotated[str, "Such as `markup_disagrees`, `correction_does_not_fit` or `variants_incomplete`."]
    field: Annotated[str, "The field that it is about."]
    message: Annotated[str, "For people."]


@dataclass(frozen=True, kw_only=True)
class Record:
    """What was found on one page."""

    version: Annotated[int, "Of this format."] = field(default=VERSION, init=False, repr=False)
    source: Annotated[str, "The input as given."]
    url: Annotated[str | None, "The final address."] = None
    status: Annotated[Literal["ok", "error"], "Whether the page could be read."] = field(init=False)
    error: Annotated[Failure | None, "Why it could not."] = None
    fetched_at: Annotated[str | None, "For a page that was fetched: the time in UTC."] = None
    http_status: Annotated[int | None, "For a page that was fetched."] = None
    model: Annotated[str, "Its name and revision."]
    page_type: Annotated[PageType | None, "Null for a model that does not tell."] = None
    probability: Annotated[float | None, "That the page shows one product."] = None
    fields: Annotated[Mapping[str, Field | None], "Null for one that is not on the page."] = field(default_factory=dict)
    variants: Annotated[tuple[Variant, ...], "Of the product."] = ()
    warnings: Annotated[tuple[PageWarning, ...], "Reasons to doubt a value."] = ()
    transferred: Annotated[int | None, "Bytes, for a page that was fetched."] = None
    input: Annotated[Mapping[str, str], "The other columns of the page's row in a list."] = field(default_factory=dict)
    items: Annotated[tuple[Item, ...], "Of a listing."] = ()
    next_page: Annotated[Field | None, "Of a listing. Its value is null for a button without an address."] = None
    read_with: Annotated[ReadWith | None, "Whether it was rendered, parsed, or taken from a listing or a feed."] = None
    layout: Annotated[str | None, "The name of the shop's learnt layout that read the page."] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "status", "error" if self.error else "ok")


class Key(NamedTuple):
    name: str
    type: Any
    meaning: str


@cache
def keys_of(declaration: type) -> tuple[Key, ...]:
    hints = get_type_hints(declaration, include_extras=True)
    return tuple(Key(name, hint.__origin__, hint.__metadata__[0]) for name, hint in hints.items())


def as_json(entry: Any) -> Any:
    """Money becomes a decimal string, so that it stays exact."""
    if entry is None or type(entry) in (str, int, float):
        return entry
    if isinstance(entry, Field):
        return entry.to_dict()
    if dataclasses.is_dataclass(entry):
        return as_json(vars(entry))
    if isinstance(entry, Mapping):
        return {key: as_json(value) for key, value in entry.items()}
    if isinstance(entry, tuple | list):
        return list(map(as_json, entry))
    if isinstance(entry, Enum):
        return entry.value
    if isinstance(entry, datetime):
        return entry.isoformat()
    return f"{entry:f}" if isinstance(entry, Decimal) else entry
