"""The fields of a product: those that a model points at, and those that follow from them."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from pagesight.products import identifiers
from pagesight.products.availability import OUT_OF_STOCK, availability
from pagesight.products.currency import currency_of
from pagesight.products.fact import Fact
from pagesight.record.result import Variant
from pagesight.tree import RenderTree
from pagesight.values.amounts import amount_in
from pagesight.values.reading import FieldType, Reading

POINTED_AT = {
    "name": FieldType.TEXT,
    "price": FieldType.MONEY,
    "regular_price": FieldType.MONEY,
    "image": FieldType.IMAGE,
    "add_to_cart": FieldType.ELEMENT,
    "cart": FieldType.ELEMENT,
}
DERIVED = ("currency", "availability", "sku", "gtin", "brand")
ORDER = ("name", "price", "regular_price", "currency", "image", "add_to_cart", "cart", *DERIVED[1:])
# These belong to the shop, and so are also on pages that show no product.
SHOP_FIELDS = ("cart",)


def is_product_model(fields: Mapping[str, FieldType]) -> bool:
    return all(fields.get(name) == POINTED_AT[name] for name in ("name", "price"))


def is_reduced(price: Reading | None, regular_price: Reading | None) -> bool:
    now, before = _money(price), _money(regular_price)
    return now is not None and before is not None and before > now


def derive(tree: RenderTree, readings: Mapping[str, Reading | None]) -> dict[str, Fact | None]:
    name, price = readings["name"], readings["price"]
    amount = amount_in(tree, price.span) if price else None
    return {
        "currency": currency_of(tree, amount) if amount else None,
        "availability": availability(tree, name, price, readings.get("add_to_cart")),
        "sku": identifiers.sku(tree, name, _money(price)),
        "gtin": identifiers.gtin(tree, name, _money(price)),
        "brand": identifiers.brand(tree, name),
    }


def of_selected_variant(facts: Mapping[str, Fact | None], variants: Iterable[Variant]) -> dict[str, Fact]:
    """Its own data overrules what is said of the product as a whole, but not what the page spells out."""
    found = {}
    for variant in (own for own in variants if own.selected):
        for name, value in (("sku", variant.sku), ("availability", variant.availability)):
            said = facts[name]
            is_shown = said and said.origin == "page" and (name == "sku" or said.value == OUT_OF_STOCK)
            if value and not is_shown and not (said and said.value == value):
                found[name] = Fact(value, 0.85, "markup" if said and said.origin == "markup" else "script")
    return found


def _money(reading: Reading | None) -> Decimal | None:
    return reading.value if reading and isinstance(reading.value, Decimal) else None
