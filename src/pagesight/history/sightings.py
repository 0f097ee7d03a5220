"""What one record says about a product, in the history's terms."""

import json
import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from urllib.parse import parse_qsl

from pagesight.common.addresses import is_url
from pagesight.products.identity import digest
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.record.keys import MIN_PROBABILITY, VARIANTS_INCOMPLETE, PageType
from pagesight.record.result import Result
from pagesight.values.acts import acts
from pagesight.values.addresses import page_key, path_of, route_of, site_name

DESCRIPTION = ("name", "sku", "gtin", "brand", "mpn", "image")
NEEDED = ("name", "price", "currency", "availability", "sku", "gtin", "image", "variants")  # fields, for any history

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
    corrected: tuple[str, ...] = ()  # likewise
    url: str | None = None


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
    limit: str | None = None  # from its row in a list: the price below which to alert
    found_from: str | None = None  # the start of the crawl that found it
    has_variants: bool = False
    variants_from: str | None = None  # their origin, if the reading has shown all that there are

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
        stored = json.loads(text)
        offers = tuple(
            Offer(**offer | {key: tuple(offer[key]) for key in ("doubts", "corrected")}) for offer in stored["offers"]
        )
        return Sighting(**stored | {"offers": offers, "outcome": Outcome(stored["outcome"])})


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
        return seen
    return replace(
        seen,
        description={name: values[name][:500] for name in DESCRIPTION if name in values},
        currency=values.get("currency"),
        offers=_offers(result, values),
        has_variants=bool(result.variants),
        variants_from=_variants_from(result),
        limit=result.input.get("alert_below") or None,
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
    return Outcome.GONE if is_led_away or result.page_type == PageType.NOT_FOUND else Outcome.OTHER


def _variants_from(result: Result) -> str | None:
    is_cut_off = any(warning.code == VARIANTS_INCOMPLETE for warning in result.warnings)
    is_unchecked = any(variant.origin == "form" and not variant.availability for variant in result.variants)
    return None if is_cut_off or is_unchecked or not result.variants else result.variants[0].origin


def _offers(result: Result, values: dict[str, str]) -> tuple[Offer, ...]:
    """One for each variant. What the page displays belongs to the selected one, and never to the product as a whole."""
    price, disputed = result.fields.get("price"), {warning.field for warning in result.warnings}
    sure = {name for name, found in result.fields.items() if found and found.confidence >= _SURE} - disputed
    doubts = tuple(name for name in ("price", "availability") if name not in sure)
    corrected = tuple(
        name for name in ("price", "availability") if (found := result.fields.get(name)) and found.corrected
    )
    selected = next((variant.name or variant.sku for variant in result.variants if variant.selected), None)
    offers = {
        name: Offer(
            name, variant.sku, f"{variant.price:f}" if variant.price else None, variant.availability, url=variant.url
        )
        for variant in result.variants
        if (name := variant.name or variant.sku)
    }
    name, shown, state = selected or (price.variant if price else None), values.get("price"), values.get("availability")
    if name:
        listed = offers.get(name) or Offer(name, None, None, None)
        # The product is in stock if any variant is, so only its being sold out says anything of this one.
        state = state if "availability" in corrected or state == OUT_OF_STOCK else listed.availability or state
        offers[name] = replace(
            listed, price=shown or listed.price, availability=state, doubts=doubts, corrected=corrected
        )
    else:
        is_a_variants = price and any(variant.price == price.value for variant in result.variants)
        has_states = any(offer.availability for offer in offers.values())
        shown, state = None if is_a_variants else shown, None if has_states else state
        offers[""] = Offer(None, values.get("sku"), shown, state, doubts, corrected)
    return tuple(
        offer
        for offer in offers.values()
        if offer.price or offer.availability or (offer.variant and _variants_from(result))
    )
