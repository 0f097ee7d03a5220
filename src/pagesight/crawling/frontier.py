"""A crawl's state on disk: the pages that it knows of, and the products that it has found."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from pagesight.common.databases import open_database
from pagesight.common.errors import PagesightError
from pagesight.crawling.visit import Kind
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.guide import Guide
from pagesight.layouts.store import LayoutStore
from pagesight.output.jsonl import json_line
from pagesight.record.product import is_newer
from pagesight.values.addresses import page_key

VERSION = 1

# The column `barren` holds a task's `since_new`.
_TABLES = """
CREATE TABLE settings (settings TEXT);
CREATE TABLE shops (number INTEGER PRIMARY KEY, state TEXT);
CREATE TABLE pages (key TEXT UNIQUE, shop INTEGER, url TEXT, kind INTEGER, barren INTEGER, state INTEGER, error TEXT);
CREATE INDEX in_turn ON pages (shop, state, kind, barren);
CREATE TABLE seen (shop TEXT, sign BLOB, PRIMARY KEY (shop, sign)) WITHOUT ROWID;
CREATE TABLE products (record BLOB);
"""
_CARDS = "CREATE TABLE IF NOT EXISTS cards (key TEXT PRIMARY KEY, card TEXT) WITHOUT ROWID"


class State(IntEnum):
    WAITING = 0
    TAKEN = 1
    READ = 2
    NEITHER = 3  # read, and neither a product nor a listing
    FAILED = 4
    PASSED_OVER = 5


class Task(NamedTuple):
    key: str
    shop: int
    url: str
    kind: Kind
    since_new: int  # pages on the way here since the last that showed anything new
    guide: Guide | None = None

    @property
    def is_repeat(self) -> bool:
        return bool(self.guide and self.guide.is_repeat)


@dataclass
class Shop:
    number: int
    sites: list[str] = field(default_factory=list)  # its hosts, without "www."
    section: str | None = None  # the path that a start at one category keeps to
    pages: int = 0
    products: int = 0
    lists_cut_short: int = 0
    fruitless: dict[str, int] = field(default_factory=dict)  # by kind of link: pages in a row without anything new
    ways: dict[str, int] = field(default_factory=dict)  # how its pages were read, and how the audits went


def open_state(path: Path | None) -> sqlite3.Connection:
    return open_database(path, "crawl", VERSION, _TABLES)


class Frontier:
    def __init__(self, path: Path | None, settings: Mapping[str, Any]):
        """Without a path it is temporary. `settings` must be those that the crawl began with."""
        self._database = open_state(path)
        self.layouts = LayoutStore(self._database)
        with self._database:
            self._database.execute(_CARDS)
            stored = self._database.execute("SELECT settings FROM settings").fetchone()
            if not stored:
                self._database.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])
            self._database.execute("UPDATE pages SET state = ? WHERE state = ?", (State.WAITING, State.TAKEN))
        if stored and (changed := _changed(json.loads(stored[0]), settings)):
            self.close()
            raise PagesightError(f"The crawl in {path} began with other {changed[0]}. Give those, or begin anew.")
        self.waiting = self._count(State.WAITING)

    def step(self) -> AbstractContextManager[sqlite3.Connection]:
        """All that is done inside it is kept, or none of it."""
        return self._database

    def shop(self, number: int) -> Shop:
        stored = self._database.execute("SELECT state FROM shops WHERE number = ?", [number]).fetchone()
        return Shop(**json.loads(stored[0])) if stored else Shop(number)

    def save(self, shop: Shop) -> None:
        self._database.execute("REPLACE INTO shops VALUES (?, ?)", (shop.number, json.dumps(vars(shop))))

    def add(self, shop: int, url: str, kind: Kind, since_new: int = 0) -> None:
        """A page that is already waiting moves up. An item that was taken for no product gets a second look."""
        key = page_key(url)
        known = self._database.execute("SELECT kind, barren, state FROM pages WHERE key = ?", [key]).fetchone()
        if not known:
            self._database.execute(
                "INSERT INTO pages VALUES (?, ?, ?, ?, ?, 0, NULL)", (key, shop, url, kind, since_new)
            )
            self.waiting += 1
        elif known[2] == State.WAITING and (kind, since_new) < known[:2]:
            self._database.execute("UPDATE pages SET kind = ?, barren = ? WHERE key = ?", (kind, since_new, key))
        elif (
            kind == Kind.ITEM and known[0] not in (kind, Kind.START) and known[2] in (State.NEITHER, State.PASSED_OVER)
        ):
            self._database.execute("UPDATE pages SET kind = ?, state = 0 WHERE key = ?", (kind, key))
            self.waiting += 1

    def take(self, shop: int) -> Task | None:
        asking = "SELECT key, shop, url, kind, barren FROM pages WHERE shop = ? AND state = 0"
        if not (row := self._database.execute(f"{asking} ORDER BY kind, barren LIMIT 1", [shop]).fetchone()):
            return None
        self.mark(row[0], State.TAKEN)
        self.waiting -= 1
        return Task(*row)._replace(kind=Kind(row[3]))

    def keep_card(self, url: str, card: Card) -> None:
        self._database.execute("INSERT OR IGNORE INTO cards VALUES (?, ?)", (page_key(url), json.dumps(card)))

    def card(self, key: str) -> Card | None:
        stored = self._database.execute("SELECT card FROM cards WHERE key = ?", [key]).fetchone()
        return stored and Card(*json.loads(stored[0]))

    def mark(self, key: str, state: State, error: str | None = None) -> None:
        self._database.execute("UPDATE pages SET state = ?, error = ? WHERE key = ?", (state, error, key))

    def strike(self, shop: int, url: str) -> None:
        """For an address that needs no visit: a redirect has led there, or its card is enough."""
        self.add(shop, url, Kind.OTHER)
        striking = "UPDATE pages SET state = ? WHERE key = ? AND state = 0"
        self.waiting -= self._database.execute(striking, (State.READ, page_key(url))).rowcount

    def reopen(self, url: str) -> None:
        """For an item whose card has not given its record after all."""
        reopening = "UPDATE pages SET kind = ?, state = 0 WHERE key = ? AND state IN (?, ?)"
        self.waiting += self._database.execute(
            reopening, (Kind.ITEM, page_key(url), State.READ, State.PASSED_OVER)
        ).rowcount

    def retry_failed(self) -> None:
        self.waiting += self._database.execute("UPDATE pages SET state = 0 WHERE state = ?", [State.FAILED]).rowcount

    def is_new(self, site: str, signs: Iterable[bytes]) -> bool:
        """Whether none of these has been seen. From now on they all have."""
        rows = [(site, sign) for sign in set(signs)]
        return self._database.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", rows).rowcount == len(rows)

    def has_seen(self, site: str, sign: bytes) -> bool:
        return bool(self._database.execute("SELECT 1 FROM seen WHERE shop = ? AND sign = ?", (site, sign)).fetchone())

    def keep(self, record: Mapping[str, Any]) -> None:
        self._database.execute("INSERT INTO products VALUES (?)", [zlib.compress(json_line(record), 1)])

    def records(self) -> Iterator[dict[str, Any]]:
        stored = self._database.execute("SELECT record FROM products ORDER BY rowid")
        return (json.loads(zlib.decompress(record)) for (record,) in stored)

    def unread(self, shop: int) -> list[tuple[State, Kind, str | None, int, str]]:
        """For each state, kind and error of the pages that were not read: how many there are, and one address."""
        counting = "SELECT state, kind, error, count(*), min(url) FROM pages WHERE shop = ? AND state NOT IN (?, ?)"
        rows = self._database.execute(f"{counting} GROUP BY 1, 2, 3", (shop, State.READ, State.NEITHER))
        return [(State(state), Kind(kind), error, count, url) for state, kind, error, count, url in rows]

    def close(self) -> None:
        self._database.close()

    def _count(self, state: State) -> int:
        return self._database.execute("SELECT count(*) FROM pages WHERE state = ?", [state]).fetchone()[0]


def _changed(stored: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    """A field that was added to pagesight since the crawl began is no change."""
    fields = [name for name in settings["fields"] if name in stored["fields"] or not is_newer(name)]
    return [key for key, value in {**settings, "fields": fields}.items() if stored[key] != value]
