"""What a page's markup says about its main product. It is evidence, and may be stale or wrong."""

import html
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from pagesight.tree import RenderTree
from pagesight.tree.markup import Item, Markup, as_list, types
from pagesight.tree.tree import per_tree
from pagesight.values.numbers import parse_machine_number

_PRODUCT_TYPES = {"product", "productgroup", "productmodel", "individualproduct", "book", "vehicle", "car"}
_OTHER_PRODUCTS = {"itemlistelement", "item", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "hasvariant"}
_KEYS = {  # for each fact, its properties and its meta tags
    "name": ("name", "og:title twitter:title"),
    "price": ("price lowprice", "product:sale_price:amount product:price:amount og:price:amount price"),
    "currency": ("pricecurrency currency", "product:price:currency og:price:currency pricecurrency"),
    "availability": ("availability", "product:availability og:availability availability"),
    "image": ("image", "og:image og:image:secure_url twitter:image"),
    "sku": ("sku", "product:retailer_item_id product:sku sku"),
    "gtin": ("gtin gtin13 gtin12 gtin14 gtin8 ean isbn", "product:ean product:upc product:gtin og:upc og:ean gtin13"),
    "url": ("url", ""),
    "brand": ("brand manufacturer", "product:brand og:brand brand"),
}

Facts = dict[str, list[str]]


@dataclass(frozen=True)
class Declared:
    product: Facts = field(default_factory=dict)
    offers: list[Facts] = field(default_factory=list)  # one for each offer or variant
    meta: Facts = field(default_factory=dict)
    product_count: int = 0  # with different names, on the whole page

    def values(self, fact: str, price: Decimal | None = None) -> list[str]:
        """All that is said of a fact. Given a price, other offers count only if none has that price."""
        priced = [offer for offer in self.offers if price in map(parse_machine_number, offer["price"])]
        return [value for facts in (self.product, *(priced or self.offers), self.meta) for value in facts.get(fact, [])]

    @property
    def prices(self) -> list[Decimal]:
        return [price for price in map(parse_machine_number, self.values("price")) if price is not None]


@per_tree
def declared(tree: RenderTree) -> Declared:
    markup = Markup.of(tree)
    meta = {fact: [markup.meta[key] for key in keys.split() if key in markup.meta] for fact, (_, keys) in _KEYS.items()}
    everything = [(key, item) for key, item in markup.walk() if types(item) & _PRODUCT_TYPES]
    products = [item for key, item in everything if key not in _OTHER_PRODUCTS]
    count = len({_name(item) for key, item in everything if key != "hasvariant"})
    if not products:
        offers = [_facts(item) for item in markup.items if "offer" in types(item)]
        return Declared(offers=offers[:1], meta=meta, product_count=count)

    # Recommendations carry markup too. The page's own product is the one in its title, and may be described twice.
    title = _words(" ".join([tree.title, *meta["name"], *map(tree.raw_text, tree.find("h1")[:3])]))
    main = max(products, key=lambda item: len(_words(_name(item)) & title) / (len(_words(_name(item))) + 1))
    same = [main, *(item for item in products if item is not main and _name(item) in (_name(main), ""))]
    product = {fact: [value for item in same for value in _facts(item)[fact]] for fact in _KEYS}
    return Declared(product, [offer for item in same for offer in _offers(item)], meta, count)


def _offers(item: Item) -> list[Facts]:
    """Each inherits what it does not say from the variant or aggregate that holds it."""
    found = []
    for inner in (
        *as_list(item.get("offers")),
        *as_list(item.get("hasvariant")),
        *as_list(item.get("pricespecification")),
    ):
        if isinstance(inner, dict):
            own, nested = _facts(inner), _offers(inner)
            found += [own] if own["price"] or not nested else []
            found += ({fact: values or own[fact] for fact, values in offer.items()} for offer in nested)
    return found


def _facts(item: Item) -> Facts:
    return {
        fact: [text for key in keys.split() for value in as_list(item.get(key)) if (text := _text(value, fact))]
        for fact, (keys, _) in _KEYS.items()
    }


def _text(value: Any, fact: str) -> str:
    if isinstance(value, dict):
        keys = ("url", "contenturl") if fact == "image" else ("name", "@value")
        value = next((entry for key in keys for entry in as_list(value.get(key))), "")
    return " ".join(html.unescape(value).split()) if isinstance(value, str) else ""


def _name(item: Item) -> str:
    return next((_text(name, "name").casefold() for name in as_list(item.get("name"))), "")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
