"""A feed's entry as a record, and whether a page bears it out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pagesight.products.feeds.platform import Entry
from pagesight.products.identity import variant_key
from pagesight.products.stock_words import IN_STOCK, availability_of
from pagesight.record.keys import Field, PageType
from pagesight.record.result import Result
from pagesight.values import plain

# What may be asked for of a feed. Its lists have no GTINs, so most are null.
_OF_AN_OFFER = ("price", "regular_price", "currency", "availability", "stock_status", "sku", "gtin")
FIELDS = frozenset((*_OF_AN_OFFER, "name", "image", "images", "brand", "variants", "page_type", "warnings"))

_CONFIDENCE = 0.99  # an estimate, for a feed that a sample of its pages has borne out
_SURE = 0.8  # a page's stock, from which it can contradict a feed
_ONLY_ON_PAGES = ("gtin", "mpn")


def record_of(
    entry: Entry, blank: Result, currency: str | None, page: Result | None = None, *, has_variants: bool = True
) -> Result:
    """`blank` has what all of the feed's records share. `page` fills in what no feed has."""
    offer, status = entry.offer, _status(entry)
    values: dict[str, Any] = {
        "name": entry.name,
        "price": offer.price,
        "regular_price": offer.regular_price,
        "currency": offer.price and (currency or entry.currency),
        "availability": availability_of(status),
        "stock_status": status,
        "sku": offer.sku,
        "gtin": offer.gtin,
        "image": next(iter(entry.images), None),
        "images": list(entry.images),
        "brand": entry.brand,
    }
    fields = {
        name: Field(value=values[name], confidence=_CONFIDENCE, origin="feed") if values.get(name) else None
        for name in blank._schema
    }
    if price := fields.get("price"):
        fields["price"] = replace(price, variant=offer.name)
    if page:
        fields |= {name: page.fields[name] or fields[name] for name in _ONLY_ON_PAGES if name in fields}
    return replace(blank, source=entry.url, url=entry.url, fields=fields, variants=entry.variants * has_variants)


def with_gtins(entry: Entry, in_full: Entry) -> Entry:
    """Its prices stay the list's, which the pages have borne out."""
    gtins = {variant.url: variant.gtin for variant in (in_full.offer, *in_full.variants)}
    offer, *variants = (replace(variant, gtin=gtins.get(variant.url)) for variant in (entry.offer, *entry.variants))
    return replace(entry, offer=offer, variants=tuple(variants))


def disagreement(entry: Entry, page: Result) -> str | None:
    """In words. What the page does not tell is none."""
    if page.page_type != PageType.PRODUCT:
        return "shows no product"
    shown: Mapping[str, Any] = {name: field and field.value for name, field in page.fields.items()}
    shorter, longer = sorted((plain(shown.get("name") or entry.name), plain(entry.name)), key=len)
    if shorter not in longer:
        return f"has the name {shown['name']!r}, and not {entry.name!r}"
    if shown.get("price", entry.offer.price) not in {offer.price for offer in (entry.offer, *entry.variants)}:
        return f"has the price {shown['price']}, and not {entry.offer.price}"
    stock = page.fields.get("availability")
    if stock and stock.confidence >= _SURE and stock.value != availability_of(_status(entry)):
        return f"says {stock.value}"
    return _of_variants(entry, page)


def _of_variants(entry: Entry, page: Result) -> str | None:
    """A page may leave out the variants that are sold out."""
    listed = {variant_key(variant.name, entry.name): variant for variant in entry.variants}
    listed |= {variant_key(" / ".join(variant.options.values()), entry.name): variant for variant in entry.variants}
    for shown in page.variants if listed else ():
        if not (variant := listed.get(variant_key(shown.name, entry.name))):
            return f"has the further variant {shown.name!r}"
        is_read = shown.origin != "form"  # or else its offer is only taken to be the product's
        if is_read and (
            shown.price not in (None, variant.price) or shown.availability not in (None, variant.availability)
        ):
            return f"has another price or stock for {shown.name!r}"
    return None


def _status(entry: Entry) -> str | None:
    buyable = (variant.stock_status for variant in entry.variants if variant.availability == IN_STOCK)
    return entry.offer.stock_status if entry.offer.availability == IN_STOCK else next(buyable, entry.offer.stock_status)
