"""Matched products' prices side by side."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from pagesight.history.catalogue import Product
from pagesight.history.matching import match_products

_OF_EACH = ("shop", "name", "price", "currency", "availability", "url")
COLUMNS = (*_OF_EACH, *(f"other_{column}" for column in _OF_EACH), "difference", "evidence")


def compare_prices(products: Sequence[Product]) -> Iterator[dict[str, str | None]]:
    """A row for each match, the cheaper shop first. Prices in two currencies have no difference."""
    on_sale = [product for product in products if not product.is_gone]
    for match in match_products(on_sale) if len({product.shop for product in on_sale}) > 1 else ():
        first, second = sorted(match[:2], key=lambda product: Decimal(product.price[0] or "Infinity"))
        (low, currency), (high, other_currency) = first.price, second.price
        difference = str(Decimal(high) - Decimal(low)) if low and high and currency == other_currency else None
        yield dict(zip(COLUMNS, (*_cells(first), *_cells(second), difference, match.evidence), strict=True))


def _cells(product: Product) -> tuple[str | None, ...]:
    return product.shop, product.name, *product.price, product.availability, product.url
