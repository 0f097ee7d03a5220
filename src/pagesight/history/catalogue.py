"""The history's products with their whole series, for the report and for comparing shops."""

import sqlite3
from dataclasses import dataclass, field
from decimal import Decimal

from pagesight.history.known_offers import Standing


@dataclass(eq=False)
class Series:
    """Of one variant, or of a product that has none. Each entry starts with its time."""

    variant: str | None
    is_on_offer: bool = True
    sku: str | None = None
    gtin: str | None = None
    prices: list[tuple[str, str, str | None]] = field(default_factory=list)  # with the currency
    stock: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Product:
    id: int
    shop: str
    url: str
    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    mpn: str | None = None
    seen_at: str = ""
    is_gone: bool = False
    series: list[Series] = field(default_factory=list)

    @property
    def offers(self) -> list[Series]:
        """Those that it has now."""
        return [series for series in self.series if series.is_on_offer]

    @property
    def cheapest(self) -> Series | None:
        """By its last price, among the variants in the currency that was seen last."""
        priced = [series for series in self.offers if series.prices]
        currency = max((series.prices[-1] for series in priced), key=lambda entry: entry[0])[2] if priced else None
        comparable = (series for series in priced if series.prices[-1][2] == currency)
        return min(comparable, key=lambda series: Decimal(series.prices[-1][1]), default=None)

    @property
    def price(self) -> tuple[str | None, str | None]:
        """With its currency."""
        return cheapest.prices[-1][1:] if (cheapest := self.cheapest) else (None, None)

    @property
    def availability(self) -> str | None:
        """In stock if any variant is."""
        return min((series.stock[-1][1] for series in self.offers if series.stock), default=None)


def read_catalogue(database: sqlite3.Connection) -> list[Product]:
    rows = database.execute("SELECT id, shop, url, name, sku, gtin, brand, mpn, seen_at, is_gone FROM products")
    products, offers = {row[0]: Product(*row) for row in rows}, {}
    rows = database.execute("SELECT id, product, variant, standing, sku, gtin FROM offers")
    for offer, product, variant, standing, sku, gtin in rows:
        offers[offer] = Series(variant, standing in (None, Standing.LISTED), sku, gtin)
        products[product].series.append(offers[offer])
    for offer, since, price, currency in database.execute(
        "SELECT offer, since, price, currency FROM prices ORDER BY id"
    ):
        offers[offer].prices.append((since, price, currency))
    for offer, since, state in database.execute("SELECT offer, since, availability FROM stock ORDER BY id"):
        offers[offer].stock.append((since, state))
    return list(products.values())
