"""What every platform's module gives."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from pagesight.common.addresses import is_url
from pagesight.page import RenderTree
from pagesight.record.keys import Variant
from pagesight.record.parsing import variant_from

MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)

_LONGEST_TEXT = 500


class Feed(NamedTuple):
    platform: str
    root: str  # the address that its lists' addresses start with


class Claims(NamedTuple):
    """What a shop states of its whole catalogue."""

    products: int = 0
    currency: str | None = None


@dataclass(frozen=True)
class Entry:
    """A product, or with a `parent`, a variant that is listed apart."""

    id: str
    url: str
    name: str
    offer: Variant  # what its page shows first
    variants: tuple[Variant, ...] = ()
    variant_ids: tuple[str, ...] = ()  # where those are listed apart
    parent: str | None = None
    currency: str | None = None
    brand: str | None = None
    images: tuple[str, ...] = ()

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Entry":
        lists = {key: tuple(stored[key]) for key in ("variant_ids", "images")}
        variants = tuple(map(variant_from, stored["variants"]))
        return Entry(**{**stored, **lists, "offer": variant_from(stored["offer"]), "variants": variants})


class Platform(Protocol):
    name: str
    page_size: int
    lists_hidden_products: bool  # which only the sitemap then tells from the others

    def root_in(self, tree: RenderTree) -> str | None:
        """None unless the page is of this platform."""

    def lists(self, root: str, section: str | None) -> list[str]:
        """The address of each, which lacks only a page's number at its end. A section may have none."""

    def entries(self, root: str, data: Any) -> list[Entry]:
        """Of one page, or of one product's address. Raises any of `MALFORMED`, like the next two."""

    def completed(self, product: Entry, parts: Sequence[Entry]) -> Entry:
        """With the variants that were listed apart."""

    def claims(self, data: Any) -> Claims:
        """From the answer at `claims_address`."""

    def claims_address(self, root: str) -> str | None:
        """None if the platform has none, like the next."""

    def product_address(self, product: Entry) -> str | None:
        """Where one product's entry is given with its GTINs."""


def text_of(value: object, *, has_entities: bool = False) -> str | None:
    if not isinstance(value, str | int | None):
        raise TypeError(f"a text is a {type(value).__name__}")
    text = str(value or "")[:_LONGEST_TEXT].encode(errors="replace").decode()
    return " ".join((html.unescape(text) if has_entities else text).split()) or None


def address_of(value: object) -> str:
    if not (isinstance(value, str) and is_url(value)):
        raise ValueError(f"{value!r} is no address")
    return value.encode(errors="replace").decode()


def amount_of(value: object, decimals: int = 0) -> Decimal | None:
    """Zero is no price."""
    amount = Decimal(str(value or 0)).scaleb(-decimals)
    if not (amount.is_finite() and 0 <= amount < 10**15):
        raise ValueError(f"{value!r} is no price")
    return amount or None


def above(regular_price: Decimal | None, price: Decimal | None) -> Decimal | None:
    return regular_price if price and regular_price and regular_price > price else None
