"""Alerts through Apprise. Their addresses hold secrets, so the history keeps only a salted digest of each."""

import hashlib
import logging
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.history.database import one
from pagesight.history.ledger import Difference
from pagesight.history.sightings import Sighting
from pagesight.products.stock_words import IN_STOCK
from pagesight.values.numbers import parse_typed_amount

LIMIT_COLUMN = "alert_below"

_WAITING, _SENDING = "waiting", "sending"
_FAILURES = 3  # after which a recipient is left for the next run


@dataclass
class Alerts:
    addresses: Sequence[str] = field(default=(), repr=False)
    below: Decimal | None = None
    drop: Decimal | None = None  # percent
    restock: bool = False

    def __post_init__(self) -> None:
        self._services = [_service(address, place) for place, address in enumerate(self.addresses, 1)]
        self._digests: list[str] = []

    def queue(self, database: sqlite3.Connection, change: Difference, seen: Sighting) -> None:
        if self.addresses and (news := self._news(change, seen)):
            name = ", ".join(filter(None, (seen.description.get("name"), change.variant))) or "A product"
            rows = [(digest, f"{name} {news}\n{seen.url}", _WAITING) for digest in self._recipients(database)]
            database.executemany("INSERT INTO alerts VALUES (NULL, ?, ?, ?)", rows)

    def send(self, database: sqlite3.Connection) -> list[str]:
        """Gives warnings. An alert is marked before it goes, so that a kill never sends it twice."""
        with database:
            unsure = database.execute("DELETE FROM alerts WHERE state = ? RETURNING message", [_SENDING]).fetchall()
        warnings = [
            f"A run was killed while it sent this alert, which may not have arrived: {text}" for (text,) in unsure
        ]
        for place, (service, digest) in enumerate(zip(self._services, self._recipients(database), strict=True), 1):
            failures = 0
            for number, message in database.execute(
                "SELECT id, message FROM alerts WHERE recipient = ?", [digest]
            ).fetchall():
                failures += failures < _FAILURES and not _deliver(database, service, number, message)
            if left := one(database, "SELECT count(*) FROM alerts WHERE recipient = ?", digest):
                warnings.append(f"Alert address {place} did not take {left:,} of its alerts. The next run tries again.")
        return warnings

    def _news(self, change: Difference, seen: Sighting) -> str | None:
        if change.kind in ("availability", "back"):
            is_on_sale = any(offer.availability == IN_STOCK for offer in seen.offers)
            is_restocked = change.after == IN_STOCK or (change.kind == "back" and is_on_sale)
            return "is in stock again" if self.restock and is_restocked else None
        if not change.after:
            return None
        price, before = Decimal(change.after), Decimal(change.before or "Infinity")
        shown = f"{change.after} {change.currency or ''}".strip() + (f" (was {change.before})" if change.before else "")
        # A limit for all products would fire for half of a shop on its first crawl.
        limit = parse_typed_amount(seen.limit) if seen.limit else self.below if change.before else None
        if limit and price < limit <= before:
            return f"is below {limit}: {shown}"
        if self.drop is not None and change.before and (fall := 100 * (1 - price / before)) >= self.drop and fall > 0:
            return f"fell by {fall:.0f}%: {shown}"
        return None

    def _recipients(self, database: sqlite3.Connection) -> list[str]:
        if not self._digests:
            salt = one(database, "SELECT salt FROM salt")
            self._digests = [
                hashlib.pbkdf2_hmac("sha256", text.encode(), salt, 100_000).hex() for text in self.addresses
            ]
        return self._digests


def _service(address: str, place: int) -> Any:
    require("alerts", "--alert")
    from apprise import Apprise

    logger = logging.getLogger("apprise")  # its messages quote the address
    logger.disabled, logger.propagate = True, False
    if not (service := Apprise(address)):
        raise PagesightError(f"Alert address {place} is none that Apprise knows, such as ntfy://TOPIC or mailto://….")
    return service


def _deliver(database: sqlite3.Connection, service: Any, number: int, message: str) -> bool:
    with database:
        database.execute("UPDATE alerts SET state = ? WHERE id = ?", (_SENDING, number))
    has_arrived = bool(service.notify(title="pagesight", body=message, body_format="text"))
    with database:
        if has_arrived:
            database.execute("DELETE FROM alerts WHERE id = ?", [number])
        else:
            database.execute("UPDATE alerts SET state = ? WHERE id = ?", (_WAITING, number))
    return has_arrived
