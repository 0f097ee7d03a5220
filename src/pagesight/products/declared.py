"""What a page's markup says about its main product. It is evidence, and may be stale or wrong."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any

from pagesight.page import RenderTree
from pagesight.page.flow import readable
from pagesight.page.markup import Item, Markup, local_name, types
from pagesight.page.tree import per_tree
from pagesight.values.numbers import parse_machine_number

OPTIONS = ("size", "color", "material", "pattern")  # that variants differ by

_PRODUCT_TYPES = set(
    "product productgroup productmodel productcollection individualproduct someproducts dietarysupplement drug book"
    " vehicle car busorcoach motorcycle motorizedbicycle".split()
)
_PIECES = {
    "",
    "c62",
    "h87",
    "ea",
    "nar",
    "pce",
    "each",
    "piece",
    "pc",
    "pcs",
    "unit",
    "item",
    "stück",
    "stk",
}  # as units
_OTHER_PRODUCTS = {"itemlistelement", "item", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "hasvariant"}
_KEYS = {  # for each fact, its properties and its meta tags
    "name": ("name", "og:title twitter:title"),
    "price": ("price lowprice", "product:sale_price:amount product:price:amount og:price:amount price"),
    "high_price": ("highprice", ""),
    "regular_price": ("", "product:original_price:amount og:price:standard_amount"),
    "restricted_price": ("", ""),  # for members, by the month or by the kilo
    "currency": ("pricecurrency currency", "product:price:currency og:price:currency pricecurrency"),
    "availability": ("availability", "product:availability og:availability availability"),
    "image": ("image", "og:image og:image:secure_url twitter:image"),
    "sku": ("sku", "product:retailer_item_id product:sku sku"),
    "product_id": ("productid productgroupid", "productid"),
    "gtin": ("gtin gtin13 gtin12 gtin14 gtin8 ean isbn", "product:ean product:upc product:gtin og:upc og:ean gtin13"),
    "mpn": ("mpn", "product:mfr_part_no mpn"),
    "model": ("model", ""),
    "url": ("url", ""),
    "brand": ("brand manufacturer", "product:brand og:brand brand"),
    "description": ("description", "og:description description"),
    **{option: (option, "") for option in OPTIONS},
}
_FORMER_PRICES = {"listprice", "strikethroughprice", "msrp", "srp", "regularprice"}
_RESTRICTIONS = ("validformembertier", "billingduration", "pricecomponenttype")
_MEMBERSHIP = {"isvariantof", "inproductgroupwithid"}
_DEEPEST = 4  # a group, its variant, their aggregate offer, and one offer
_MOST_OFFERS = 1000

Facts = dict[str, list[str]]


@dataclass(frozen=True)
class Declared:
    product: Facts = field(default_factory=dict)
    offers: list[Facts] = field(default_factory=list)  # one for each offer or variant
    meta: Facts = field(default_factory=dict)
    product_count: int = 0  # with different names, on the whole page
    items: list[Item] = field(default_factory=list)  # that describe the product, and its group

    def values(self, fact: str, price: Decimal | None = None) -> list[str]:
        """All that is said of a fact. Given a price, other offers count only if none has that price."""
        priced = [offer for offer in self.offers if price in map(parse_machine_number, offer["price"])]
        return [value for facts in (self.product, *(priced or self.offers), self.meta) for value in facts.get(fact, [])]

    def amounts(self, fact: str) -> list[Decimal]:
        return [amount for amount in map(parse_machine_number, self.values(fact)) if amount is not None]

    @property
    def prices(self) -> list[Decimal]:
        return self.amounts("price")


@per_tree
def declared(tree: RenderTree) -> Declared:
    markup = Markup.of(tree)
    meta = {fact: [markup.meta[key] for key in keys.split() if key in markup.meta] for fact, (_, keys) in _KEYS.items()}
    everything = [(key, markup.resolved(item)) for key, item in markup.walk() if types(item) & _PRODUCT_TYPES]
    products = [item for key, item in everything if key not in _OTHER_PRODUCTS]
    count = len({_name(item) for key, item in everything if key != "hasvariant"})
    loose_offers = [
        item for key, item in markup.walk() if key != "offers" and types(item) & {"offer", "aggregateoffer"}
    ]
    if not products:
        offers = [_offer_facts(markup, item) for item in loose_offers if item in markup.items]
        return Declared(offers=offers[:1], meta=meta, product_count=count)

    # Recommendations carry markup too. The page's product is the one in its title, and may be described twice.
    title = _words(" ".join([tree.title, *meta["name"], *map(tree.raw_text, tree.find("h1")[:3])]))
    main = max(products, key=lambda item: len(_words(_name(item)) & title) / (len(_words(_name(item))) + 1))
    same = [main, *(item for item in products if item is not main and _name(item) in (_name(main), ""))]
    family = _family(markup, main)
    variants = [item for item in products if item.keys() & _MEMBERSHIP and family & _family(markup, item)]
    variants = variants if len(variants) > 1 else []
    described = [item for item in (*same, *_inner(markup, main, "isvariantof")) if item is main or item not in variants]

    listed = {"hasvariant": variants, "offers": _offering(markup, loose_offers, main)}
    holders = [*(item for item in described if item not in variants), listed]
    offers = [offer for item in holders for offer in islice(_offers(markup, item), _MOST_OFFERS)]
    facts = [_facts(markup, item) for item in described]
    product = {fact: [value for of_item in facts for value in of_item[fact]] for fact in _KEYS}
    return Declared(product, offers, meta, count, described)


def text_of(value: Any, keys: tuple[str, ...] = ("name", "@value")) -> str:
    """Of a value, or of the first of these properties of an item."""
    if isinstance(value, dict):
        value = next((value[key] for key in keys if value.get(key)), "")
        value = value[0] if isinstance(value, list) else value
    return readable(" ".join(html.unescape(value).split())) if isinstance(value, str) else ""


def _family(markup: Markup, item: Item) -> set[str]:
    """What a product's group is called by. A group is of its own family."""
    groups = [item, *markup.values(item, "isvariantof")]
    names = [text_of(group, (key,)) for group in groups for key in ("@id", "productgroupid", "inproductgroupwithid")]
    return set(filter(None, [*names, *map(text_of, groups[1:])]))


def _offering(markup: Markup, offers: list[Item], product: Item) -> list[Item]:
    """Those that name the product as their `itemOffered`."""
    return [offer for offer in offers if _name(product) in map(_name, _inner(markup, offer, "itemoffered"))]


def _offers(markup: Markup, item: Item, depth: int = 0) -> Iterator[Facts]:
    """Each inherits what it does not say from the variant or aggregate that holds it."""
    for inner in _inner(markup, item, "offers", "hasvariant") if depth < _DEEPEST else ():
        outer = _offer_facts(markup, inner)
        if outer["price"] or not _inner(markup, inner, "offers", "hasvariant"):
            yield outer
        for offer in _offers(markup, inner, depth + 1):
            yield {fact: values or outer[fact] for fact, values in offer.items()}


def _offer_facts(markup: Markup, offer: Item) -> Facts:
    facts = _facts(markup, offer)
    if (kind := _kind_of_price(markup, offer)) != "price":
        facts[kind], facts["price"] = facts["price"], []
    for specification in _inner(markup, offer, "pricespecification"):
        stated = _facts(markup, specification)
        facts[_kind_of_price(markup, specification)] += stated["price"]
        facts["currency"] += stated["currency"]
    for product in _inner(markup, offer, "itemoffered"):
        offered = _facts(markup, product)
        facts = {fact: values or offered[fact] for fact, values in facts.items()}
    return facts


def _kind_of_price(markup: Markup, item: Item) -> str:
    stated = {local_name(text_of(value, ("@id", "name"))) for value in markup.values(item, "pricetype")}
    is_by_unit = not all(map(_is_one_piece, _inner(markup, item, "referencequantity", "eligiblequantity")))
    if is_by_unit or any(map(item.get, _RESTRICTIONS)) or "deliverychargespecification" in types(item):
        return "restricted_price"
    return "regular_price" if stated & _FORMER_PRICES else "price"


def _is_one_piece(quantity: Item) -> bool:
    """Or else its price is by the kilo, or for those who buy many."""
    least = parse_machine_number(text_of(quantity, ("minvalue", "value")))
    return text_of(quantity, ("unitcode", "unittext")).casefold().rstrip(".") in _PIECES and (least or 1) <= 1


def _inner(markup: Markup, item: Item, *keys: str) -> list[Item]:
    return [value for value in markup.values(item, *keys) if isinstance(value, dict)]


def _facts(markup: Markup, item: Item) -> Facts:
    facts = {}
    for fact, (keys, _) in _KEYS.items():
        inside = (
            ("url", "contenturl") if fact == "image" else ("@id",) if fact == "availability" else ("name", "@value")
        )
        facts[fact] = [text for value in markup.values(item, *keys.split()) if (text := text_of(value, inside))]
    return facts


def _name(item: Item) -> str:
    return text_of(item).casefold()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
