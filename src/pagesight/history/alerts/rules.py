"""Which changes are worth an alert, and in which words."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from pagesight.common.errors import PagesightError
from pagesight.history.alerts.wording import as_a_name
from pagesight.history.known_offers import known_offers, paired
from pagesight.history.ledger import ARRIVAL, Difference
from pagesight.history.lows import lowest
from pagesight.history.sightings import Offer, Sighting
from pagesight.products.stock_words import BACK_ORDER, IN_STOCK, PRE_ORDER
from pagesight.values import plain
from pagesight.values.numbers import parse_typed_amount

LIMIT_COLUMN = "alert_below"

_CAN_BE_BOUGHT: dict[str | None, str] = {BACK_ORDER: "can be back-ordered", PRE_ORDER: "can be pre-ordered"}
_IS_IN_STOCK = "is in stock again"


class Rules(NamedTuple):
    below: Decimal | None = None
    drop: Decimal | None = None  # percent, like the next
    rise: Decimal | None = None
    restock: bool = False
    any_change: bool = False


class News(NamedTuple):
    message: str
    size: float  # of a price's move, in percent


def limit_in(columns: Mapping[str, str], row: str) -> Decimal | None:
    """Of a row in a list. Zero is none."""
    typed = next((cell for name, cell in columns.items() if plain(name) == plain(LIMIT_COLUMN) and cell.strip()), None)
    if typed and (limit := parse_typed_amount(typed)) is None:
        raise PagesightError(f"The {LIMIT_COLUMN} of {row} must be a number, not {typed!r}.")
    return (limit or None) if typed else None


@dataclass(frozen=True)
class ProductNews:
    """Of one sighting, once it has been written down."""

    database: sqlite3.Connection
    rules: Rules
    product: int
    seen: Sighting
    limits: Sequence[Decimal]  # from its rows in a list, in place of the rules'
    is_in_a_new_shop: bool

    def of(self, differences: Sequence[Difference]) -> Iterator[News]:
        prices = {found.variant: found for found in differences if found.kind == "price"}
        for offer, limit in self._newly_below():
            found = prices.get(offer.variant) or Difference("new", offer.variant, None, offer.price, self.seen.currency)
            differences = [other for other in differences if other[:2] != found[:2]]
            yield self._news(found, f"is below {limit}: {self._shown(found)}")
        for found in differences:
            if words := self._of_a_price(found) if found.kind == "price" else self._of_another_kind(found):
                yield self._news(found, words)

    def _newly_below(self) -> Iterator[tuple[Offer, Decimal]]:
        """For each limit, the cheapest offer that is below it and was not before. It holds in its first currency."""
        told = set()
        for limit in sorted(self.limits):
            pairs = paired(known_offers(self.database, self.product), self.seen.offers)
            crossed = [offer for offer, known in pairs if known and self._crosses(known.id, offer, limit)]
            if crossed and (cheapest := min(crossed, key=lambda offer: Decimal(offer.price or 0))) not in told:
                told.add(cheapest)
                yield cheapest, limit

    def _crosses(self, number: int, offer: Offer, limit: Decimal) -> bool:
        key, currency = (number, f"{limit.normalize():f}"), self.seen.currency
        asking = "SELECT currency, is_below FROM limits WHERE offer = ? AND amount = ?"
        its_currency, was_below = self.database.execute(asking, key).fetchone() or (None, False)
        if not offer.price or (currency and its_currency and currency != its_currency):
            return False
        is_below = Decimal(offer.price) < limit
        self.database.execute("REPLACE INTO limits VALUES (?, ?, ?, ?)", (*key, its_currency or currency, is_below))
        return is_below and not was_below

    def _of_a_price(self, found: Difference) -> str | None:
        rules, move = self.rules, _move(found)
        if rules.below and not self.limits and Decimal(found.after or 0) < rules.below <= Decimal(found.before or 0):
            return f"is below {rules.below}: {self._shown(found)}"
        least = 0 if rules.any_change else rules.drop if move < 0 else rules.rise
        if least is None or abs(move) < least:
            return None
        return f"{'fell' if move < 0 else 'rose'} by {abs(move):.{int(abs(move) < 1)}f}%: {self._shown(found)}"

    def _of_another_kind(self, found: Difference) -> str | None:
        rules = self.rules
        offers = [offer for offer in self.seen.offers if found.variant in (None, offer.variant)]
        ways = {_CAN_BE_BOUGHT.get(one.stock_status, _IS_IN_STOCK) for one in offers if one.availability == IN_STOCK}
        if ways and (found.kind in ("back", ARRIVAL) or found.after == IN_STOCK):
            return max(ways) if rules.restock or rules.any_change else None
        if not rules.any_change or (found.kind == "new" and self.is_in_a_new_shop):
            return None
        if found.kind in ("new", "back"):
            return f"is {found.kind}" + f": {self._shown(found)}" * bool(found.after)
        return "has gone" if found.kind == "gone" else "is sold out"

    def _shown(self, found: Difference) -> str:
        asking = "SELECT since, price, currency FROM prices WHERE offer = ? ORDER BY id"
        low = found.before and lowest(self.database.execute(asking, [found.offer]).fetchall())
        price = f"{found.after} {found.currency or ''}".strip()
        return price + f" (was {found.before})" * bool(found.before) + f", its {low}" * bool(low)

    def _news(self, found: Difference, words: str) -> News:
        name, url = self.database.execute("SELECT name, url FROM products WHERE id = ?", [self.product]).fetchone()
        name = ", ".join(map(as_a_name, filter(None, (name, found.variant)))) or "A product"
        return News(f"{name} {words}\n{url}", float(abs(_move(found))) if found.kind == "price" else 0)


def _move(found: Difference) -> Decimal:
    """In percent. From nothing, any price is a rise of 100."""
    before, after = Decimal(found.before or 0), Decimal(found.after or 0)
    return 100 * (after / before - 1) if before else Decimal(100)
