"""Shopify's `/products.json`. It names no currency, and gives no more than 25,000 products."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from pagesight.common.addresses import origin_of
from pagesight.page import RenderTree
from pagesight.products.feeds.platform import Entry, above, address_of, amount_of, text_of
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK
from pagesight.products.variant_lists import MOST_VARIANTS
from pagesight.record.keys import Variant

_SHOP = re.compile(r"""Shopify\.shop\s*=\s*["'][\w.-]+""")
_ROOT = re.compile(r"""Shopify\.routes\.root\s*=\s*["'](/[\w-]*)""")  # a market or a language has a folder
_COLLECTION = re.compile(r"(?:/[\w-]+)?(/collections/[^/]+)")


class Shopify:
    name, page_size, lists_hidden_products = "Shopify", 250, True

    def root_in(self, tree: RenderTree) -> str | None:
        script = next(filter(_SHOP.search, map(tree.raw_text, tree.find("script"))), None)
        if not (script and tree.url):
            return None
        folder = _ROOT.search(script.replace("\\/", "/"))
        return origin_of(tree.url) + (folder[1].rstrip("/") if folder else "")

    def lists(self, root: str, section: str | None) -> list[str]:
        collection = _COLLECTION.fullmatch(section or "")
        if section is not None and not collection:
            return []
        return [f"{root}{quote(collection[1]) if collection else ''}/products.json?limit={self.page_size}&page="]

    def entries(self, root: str, data: Any) -> list[Entry]:
        return [_product(root, product) for product in data["products"]]

    def completed(self, product: Entry, parts: Sequence[Entry]) -> Entry:
        return product


def _product(root: str, product: Any) -> Entry:
    """A page opens on the first variant that can be bought."""
    url, options = f"{root}/products/{quote(product['handle'])}", [option["name"] for option in product["options"]]
    variants = [_variant(url, options, variant) for variant in product["variants"][:MOST_VARIANTS]]
    return Entry(
        str(product["id"]),
        url,
        text_of(product["title"]) or "",
        next((variant for variant in variants if variant.availability == IN_STOCK), variants[0]),
        tuple(variants) if len(variants) > 1 else (),
        brand=text_of(product.get("vendor")),
        images=tuple(address_of(image["src"]) for image in product.get("images") or ()),
    )


def _variant(url: str, options: list[str], variant: Any) -> Variant:
    price, state = amount_of(variant["price"]), IN_STOCK if variant["available"] else OUT_OF_STOCK
    values = (text_of(variant.get(f"option{number}")) for number in (1, 2, 3))
    return Variant(
        name=text_of(variant["title"]),
        sku=text_of(variant.get("sku")),
        price=price,
        regular_price=above(amount_of(variant.get("compare_at_price")), price),
        availability=state,
        stock_status=state,
        image=address_of(picture["src"]) if (picture := variant.get("featured_image")) else None,
        options={str(name): value for name, value in zip(options, values, strict=False) if value},
        url=f"{url}?variant={int(variant['id'])}",
        origin="feed",
    )
