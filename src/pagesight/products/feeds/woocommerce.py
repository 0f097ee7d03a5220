"""WooCommerce's Store API. Its prices are in minor units, and its variations are a list of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import Any

from pagesight.page import RenderTree
from pagesight.products.feeds.platform import Claims, Entry, above, address_of, amount_of, text_of
from pagesight.products.stock_words import BACK_ORDER, IN_STOCK, LIMITED, OUT_OF_STOCK
from pagesight.products.variant_lists import MOST_VARIANTS
from pagesight.products.variant_offers import with_status
from pagesight.record.keys import Variant
from pagesight.values import plain
from pagesight.values.links import related_address

# Unless they are asked for by name, a shop that hides sold-out goods leaves them out.
_ANY_STOCK = "&".join(
    f"stock_status%5B{n}%5D={state}" for n, state in enumerate(("instock", "outofstock", "onbackorder"))
)


class WooCommerce:
    name, page_size, lists_hidden_products = "WooCommerce", 100, False

    def root_in(self, tree: RenderTree) -> str | None:
        if not (root := related_address(tree, "https://api.w.org/")):
            return None
        marked = (tree.attributes[node] for tag in ("body", "link", "meta", "script") for node in tree.find(tag))
        names = (given.get(name, "") for given in marked for name in ("class", "id", "href", "src", "content"))
        return root if any("woocommerce" in name.lower() for name in names) else None

    def lists(self, root: str, section: str | None) -> list[str]:
        """Only what listings show. A category is read by its pages."""
        products = f"{root}wc/store/v1/products{'&' if '?' in root else '?'}"
        paged = f"{_ANY_STOCK}&orderby=id&order=asc&per_page={self.page_size}&page="
        kinds = ("catalog_visibility=catalog", "type=variation") if section is None else ()
        return [f"{products}{kind}&{paged}" for kind in kinds]

    def entries(self, root: str, data: Any) -> list[Entry]:
        if not isinstance(data, list):
            raise TypeError("it is no list")
        return list(map(_entry, data))

    def completed(self, product: Entry, parts: Sequence[Entry]) -> Entry:
        """A variation that the list lacks is one that the page does not offer either."""
        offers = {part.id: part.offer for part in parts}
        variants = [
            replace(offers[number], name=named.name, options=named.options)
            for number, named in zip(product.variant_ids, product.variants, strict=True)
            if number in offers
        ]
        if product.variant_ids and not variants and product.offer.availability == IN_STOCK:
            raise LookupError(f"the variations of {product.url} are missing")
        cheapest = next((variant for variant in variants if variant.price == product.offer.price), product.offer)
        offer = replace(product.offer, regular_price=cheapest.regular_price)
        if len(variants) == 1:
            offer, variants = replace(offer, name=variants[0].name), []
        return replace(product, offer=offer, variants=tuple(variants), variant_ids=())

    def claims(self, data: Any) -> Claims:
        return Claims()

    def claims_address(self, root: str) -> str | None:
        return None

    def product_address(self, product: Entry) -> str | None:
        return None


def _entry(item: Any) -> Entry:
    prices, images = item["prices"], tuple(address_of(image["src"]) for image in item["images"])
    price, regular_price = (
        amount_of(prices[key], int(prices["currency_minor_unit"])) for key in ("price", "regular_price")
    )
    is_reduced = item["on_sale"] and not prices["price_range"]  # a range's two lowest prices may be of two variations
    offer = Variant(
        sku=text_of(item["sku"]),
        price=price,
        regular_price=above(regular_price, price) if is_reduced else None,
        image=next(iter(images), None),
        url=address_of(item["permalink"]),
        origin="feed",
    )
    named = list(islice(_named_variations(item), MOST_VARIANTS))
    return Entry(
        str(item["id"]),
        address_of(item["permalink"]),
        text_of(item["name"], has_entities=True) or "",
        with_status(offer, _status(item)),
        tuple(variant for _, variant in named),
        tuple(number for number, _ in named),
        str(item["parent"]) if item["parent"] else None,
        text_of(prices["currency_code"]),
        next((text_of(brand["name"], has_entities=True) for brand in item.get("brands") or ()), None),
        images,
    )


def _status(item: Any) -> str:
    if item.get("is_on_backorder"):
        return BACK_ORDER
    return OUT_OF_STOCK if not item["is_in_stock"] else LIMITED if item.get("low_stock_remaining") else IN_STOCK


def _named_variations(item: Any) -> Iterator[tuple[str, Variant]]:
    """As a page names them: by their slugs, unless those mislead, or one stands for any value of an attribute."""
    labels = {
        attribute["name"]: {term["slug"]: text_of(term["name"], has_entities=True) or "" for term in attribute["terms"]}
        for attribute in item["attributes"]
    }
    has_any = any(not attribute["value"] for variation in item["variations"] for attribute in variation["attributes"])
    seen = set()
    for variation in item["variations"]:
        names = [attribute["name"] for attribute in variation["attributes"]]
        choices = ([one["value"]] if one["value"] else list(labels[one["name"]]) for one in variation["attributes"])
        for slugs in (slugs for slugs in islice(product(*choices), MOST_VARIANTS) if slugs not in seen):
            seen.add(slugs)
            options = {name: labels.get(name, {}).get(slug, slug) for name, slug in zip(names, slugs, strict=True)}
            are_slugs_true = not has_any and list(map(plain, slugs)) == list(map(plain, options.values()))
            name = " / ".join(slugs if are_slugs_true else options.values())
            yield str(variation["id"]), Variant(name=text_of(name), options=options)
