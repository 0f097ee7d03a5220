"""The entries of one shop's feed, in the crawl's state."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from decimal import Decimal

from pagesight.products.feeds.platform import Entry

TABLES = """
CREATE TABLE feed (shop INTEGER, id TEXT, parent TEXT, key TEXT, entry TEXT, UNIQUE (shop, id));
CREATE INDEX feed_by_parent ON feed (shop, parent);
CREATE INDEX feed_by_key ON feed (key);
"""


class FeedStore:
    def __init__(self, database: sqlite3.Connection, shop: int):
        self._database, self._shop = database, shop

    def clear(self) -> None:
        self._database.execute("DELETE FROM feed WHERE shop = ?", [self._shop])

    def keep(self, keyed: Iterable[tuple[str, Entry]]) -> None:
        rows = ((self._shop, entry.id, entry.parent, key, json.dumps(entry, default=_plainly)) for key, entry in keyed)
        self._database.executemany("REPLACE INTO feed VALUES (?, ?, ?, ?, ?)", rows)

    def drop(self, keys: Iterable[str]) -> None:
        self._database.executemany("DELETE FROM feed WHERE shop = ? AND key = ?", ((self._shop, key) for key in keys))

    def count(self) -> int:
        """Of all entries, variants too."""
        return self._database.execute("SELECT count(*) FROM feed WHERE shop = ?", [self._shop]).fetchone()[0]

    def keys(self) -> list[str]:
        """Of its products."""
        asking = "SELECT key FROM feed WHERE shop = ? AND parent IS NULL ORDER BY rowid"
        return [key for (key,) in self._database.execute(asking, [self._shop])]

    def product(self, key: str) -> Entry | None:
        return next(self._entries("key = ? AND parent IS NULL", key), None)

    def products(self) -> Iterator[Entry]:
        return self._entries("parent IS NULL ORDER BY rowid")

    def products_with_parts(self) -> list[Entry]:
        return list(self._entries("parent IS NULL AND json_array_length(entry, '$.variant_ids')"))

    def parts_of(self, product: Entry) -> list[Entry]:
        return list(self._entries("parent = ?", product.id))

    def _entries(self, condition: str, *values: object) -> Iterator[Entry]:
        rows = self._database.execute(f"SELECT entry FROM feed WHERE shop = ? AND {condition}", (self._shop, *values))
        return (Entry.from_json(json.loads(entry)) for (entry,) in rows)


def _plainly(value: object) -> object:
    return f"{value:f}" if isinstance(value, Decimal) else vars(value)
