"""Shopify's `/products.json`. It names no currency, and gives no more than 25,000 products."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import quote, urljoin

from pagesight.common.addresses import origin_of
from pagesight.page import RenderTree
from pagesight.products.feeds.platform import Claims, Entry, above, address_of, amount_of, text_of
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK
from pagesight.products.variant_lists import MOST_VARIANTS
from pagesight.record.keys import Variant
from pagesight.values.barcodes import is_gtin

_SHOP = re.compile(r"""Shopify\.shop\s*=\s*["'][\w.-]+""")
_ROOT = re.compile(r"""Shopify\.routes\.root\s*=\s*["'](/[\w-]*)""")  # a market or a language has a folder
_COLLECTION = re.compile(r"(?:/[\w-]+)?(/collections/[^/]+)")
_NO_CHOICE = "Default Title"  # the name of the only variant of a product without options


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
        products = data["products"] if "products" in data else [data.get("product", data)]
        return [_product(root, product) for product in products]

    def completed(self, product: Entry, parts: Sequence[Entry]) -> Entry:
        return product

    def claims(self, data: Any) -> Claims:
        return Claims(int(data["published_products_count"]), text_of(data["currency"]))

    def claims_address(self, root: str) -> str | None:
        """A market's folder may have other products, and another currency."""
        return f"{root}/meta.json" if root == origin_of(root) else None

    def product_address(self, product: Entry) -> str | None:
        return f"{product.url}.js"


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
        images=tuple(_picture(url, image) for image in product.get("images") or ()),
    )


def _variant(url: str, options: list[str], variant: Any) -> Variant:
    price, barcode = _amount(variant["price"]), text_of(variant.get("barcode"))
    # One product's `.json` says nothing of stock, and has the currency instead.
    state = None if "price_currency" in variant else IN_STOCK if variant["available"] else OUT_OF_STOCK
    values = (text_of(variant.get(f"option{number}")) for number in (1, 2, 3))
    return Variant(
        name=None if variant["title"] == _NO_CHOICE else text_of(variant["title"]),
        sku=text_of(variant.get("sku")),
        gtin=barcode if barcode and is_gtin(barcode) else None,
        price=price,
        regular_price=above(_amount(variant.get("compare_at_price")), price),
        availability=state,
        stock_status=state,
        image=_picture(url, picture) if (picture := variant.get("featured_image")) else None,
        options={str(name): value for name, value in zip(options, values, strict=False) if value},
        url=f"{url}?variant={int(variant['id'])}",
        origin="feed",
    )


def _amount(given: object) -> Decimal | None:
    """A whole number is in hundredths, even of a yen."""
    return amount_of(given, 2 if isinstance(given, int) else 0)


def _picture(url: str, given: Any) -> str:
    return address_of(urljoin(url, given if isinstance(given, str) else given["src"]))
