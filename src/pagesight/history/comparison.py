"""Matched products' prices side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from pagesight.history.catalogue import Product
from pagesight.history.matching import match_products
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.values import plain

_OF_EACH = ("shop", "name", "price", "currency", "availability", "url")
_OF_THE_MATCH = ("difference", "evidence", "variant", "other_variant", "cheaper")
COLUMNS = (*_OF_EACH, *(f"other_{column}" for column in _OF_EACH), *_OF_THE_MATCH)


def compare_prices(products: Sequence[Product]) -> Iterator[dict[str, str | None]]:
    """A row for each match. Two products whose variants match have no row as a whole."""
    on_sale = [product for product in products if not product.is_gone]
    if len({product.shop for product in on_sale}) < 2:
        return
    goods = [(product, good) for product in on_sale for good in _goods_of(product)]
    matches = match_products([replace(good, id=number) for number, (_, good) in enumerate(goods)])
    sides = [[goods[good.id] for good in match[:2]] for match in matches]
    are_whole = [all(good.series is product.series for product, good in pair) for pair in sides]
    owners = [frozenset(product.id for product, _ in pair) for pair in sides]
    by_variants = {pair for pair, is_whole in zip(owners, are_whole, strict=True) if not is_whole}
    for match, pair, its_owners, is_whole in zip(matches, sides, owners, are_whole, strict=True):
        if not (is_whole and its_owners in by_variants):
            yield _row([replace(good, name=product.name) for product, good in pair], match.evidence)


def _goods_of(product: Product) -> Iterator[Product]:
    """Itself, and each of its variants as if it were a product. Its codes are those of the variant with its SKU."""
    variants = [series for series in product.offers if series.variant]
    with_its_gtin = [one for one in variants if product.gtin and one.gtin == product.gtin]
    coded = with_its_gtin or [one for one in variants if product.sku and one.sku == product.sku]
    coded = coded if len(coded) == 1 else []
    yield replace(product, gtin=None, mpn=None) if coded else product
    for series in variants:
        is_named_in_full = plain(product.name or "") in plain(series.variant or "")
        name = series.variant if is_named_in_full else f"{product.name} {series.variant}"
        gtin, mpn = (product.gtin, product.mpn) if series in coded else (None, None)
        its_gtin = series.gtin if len(with_its_gtin) < 2 else None
        yield replace(product, name=name, gtin=its_gtin or gtin, mpn=mpn, series=[series])


def _row(pair: list[Product], evidence: str) -> dict[str, str | None]:
    """The lower price comes first. Prices in two currencies have no order and no difference."""
    (price, currency), (other_price, other_currency) = (good.price for good in pair)
    difference = Decimal(other_price) - Decimal(price) if price and other_price and currency == other_currency else None
    first, second = reversed(pair) if (difference and difference < 0) or not price else pair
    cheaper = first.shop if difference and _availability(first) != OUT_OF_STOCK else None
    variants = (good.cheapest.variant if good.cheapest else None for good in (first, second))
    of_the_match = (None if difference is None else str(abs(difference)), evidence, *variants, cheaper)
    return dict(zip(COLUMNS, (*_cells(first), *_cells(second), *of_the_match), strict=True))


def _cells(good: Product) -> tuple[str | None, ...]:
    return good.shop, good.name, *good.price, _availability(good), good.url


def _availability(good: Product) -> str | None:
    """That of the variant with its price."""
    return good.cheapest.stock[-1][1] if good.cheapest and good.cheapest.stock else good.availability
