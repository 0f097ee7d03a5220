"""A product's state in the history: how a sighting differs from it, and writing that down."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from pagesight.history.database import one
from pagesight.history.known_offers import KnownOffer, Standing, known_offers, paired
from pagesight.history.sightings import ALONE, DESCRIPTION, Offer, Outcome, Sighting
from pagesight.products.stock_words import BACK_ORDER, IN_STOCK, OUT_OF_STOCK, PRE_ORDER
from pagesight.values import plain

ARRIVAL = "arrival"  # what could only be ordered ahead is now in stock. That is worth an alert, and is no change

_AHEAD = (BACK_ORDER, PRE_ORDER)
_JUMP = Decimal("1.3")  # the ratio of two prices, from which the new one is read again


class Difference(NamedTuple):
    kind: str
    variant: str | None = None
    before: str | None = None
    after: str | None = None
    currency: str | None = None
    is_doubtful: bool = False
    offer: int | None = None  # its id, for a price

    @property
    def claim(self) -> tuple[object, ...]:
        """What a second reading must agree with."""
        return self.kind, self.variant, Decimal(self.after or 0) if self.kind == "price" else self.after


class _Comparison(NamedTuple):
    """A sighting's offers beside the product's known ones."""

    known: list[KnownOffer]
    pairs: list[tuple[Offer, KnownOffer | None]]
    is_as_before: bool  # its variants were read whole, and in the same way as the last time
    vanished: list[KnownOffer]


class Ledger:
    def __init__(self, database: sqlite3.Connection):
        self._database = database

    def is_outdated(self, product: int, seen: Sighting) -> bool:
        return seen.at < one(self._database, "SELECT seen_at FROM products WHERE id = ?", product)

    def is_gone(self, product: int) -> bool:
        return bool(one(self._database, "SELECT is_gone FROM products WHERE id = ?", product))

    def is_missed(self, product: int) -> bool:
        """Whether its last reading found it gone, together with too many others."""
        return bool(one(self._database, "SELECT is_missed FROM products WHERE id = ?", product))

    def is_as_version_1_left_it(self, product: int) -> bool:
        return not one(self._database, "SELECT last_sighting FROM products WHERE id = ?", product)

    def note_missed(self, products: Iterable[int]) -> None:
        self._database.executemany("UPDATE products SET is_missed = 1 WHERE id = ?", zip(products))

    def last_currency(self, product: int) -> str | None:
        asking = "SELECT currency FROM prices JOIN offers ON offer = offers.id WHERE product = ? AND currency NOTNULL"
        return one(self._database, f"{asking} ORDER BY prices.id DESC", product)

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
        compared = self._compare(product, seen)
        for offer, before in compared.pairs:
            if before and (before.is_on_offer or seen.read_from == "card"):
                yield from self._price_change(before.id, offer, seen)
                yield from self._stock_change(before.id, offer, seen)
            elif before and _was_dropped(before) and not self._is_priced_as_the_whole(offer, compared.known):
                yield from self._price_change(before.id, offer, seen)
        if seen.outcome == Outcome.PRODUCT and not self.is_gone(product):
            yield from self._price_change_without_pairs(compared, seen)
            yield from _comings_and_goings(compared, seen)
            yield from self._stock_change_without_offers(compared.known, seen)

    def with_its_last_variant(self, product: int | None, seen: Sighting) -> Sighting:
        """A shop may drop the choice once one variant is left. That one is told by its code, or else by its price."""
        if not product or seen.has_variants or seen.read_from == "card" or len(seen.offers) != 1:
            return seen
        (offer,) = seen.offers
        listed = [known for known in known_offers(self._database, product) if known.standing == Standing.LISTED]
        may_all_be_sold_out = offer.availability != IN_STOCK and len(listed) > 1
        if offer.variant or not offer.price or may_all_be_sold_out:
            return seen
        by_code = [known for known in listed if offer.sku and known.sku == offer.sku]
        by_price = [
            known for known in listed if Decimal(self._last_price(known.id, None)[0] or 0) == Decimal(offer.price)
        ]
        if not (last := next((found[0] for found in (by_code, by_price, listed) if len(found) == 1), None)):
            return seen
        return replace(seen, offers=(replace(offer, variant=last.variant),), has_variants=True, variants_from=ALONE)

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

    def _compare(self, product: int, seen: Sighting) -> _Comparison:
        known = known_offers(self._database, product)
        pairs = paired(known, seen.offers, seen.description.get("name"))
        still_there = {before for _, before in pairs}
        is_as_before = self._is_read_as_before(product, known, seen)
        vanished = [
            offer
            for offer in known
            if offer not in still_there
            and offer.standing != Standing.GONE
            and (offer.is_known_to(seen.variants_from) or (is_as_before and offer.standing == Standing.LISTED))
        ]
        return _Comparison(known, pairs, is_as_before, vanished)

    def _is_read_as_before(self, product: int, known: list[KnownOffer], seen: Sighting) -> bool:
        before = one(self._database, "SELECT variants_from FROM products WHERE id = ?", product)
        if not (before and seen.variants_from and ALONE in (before, seen.variants_from)):
            return bool(before) and before == seen.variants_from
        # A single choice may be another control, or all that a page has before its scripts run.
        listed = [offer for offer in known if offer.standing == Standing.LISTED]
        is_among_them = any(found for _, found in paired(listed, seen.offers, seen.description.get("name")))
        ways = {None, seen.read_from, *["html"] * (seen.read_from == "browser")}  # a browser sees all that HTML has
        return is_among_them and all(self._last_price(offer.id, None)[1] in ways for offer in listed)

    def _is_priced_as_the_whole(self, offer: Offer, known: list[KnownOffer]) -> bool:
        """A change to that price was reported while the product listed no variants."""
        whole = (self._last_price(other.id, None)[0] for other in known if other.is_on_offer and not other.variant)
        return any(price and offer.price and Decimal(price) == Decimal(offer.price) for price in whole)

    def _price_change_without_pairs(self, compared: _Comparison, seen: Sighting) -> Iterator[Difference]:
        """A product may gain or lose all its variants. Its price has changed if no earlier one is among the new."""
        known, pairs = compared.known, compared.pairs
        if seen.read_from == "card" or any(before and before.is_on_offer and offer.price for offer, before in pairs):
            return
        returned = ((before.id, offer) for offer, before in pairs if before and _was_dropped(before))
        if any(list(self._price_change(number, offer, seen)) for number, offer in returned):
            return  # that tells more
        last = (self._last_price(offer.id, seen.currency) for offer in known if offer.is_on_offer)
        before = [price for price, read_from, _ in last if price and read_from != "card"]
        prices = {Decimal(offer.price) for offer in seen.offers if offer.price}
        if before and prices and prices.isdisjoint(map(Decimal, before)):
            is_doubtful = any("price" in offer.doubts for offer in seen.offers if offer.variant is None)
            yield Difference("price", None, min(before, key=Decimal), lowest_price(seen), seen.currency, is_doubtful)

    def _stock_change_without_offers(self, known: list[KnownOffer], seen: Sighting) -> Iterator[Difference]:
        """A shop may list no variants once the last has sold out, and list them again later."""
        on_offer = [offer for offer in known if offer.is_on_offer]
        had_variants = any(offer.standing == Standing.LISTED for offer in on_offer)
        has_lost_all = had_variants and not seen.has_variants and seen.read_from != "card"
        has_regained = (
            seen.variants_from and not had_variants and any(offer.standing == Standing.DROPPED for offer in known)
        )
        is_newly_named = seen.variants_from == ALONE and all(offer.variant is None for offer in known)
        before = min(filter(None, (self._last_state(offer.id) for offer in on_offer)), default=None)
        now = min(filter(None, (offer.availability for offer in seen.offers)), default=None)
        if (has_lost_all or has_regained or is_newly_named) and before and now and before != now:
            yield Difference(
                "availability", None, before, now, None, any("availability" in offer.doubts for offer in seen.offers)
            )

    def _price_change(self, number: int, offer: Offer, seen: Sighting) -> Iterator[Difference]:
        price, read_from, currency = self._last_price(number, seen.currency)
        if not (price and offer.price):
            return
        low, high = sorted(map(Decimal, (price, offer.price)))
        is_read_otherwise = read_from not in (None, seen.read_from) or currency != seen.currency
        if low != high:
            is_doubtful = "price" in offer.doubts or high >= _JUMP * low or is_read_otherwise
            yield Difference("price", offer.variant, price, offer.price, seen.currency or currency, is_doubtful, number)

    def _stock_change(self, number: int, offer: Offer, seen: Sighting) -> Iterator[Difference]:
        state = self._last_state(number)
        if offer.availability == state == IN_STOCK and offer.stock_status not in (None, *_AHEAD):
            status = one(self._database, "SELECT stock_status FROM offers WHERE id = ?", number)
            yield from [Difference(ARRIVAL, offer.variant)] * (status in _AHEAD and _tells_of_orders(seen))
        if offer.availability in (None, state):
            return
        # Most cards say nothing of stock until there is none.
        was_a_card = self._last_price(number, seen.currency)[1] == "card" == seen.read_from
        if state or (was_a_card and offer.availability == "OutOfStock"):
            is_doubtful = "availability" in offer.doubts
            yield Difference("availability", offer.variant, state, offer.availability, None, is_doubtful)

    def add_product(self, seen: Sighting) -> int:
        adding = "INSERT INTO products (shop, url, seen_at) VALUES (?, ?, ?)"
        return self._database.execute(adding, (seen.shop, seen.url, seen.at)).lastrowid or 0

    def write(self, product: int, seen: Sighting) -> None:
        """Only what is new takes a row."""
        execute = self._database.execute
        execute(
            "UPDATE products SET seen_at = ?, is_gone = ?, is_missed = 0, last_sighting = ? WHERE id = ?",
            (seen.at, seen.outcome == Outcome.GONE, seen.digest, product),
        )
        if seen.outcome == Outcome.GONE:
            return
        columns = {name: seen.description.get(name) for name in DESCRIPTION}
        columns |= {"url": seen.url, "found_from": seen.found_from, "plain_name": plain(columns["name"] or "") or None}
        columns |= {"corrections": seen.corrections}
        updates = ", ".join(f"{name} = coalesce(?, {name})" for name in columns)
        execute(f"UPDATE products SET {updates} WHERE id = ?", (*columns.values(), product))
        for address in set(seen.addresses):
            execute("REPLACE INTO addresses VALUES (?, ?)", (address, product))
        compared = self._compare(product, seen)
        written = [
            self._write_offer(product, known.id if known else None, offer, seen) for offer, known in compared.pairs
        ]
        self._write_standings(product, written, [offer.id for offer in compared.vanished], seen)

    def _write_standings(self, product: int, written: list[int], vanished: list[int], seen: Sighting) -> None:
        lists_none = (
            not seen.has_variants and seen.read_from != "card" and any(offer.availability for offer in seen.offers)
        )
        if not (seen.variants_from or (lists_none and all(offer.variant is None for offer in seen.offers))):
            if any(offer.price for offer in seen.offers) and seen.read_from != "card":
                self._write_standing_of_the_whole(product, seen)
            return
        for known in known_offers(self._database, product):
            standing, listed_by = _standing_of(known, written, vanished), known.listed_by
            if (
                standing == Standing.LISTED
                and seen.variants_from != ALONE
                and not known.is_known_to(seen.variants_from)
            ):
                listed_by += f" {seen.variants_from}"
            if (standing, listed_by) != (known.standing, known.listed_by):
                writing = "UPDATE offers SET standing = ?, listed_by = ? WHERE id = ?"
                self._database.execute(writing, (standing, listed_by, known.id))
        self._database.execute("UPDATE products SET variants_from = ? WHERE id = ?", (seen.variants_from, product))

    def _write_standing_of_the_whole(self, product: int, seen: Sighting) -> None:
        """A price that a card gave the whole product yields to its variants', even if those are not all known."""
        standing = None if any(offer.variant is None for offer in seen.offers) else Standing.DROPPED
        writing = "UPDATE offers SET standing = ? WHERE product = ? AND variant IS NULL"
        self._database.execute(writing, (standing, product))

    def _write_offer(self, product: int, number: int | None, offer: Offer, seen: Sighting) -> int:
        execute = self._database.execute
        if number is None:
            number = execute("INSERT INTO offers (product) VALUES (?)", [product]).lastrowid or 0
        status = offer.stock_status if _tells_of_orders(seen) or offer.availability == OUT_OF_STOCK else None
        columns = ", ".join(f"{name} = coalesce(?, {name})" for name in ("sku", "gtin", "stock_status"))
        execute(
            f"UPDATE offers SET variant = ?, {columns} WHERE id = ?",
            (offer.variant, offer.sku, offer.gtin, status, number),
        )
        last, _, currency = self._last_price(number, None)
        if offer.price and (not last or Decimal(last) != Decimal(offer.price) or seen.currency not in (None, currency)):
            execute(
                "INSERT INTO prices VALUES (NULL, ?, ?, ?, ?, ?)",
                (number, seen.at, offer.price, seen.currency or currency, seen.read_from),
            )
        if offer.availability not in (None, self._last_state(number)):
            execute("INSERT INTO stock VALUES (NULL, ?, ?, ?)", (number, seen.at, offer.availability))
        return number

    def _last_price(self, offer: int, currency: str | None) -> tuple[str | None, str | None, str | None]:
        """With how it was read, and its currency. One that is unknown may be any."""
        asking = "SELECT price, read_from, currency FROM prices WHERE offer = ? AND coalesce(currency = ?, 1)"
        return self._database.execute(f"{asking} ORDER BY id DESC", (offer, currency)).fetchone() or (None, None, None)

    def _last_state(self, offer: int) -> str | None:
        return one(self._database, "SELECT availability FROM stock WHERE offer = ? ORDER BY id DESC LIMIT 1", offer)


def _comings_and_goings(compared: _Comparison, seen: Sighting) -> Iterator[Difference]:
    """Only two whole readings of the same kind can show these. Others may have come between them."""
    for offer, before in (pair for pair in compared.pairs if pair[0].variant):
        is_comparable = compared.is_as_before or (before and before.is_known_to(seen.variants_from))
        if before and before.standing == Standing.GONE and is_comparable:
            yield Difference("back", offer.variant, None, offer.price, seen.currency)
        elif compared.is_as_before and not (before and before.standing == Standing.LISTED):
            kind = "back" if before and _was_dropped(before) else "new"
            yield Difference(kind, offer.variant, None, offer.price, seen.currency)
    is_doubtful = seen.variants_from in ("page", ALONE) and seen.read_from != "feed"
    for before in compared.vanished:
        yield Difference("gone", before.variant, is_doubtful=is_doubtful)


def _standing_of(offer: KnownOffer, written: list[int], vanished: list[int]) -> Standing | None:
    if offer.id in written:
        return Standing.LISTED if offer.variant else None
    return Standing.GONE if offer.id in vanished or offer.standing == Standing.GONE else Standing.DROPPED


def _was_dropped(offer: KnownOffer) -> bool:
    """Such a variant has never been reported gone, so its last price still counts."""
    return bool(offer.variant) and offer.standing == Standing.DROPPED


def _tells_of_orders(seen: Sighting) -> bool:
    """A card does not say whether goods are at hand, or only ordered ahead."""
    return seen.read_from != "card"


def lowest_price(seen: Sighting) -> str | None:
    return min((offer.price for offer in seen.offers if offer.price), key=Decimal, default=None)
