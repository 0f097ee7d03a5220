"""A product's state in the history: how a sighting differs from it, and writing that down."""

import sqlite3
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from pagesight.history.database import one
from pagesight.history.known_offers import KnownOffer, Standing, known_offers, paired
from pagesight.history.sightings import DESCRIPTION, Offer, Outcome, Sighting
from pagesight.products.stock_words import OUT_OF_STOCK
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
        known = known_offers(self._database, product)
        pairs = paired(known, seen.offers, seen.description.get("name"))
        for offer, before in pairs:
            if before and (before.is_on_offer or seen.read_from == "card"):
                yield from self._price_change(before.id, offer, seen)
                yield from self._stock_change(before.id, offer, seen)
        if seen.outcome == Outcome.PRODUCT and not self.is_gone(product):
            yield from self._comings_and_goings(product, known, pairs, seen)
            yield from self._stock_change_without_offers(known, seen)

    def is_sold_out(self, product: int, offer: Offer) -> bool:
        ((_, known),) = paired(known_offers(self._database, product), [offer])
        return bool(known and self._last_state(known.id) == OUT_OF_STOCK)

    def absorb(self, product: int, other: int, variant: str) -> None:
        """For a variant's page that was taken for a product. Its past becomes the variant's."""
        execute = self._database.execute
        execute("UPDATE offers SET variant = ? WHERE product = ? AND variant IS NULL", (variant, other))
        execute("UPDATE changes SET variant = coalesce(variant, ?) WHERE product = ?", (variant, other))
        for table in ("offers", "changes", "addresses"):
            execute(f"UPDATE {table} SET product = ? WHERE product = ?", (product, other))
        execute("DELETE FROM products WHERE id = ?", [other])

    def _has_the_same_reading(self, product: int, seen: Sighting) -> bool:
        before = one(self._database, "SELECT variants_from FROM products WHERE id = ?", product)
        return bool(before) and before == seen.variants_from

    def _comings_and_goings(
        self, product: int, known: list[KnownOffer], pairs: list[tuple[Offer, KnownOffer | None]], seen: Sighting
    ) -> Iterator[Difference]:
        """Only two whole readings of the same kind can show these."""
        if not self._has_the_same_reading(product, seen):
            return
        for offer, before in pairs:
            if offer.variant and not (before and before.standing == Standing.LISTED):
                kind = "back" if before and before.standing == Standing.GONE else "new"
                yield Difference(kind, offer.variant, None, offer.price, seen.currency)
        still_there = {before for _, before in pairs}
        for before in (offer for offer in known if offer.standing == Standing.LISTED and offer not in still_there):
            yield Difference("gone", before.variant, is_doubtful=seen.variants_from == "page")

    def _stock_change_without_offers(self, known: list[KnownOffer], seen: Sighting) -> Iterator[Difference]:
        """A shop may list no variants once the last has sold out, and list them again later."""
        on_offer = [offer for offer in known if offer.is_on_offer]
        had_variants = any(offer.standing == Standing.LISTED for offer in on_offer)
        has_lost_all = had_variants and not seen.has_variants and seen.read_from != "card"
        has_regained = (
            seen.variants_from and not had_variants and any(offer.standing == Standing.DROPPED for offer in known)
        )
        before = min(filter(None, (self._last_state(offer.id) for offer in on_offer)), default=None)
        now = min(filter(None, (offer.availability for offer in seen.offers)), default=None)
        if (has_lost_all or has_regained) and before and now and before != now:
            yield Difference(
                "availability", None, before, now, None, any("availability" in offer.doubts for offer in seen.offers)
            )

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
            "UPDATE products SET seen_at = ?, is_gone = ?, last_sighting = ? WHERE id = ?",
            (seen.at, seen.outcome == Outcome.GONE, seen.digest, product),
        )
        if seen.outcome == Outcome.GONE:
            return
        columns = {name: seen.description.get(name) for name in DESCRIPTION}
        columns |= {"url": seen.url, "found_from": seen.found_from, "plain_name": plain(columns["name"] or "") or None}
        updates = ", ".join(f"{name} = coalesce(?, {name})" for name in columns)
        execute(f"UPDATE products SET {updates} WHERE id = ?", (*columns.values(), product))
        for address in set(seen.addresses):
            execute("REPLACE INTO addresses VALUES (?, ?)", (address, product))
        pairs = paired(known_offers(self._database, product), seen.offers, seen.description.get("name"))
        written = [self._write_offer(product, known.id if known else None, offer, seen) for offer, known in pairs]
        self._write_standings(product, written, seen)

    def _write_standings(self, product: int, written: list[int], seen: Sighting) -> None:
        lists_none = (
            not seen.has_variants and seen.read_from != "card" and any(offer.availability for offer in seen.offers)
        )
        if not (seen.variants_from or (lists_none and all(offer.variant is None for offer in seen.offers))):
            return
        missing = Standing.GONE if self._has_the_same_reading(product, seen) else Standing.DROPPED
        for known in known_offers(self._database, product):
            if known.id in written:
                standing = Standing.LISTED if known.variant else None
            else:
                standing = missing if known.standing == Standing.LISTED else known.standing or Standing.DROPPED
            if standing != known.standing:
                self._database.execute("UPDATE offers SET standing = ? WHERE id = ?", (standing, known.id))
        self._database.execute("UPDATE products SET variants_from = ? WHERE id = ?", (seen.variants_from, product))

    def _write_offer(self, product: int, number: int | None, offer: Offer, seen: Sighting) -> int:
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
        return number

    def _last_price(self, offer: int, currency: str | None) -> tuple[str | None, str | None]:
        asking = "SELECT price, read_from FROM prices WHERE offer = ? AND currency IS ? ORDER BY id DESC LIMIT 1"
        return self._database.execute(asking, (offer, currency)).fetchone() or (None, None)

    def _last_state(self, offer: int) -> str | None:
        return one(self._database, "SELECT availability FROM stock WHERE offer = ? ORDER BY id DESC LIMIT 1", offer)


def lowest_price(seen: Sighting) -> str | None:
    return min((offer.price for offer in seen.offers if offer.price), key=Decimal, default=None)
