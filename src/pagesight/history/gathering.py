"""A run's sightings until they are written down, and which known product each one shows."""

import sqlite3
from collections.abc import Iterator
from decimal import Decimal

from pagesight.history import known_products
from pagesight.history.database import one
from pagesight.history.sightings import Outcome, Sighting

AT_ONCE = 1000  # sightings in memory


class Gathering:
    def __init__(self, database: sqlite3.Connection):
        self._database = database
        database.execute("CREATE TEMPORARY TABLE met (product INTEGER PRIMARY KEY, is_there INTEGER)")

    def __iter__(self) -> Iterator[tuple[int | None, Sighting]]:
        """Each with its product, if that is known. They may be changed meanwhile."""
        asking, last = f"SELECT rowid, product, sighting FROM sightings WHERE rowid > ? LIMIT {AT_ONCE}", 0
        while rows := self._database.execute(asking, [last]).fetchall():
            yield from ((product, Sighting.from_json(stored)) for _, product, stored in rows)
            last = rows[-1][0]

    def add(self, seen: Sighting, limit: Decimal | None = None) -> None:
        """`limit` is from its row in a list, which may have further rows for it."""
        if limit:
            self._database.execute("INSERT OR IGNORE INTO seen_limits VALUES (?, ?)", (_key(seen), str(limit)))
        if not limit and (product := self._as_it_was(seen)):  # as most are, and those need no further look
            self._database.execute("REPLACE INTO seen_again VALUES (?, ?)", (product, seen.at))
        else:
            self.keep(seen)

    def keep(self, seen: Sighting, product: int | None = None) -> None:
        keeping = "INSERT INTO sightings VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET sighting = ?2, product = ?3"
        self._database.execute(keeping, (_key(seen), seen.to_json(), product))

    def forget(self) -> None:
        for table in ("sightings", "seen_again", "seen_limits"):
            self._database.execute(f"DELETE FROM {table}")

    def limits_of(self, seen: Sighting) -> list[Decimal]:
        rows = self._database.execute("SELECT amount FROM seen_limits WHERE source = ?", [_key(seen)])
        return [Decimal(amount) for (amount,) in rows]

    def unchanged(self) -> dict[str, int]:
        """By shop, the number of products that are as they were."""
        counting = "SELECT shop, count(*) FROM seen_again JOIN products ON id = product GROUP BY shop"
        return dict(self._database.execute(counting))

    def identify(self) -> None:
        """By address first, so that a description can only claim a product that is not at its address."""
        with self._database as database:
            database.execute("DELETE FROM met")
            database.execute("INSERT INTO met SELECT product, 1 FROM seen_again")
            reached: dict[str, int] = {}
            for _, seen in self:
                self._assign(seen, product := known_products.by_address(database, seen))
                if product and seen.outcome == Outcome.PRODUCT and len(set(seen.addresses)) > 1:
                    reached[seen.addresses[1]] = product
            for product, seen in self:
                if product is None and seen.outcome == Outcome.PRODUCT:
                    led_here = reached.get(seen.addresses[1])  # an old address may redirect to this one
                    self._assign(seen, led_here or known_products.by_description(database, seen))

    def is_met(self, product: int) -> bool:
        return bool(one(self._database, "SELECT 1 FROM met WHERE product = ?", product))

    def is_there(self, product: int) -> bool:
        return bool(one(self._database, "SELECT is_there FROM met WHERE product = ?", product))

    def displaced(self, seen: Sighting, product: int | None) -> set[int]:
        """The products whose address now shows another one, or redirects to it."""
        if seen.outcome != Outcome.PRODUCT:
            return set()
        former = (known_products.known_at(self._database, address) for address in set(seen.addresses))
        return {other for other in former if other and other != product}

    def _assign(self, seen: Sighting, product: int | None) -> None:
        meeting = "INSERT INTO met VALUES (?1, ?2) ON CONFLICT DO UPDATE SET is_there = max(is_there, ?2)"
        self.keep(seen, product)
        if product is not None:
            self._database.execute(meeting, (product, seen.outcome != Outcome.GONE))
        for former in self.displaced(seen, product):
            self._database.execute(meeting, (former, False))

    def _as_it_was(self, seen: Sighting) -> int | None:
        """The product whose last sighting was the same in all but its time."""
        if seen.outcome != Outcome.PRODUCT or seen.failure:
            return None
        asking = "SELECT id FROM addresses JOIN products ON id = product WHERE address = ? AND last_sighting = ?"
        return one(self._database, f"{asking} AND seen_at <= ?", seen.addresses[1], seen.digest, seen.at)


def _key(seen: Sighting) -> str:
    return seen.source.encode(errors="replace").decode()
