"""What one record says about a product, in the history's terms."""

import json
import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl

from pagesight.common.addresses import is_url
from pagesight.products.identity import digest
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.record.keys import APOLOGY, MIN_PROBABILITY, VARIANTS_FAILED, VARIANTS_INCOMPLETE, PageType, Variant
from pagesight.record.result import Result
from pagesight.values.acts import acts
from pagesight.values.addresses import page_key, path_of, route_of, site_name

DESCRIPTION = ("name", "sku", "gtin", "brand", "mpn", "image")
# The fields that any history needs.
NEEDED = ("name", "price", "currency", "availability", "stock_status", "sku", "gtin", "image", "variants")
UNKNOWN_CORRECTIONS = "?"  # a page was read with some, and nothing tells which
ALONE = "alone"  # in place of the variants' origin, where a product offers a single choice

_SURE = 0.8
_SELECTS = re.compile(r"ref_?|variant|variation_id|attribute_\w+")
# A redirect to one of these keeps a visitor out, and says nothing of the product.
_GATE = re.compile(
    r"password|maintenance|captcha|challenge|queue|waiting|blocked|denied|consent|cookie|verif|geo|countr|region|locale"
    r"|auth|closed|offline|error(?!.?404)|unavailable",
    re.IGNORECASE,
)


class Outcome(StrEnum):
    PRODUCT = "product"
    GONE = "gone"
    UNREAD = "unread"  # a block, a timeout or any other failure
    OTHER = "other"  # a page that shows no product, and does not say that it has gone


@dataclass(frozen=True)
class Offer:
    variant: str | None
    sku: str | None
    price: str | None
    availability: str | None
    doubts: tuple[str, ...] = ()  # of "price" and "availability"
    url: str | None = None
    gtin: str | None = None
    stock_status: str | None = None


@dataclass(frozen=True)
class Sighting:
    source: str  # what to read for a second look
    url: str  # where that led
    at: str
    outcome: Outcome
    read_from: str | None = None  # browser, html, card or feed
    description: dict[str, str] = field(default_factory=dict)
    currency: str | None = None
    offers: tuple[Offer, ...] = ()
    found_from: str | None = None  # the start of the crawl that found it
    has_variants: bool = False
    variants_from: str | None = None  # their origin, if the reading has shown all that there are
    corrections: str = ""  # the key of those that its shop had
    misread: tuple[tuple[str, str | None], ...] = ()  # kinds of change and their variants that the shop has not caused
    is_sold_out_beside_a_button: bool = False
    failure: str | None = None  # its error's code, or that of the warning that its variants failed
    apologises: bool = False  # for something that is not there
    is_dropped: bool = False  # it has gone without a word: its shop no longer lists it, and its page shows no product

    @property
    def shop(self) -> str:
        return site_name(self.url)

    @property
    def addresses(self) -> tuple[str, str]:
        """The one that was asked for, and the one that answered."""
        return address_key(self.source if is_url(self.source) else self.url), address_key(self.url)

    @property
    def digest(self) -> bytes:
        """Of all but its time."""
        return digest([value for name, value in vars(self).items() if name != "at"])

    def to_json(self) -> str:
        return json.dumps(vars(self), default=vars)

    @staticmethod
    def from_json(text: str) -> "Sighting":
        """A run of version 1 that is resumed has further keys."""
        stored = json.loads(text)
        offers = (Offer(**_only_of(Offer, offer | {"doubts": tuple(offer["doubts"])})) for offer in stored["offers"])
        stored |= {"offers": tuple(offers), "misread": tuple(map(tuple, stored.get("misread", ())))}
        return Sighting(**_only_of(Sighting, stored | {"outcome": Outcome(stored["outcome"])}))


def _only_of(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in stored.items() if key in kind.__annotations__}


def address_key(url: str) -> str:
    """With all that may select a product or a variant. A watch list may name each by an address of its own."""
    if not site_name(url):
        return url
    selection = sorted(
        pair for pair in parse_qsl(url.partition("?")[2].partition("#")[0]) if _SELECTS.fullmatch(pair[0])
    )
    return " ".join([page_key(url), *map("=".join, selection), *filter(None, [route_of(url)])])


def sighting_of(result: Result, now: str) -> Sighting:
    values = {name: str(found.value) for name, found in result.fields.items() if found}
    url = result.url or values.get("canonical_url") or result.source
    is_card = result.read_with == "card"
    seen = Sighting(
        url if is_card else result.source, url, result.fetched_at or now, _outcome(result), result.read_with
    )
    if seen.outcome != Outcome.PRODUCT:
        return replace(seen, failure=result.error.code if result.error else None)
    return replace(
        seen,
        description={name: values[name][:500] for name in DESCRIPTION if name in values},
        currency=values.get("currency"),
        offers=_offers(result, values),
        has_variants=bool(result.variants or _variants_from(result)),
        failure=VARIANTS_FAILED if result.has_warning(VARIANTS_FAILED) else None,
        apologises=result.has_warning(APOLOGY),
        is_sold_out_beside_a_button=result._is_sold_out_beside_a_button,
        variants_from=_variants_from(result),
        corrections=UNKNOWN_CORRECTIONS * any(found.corrected for found in result.fields.values() if found),
    )


def _outcome(result: Result) -> Outcome:
    if result.error:
        return (
            Outcome.GONE if result.http_status in (404, 410) and result.error.code == "http_error" else Outcome.UNREAD
        )
    asked, reached = result.source, result.url or result.source
    is_redirected = bool(site_name(asked) and site_name(reached)) and path_of(asked) != path_of(reached)
    is_at_a_gate = is_redirected and (acts(reached) or _GATE.search(path_of(reached)))
    if is_at_a_gate and not (result.fields.get("price") or result.fields.get("add_to_cart")):
        return Outcome.UNREAD  # however much it looks like a product's page
    if result.probability is None or result.probability >= MIN_PROBABILITY or result.read_with == "card":
        return Outcome.PRODUCT
    if is_at_a_gate or (is_redirected and site_name(asked) != site_name(reached)):
        return Outcome.UNREAD
    # A shop may move a product to an address under the same name, and that page may be misread.
    is_led_away = is_redirected and path_of(asked).rpartition("/")[2] != path_of(reached).rpartition("/")[2]
    return (
        Outcome.GONE
        if is_led_away or result.has_warning(APOLOGY) or result.page_type == PageType.NOT_FOUND
        else Outcome.OTHER
    )


def _variants_from(result: Result) -> str | None:
    is_unchecked = any(variant.origin == "form" and not variant.availability for variant in result.variants)
    if result.has_warning(VARIANTS_INCOMPLETE) or is_unchecked:
        return None
    price = result.fields.get("price")
    return result.variants[0].origin if result.variants else ALONE if price and price.variant else None


def _offers(result: Result, values: dict[str, str]) -> tuple[Offer, ...]:
    """One for each variant. What the page displays belongs to the selected one, and never to the product as a whole."""
    price, disputed = result.fields.get("price"), {warning.field for warning in result.warnings}
    sure = {name for name, found in result.fields.items() if found and found.confidence >= _SURE} - disputed
    doubts = tuple(name for name in ("price", "availability") if name not in sure)
    selected = next((variant.name or variant.sku for variant in result.variants if variant.selected), None)
    offers = {name: _offer_of(name, variant) for variant in result.variants if (name := variant.name or variant.sku)}
    name, shown, state = selected or (price.variant if price else None), values.get("price"), values.get("availability")
    status = values.get("stock_status")
    if name:
        listed = offers.get(name) or Offer(name, None, None, None)
        # The product is in stock if any variant is, so only its being sold out says anything of this one.
        stock = result.fields.get("availability")
        if listed.availability and state != OUT_OF_STOCK and not (stock and stock.corrected):
            state, status = listed.availability, listed.stock_status
        offers[name] = replace(
            listed, price=shown or listed.price, availability=state, doubts=doubts, stock_status=status
        )
    else:
        is_a_variants = price and any(variant.price == price.value for variant in result.variants)
        has_states = any(offer.availability for offer in offers.values())
        shown, state = None if is_a_variants else shown, None if has_states else state
        offers[""] = Offer(None, values.get("sku"), shown, state, doubts, stock_status=state and status)
    return tuple(
        offer
        for offer in offers.values()
        if offer.price or offer.availability or (offer.variant and _variants_from(result))
    )


def _offer_of(name: str, variant: Variant) -> Offer:
    price = f"{variant.price:f}" if variant.price else None
    return Offer(name, variant.sku, price, variant.availability, (), variant.url, variant.gtin, variant.stock_status)
