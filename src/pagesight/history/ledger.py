"""A product's state in the history: how a sighting differs from it, and writing that down."""

import sqlite3
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from pagesight.history.database import one
from pagesight.history.sightings import DESCRIPTION, Offer, Outcome, Sighting
from pagesight.values import plain

_JUMP = Decimal("1.3")  # the ratio of two prices, from which the new one is read again


class Difference(NamedTuple):
    kind: str
    variant: str | None = None
    before: str | None = None
    after: str | None = None
    currency: str | None = None
    is_doubtful: bool = False

    @property
    def claim(self) -> tuple[object, ...]:
        """What a second reading must agree with."""
        return self.kind, self.variant, Decimal(self.after or 0) if self.kind == "price" else self.after


class Ledger:
    def __init__(self, database: sqlite3.Connection):
        self._database = database

    def is_outdated(self, product: int, seen: Sighting) -> bool:
        return seen.at < one(self._database, "SELECT seen_at FROM products WHERE id = ?", product)

    def is_gone(self, product: int) -> bool:
        return bool(one(self._database, "SELECT is_gone FROM products WHERE id = ?", product))

    def has_price(self, product: int) -> bool:
        return bool(
            one(self._database, "SELECT 1 FROM offers JOIN prices ON offer = offers.id WHERE product = ?", product)
        )

    def differences(self, product: int, seen: Sighting) -> Iterator[Difference]:
        """A value is compared with the last one of the same variant and currency. One that is missing says nothing."""
        if seen.outcome == Outcome.GONE and not self.is_gone(product):
            yield Difference("gone", is_doubtful=True)
        if seen.outcome == Outcome.PRODUCT and self.is_gone(product):
            yield Difference("back", None, None, lowest_price(seen), seen.currency)
        known = self._offers(product)
        for offer in seen.offers:
            if (number := _same_offer(known, offer)) is not None:
                yield from self._price_change(number, offer, seen)
                yield from self._stock_change(number, offer, seen)

    def is_sold_out(self, product: int, offer: Offer) -> bool:
        number = _same_offer(self._offers(product), offer)
        return number is not None and self._last_state(number) == "OutOfStock"

    def _price_change(self, number: int, offer: Offer, seen: Sighting) -> Iterator[Difference]:
        price, read_from = self._last_price(number, seen.currency)
        if not (price and offer.price) or self._is_newly_read(number, "price", "price" in offer.corrected):
            return
        low, high = sorted(map(Decimal, (price, offer.price)))
        if low != high:
            is_doubtful = "price" in offer.doubts or high >= _JUMP * low or read_from not in (None, seen.read_from)
            yield Difference("price", offer.variant, price, offer.price, seen.currency, is_doubtful)

    def _stock_change(self, number: int, offer: Offer, seen: Sighting) -> Iterator[Difference]:
        state = self._last_state(number)
        if offer.availability in (None, state) or self._is_newly_read(
            number, "stock", "availability" in offer.corrected
        ):
            return
        # Most cards say nothing of stock until there is none.
        was_a_card = self._last_price(number, seen.currency)[1] == "card" == seen.read_from
        if state or (was_a_card and offer.availability == "OutOfStock"):
            is_doubtful = "availability" in offer.doubts
            yield Difference("availability", offer.variant, state, offer.availability, None, is_doubtful)

    def _is_newly_read(self, offer: int, value: str, is_corrected: bool) -> bool:
        """When a correction begins or ceases to apply, it is the reading that has changed, and not the shop."""
        was_corrected = one(self._database, f"SELECT {value}_is_corrected FROM offers WHERE id = ?", offer)
        return was_corrected not in (None, is_corrected)

    def add_product(self, seen: Sighting) -> int:
        adding = "INSERT INTO products (shop, url, seen_at) VALUES (?, ?, ?)"
        return self._database.execute(adding, (seen.shop, seen.url, seen.at)).lastrowid or 0

    def write(self, product: int, seen: Sighting) -> None:
        """Only what is new takes a row."""
        execute = self._database.execute
        execute(
            "UPDATE products SET seen_at = ?, is_gone = ? WHERE id = ?",
            (seen.at, seen.outcome == Outcome.GONE, product),
        )
        if seen.outcome == Outcome.GONE:
            return
        columns = {name: seen.description.get(name) for name in DESCRIPTION}
        columns |= {"url": seen.url, "found_from": seen.found_from, "plain_name": plain(columns["name"] or "") or None}
        updates = ", ".join(f"{name} = coalesce(?, {name})" for name in columns)
        execute(f"UPDATE products SET {updates} WHERE id = ?", (*columns.values(), product))
        for address in set(seen.addresses):
            execute("REPLACE INTO addresses VALUES (?, ?)", (address, product))
        known = self._offers(product)
        for offer in seen.offers:
            self._write_offer(product, _same_offer(known, offer), offer, seen)

    def _write_offer(self, product: int, number: int | None, offer: Offer, seen: Sighting) -> None:
        execute = self._database.execute
        if number is None:
            number = execute("INSERT INTO offers (product) VALUES (?)", [product]).lastrowid or 0
        execute(
            "UPDATE offers SET variant = ?, sku = coalesce(?, sku) WHERE id = ?", (offer.variant, offer.sku, number)
        )
        for value, field in (("price", "price"), ("stock", "availability")):
            if getattr(offer, field):
                execute(f"UPDATE offers SET {value}_is_corrected = ? WHERE id = ?", (field in offer.corrected, number))
        last, _ = self._last_price(number, seen.currency)
        if offer.price and (not last or Decimal(last) != Decimal(offer.price)):
            execute(
                "INSERT INTO prices VALUES (NULL, ?, ?, ?, ?, ?)",
                (number, seen.at, offer.price, seen.currency, seen.read_from),
            )
        if offer.availability not in (None, self._last_state(number)):
            execute("INSERT INTO stock VALUES (NULL, ?, ?, ?)", (number, seen.at, offer.availability))

    def _offers(self, product: int) -> list[tuple[int, str | None, str | None]]:
        return self._database.execute("SELECT id, variant, sku FROM offers WHERE product = ?", [product]).fetchall()

    def _last_price(self, offer: int, currency: str | None) -> tuple[str | None, str | None]:
        asking = "SELECT price, read_from FROM prices WHERE offer = ? AND currency IS ? ORDER BY id DESC LIMIT 1"
        return self._database.execute(asking, (offer, currency)).fetchone() or (None, None)

    def _last_state(self, offer: int) -> str | None:
        return one(self._database, "SELECT availability FROM stock WHERE offer = ? ORDER BY id DESC LIMIT 1", offer)


def lowest_price(seen: Sighting) -> str | None:
    return min((offer.price for offer in seen.offers if offer.price), key=Decimal, default=None)


def _same_offer(known: list[tuple[int, str | None, str | None]], offer: Offer) -> int | None:
    """By its name, unless its code has changed too: that is another variant. A renamed one is told by its code."""
    named = [
        number for number, name, sku in known if name == offer.variant and (sku == offer.sku or not (sku and offer.sku))
    ]
    coded = [number for number, name, sku in known if sku and sku == offer.sku and name and offer.variant]
    is_renamed = len(coded) == 1 and len({sku for _, _, sku in known}) > 1  # variants may all bear the product's code
    return named[-1] if named else coded[0] if is_renamed else None
