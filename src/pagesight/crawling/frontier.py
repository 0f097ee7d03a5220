"""A crawl's state on disk: the pages that it knows of, and the products that it has found."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from pagesight.common.databases import Step, open_database
from pagesight.common.errors import PagesightError
from pagesight.crawling import feed_store, totals
from pagesight.crawling.habits import address_parts, link_families
from pagesight.crawling.shop import Shop
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Kind
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.store import LayoutStore
from pagesight.output.jsonl import json_line
from pagesight.record.product import is_newer
from pagesight.record.result import Result

# The column `barren` holds a task's `since_new`.
_TABLES = """
CREATE TABLE settings (settings TEXT);
CREATE TABLE shops (number INTEGER PRIMARY KEY, state TEXT);
CREATE TABLE pages (key TEXT UNIQUE, shop INTEGER, url TEXT, kind INTEGER, barren INTEGER, state INTEGER, error TEXT);
CREATE INDEX in_turn ON pages (shop, state, kind, barren);
CREATE TABLE seen (shop TEXT, sign BLOB, PRIMARY KEY (shop, sign)) WITHOUT ROWID;
CREATE TABLE products (record BLOB);
"""
_SECOND_VERSION = f"""
ALTER TABLE pages ADD COLUMN edition INTEGER DEFAULT 0;
ALTER TABLE pages ADD COLUMN label TEXT DEFAULT '';
DROP INDEX in_turn;
CREATE INDEX in_turn ON pages (shop, state, edition, kind, barren);
CREATE TABLE IF NOT EXISTS cards (key TEXT PRIMARY KEY, card TEXT) WITHOUT ROWID;
{address_parts.TABLES} {link_families.TABLES} {totals.TABLES} {feed_store.TABLES}
"""


class State(IntEnum):
    WAITING = 0
    TAKEN = 1
    READ = 2
    NEITHER = 3  # read, and neither a product nor a listing
    FAILED = 4
    PASSED_OVER = 5
    MERGED = 6  # another address of a page that is known


_GIVEN_UP = (State.NEITHER, State.PASSED_OVER)


class Unread(NamedTuple):
    """The pages of one state, kind and error."""

    state: State
    kind: Kind
    error: str | None
    is_of_another_edition: bool
    pages: int
    example: str


def open_state(path: Path | None) -> sqlite3.Connection:
    return open_database(path, "crawl", [Step(_TABLES), Step(_SECOND_VERSION)])


class Frontier:
    def __init__(self, path: Path | None, settings: Mapping[str, Any]):
        """Without a path it is temporary. `settings` must be those that the crawl began with."""
        self.database, self._is_kept = open_state(path), path is not None
        self.layouts = LayoutStore(self.database)
        with self.database:
            stored = self.database.execute("SELECT settings FROM settings").fetchone()
            if not stored:
                self.database.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])
            self.database.execute("UPDATE pages SET state = ? WHERE state = ?", (State.WAITING, State.TAKEN))
        if stored and (changed := _changed(json.loads(stored[0]), settings)):
            self.close()
            raise PagesightError(f"The crawl in {path} began with other {changed[0]}. Give those, or begin anew.")
        self.waiting = self._count(State.WAITING)

    def step(self) -> AbstractContextManager[sqlite3.Connection]:
        """All that is done inside it is kept, or none of it."""
        return self.database

    def shop(self, number: int) -> Shop:
        stored = self.database.execute("SELECT state FROM shops WHERE number = ?", [number]).fetchone()
        return Shop(**json.loads(stored[0])) if stored else Shop(number)

    def save(self, shop: Shop) -> None:
        self.database.execute("REPLACE INTO shops VALUES (?, ?)", (shop.number, json.dumps(vars(shop))))

    def add(self, task: Task) -> bool:
        """Gives whether it is new. One that is waiting moves up. An item that passed for none gets a second look."""
        asking = "SELECT state, edition, kind, barren FROM pages WHERE key = ?"
        known, place = self.database.execute(asking, [task.key]).fetchone(), (task.edition, task.kind, task.since_new)
        moving = "UPDATE pages SET state = 0, edition = ?, kind = ?, barren = ? WHERE key = ?"
        if not known:
            adding = "INSERT INTO pages VALUES (?, ?, ?, ?, ?, 0, NULL, ?, ?)"
            self.database.execute(
                adding, (task.key, task.shop, task.url, task.kind, task.since_new, task.edition, task.label)
            )
            self.waiting += 1
        elif known[0] == State.WAITING and place < known[1:]:
            self.database.execute(moving, (*place, task.key))
        elif task.kind == Kind.ITEM and known[2] not in (Kind.ITEM, Kind.START) and known[0] in _GIVEN_UP:
            self.database.execute(moving, (*place, task.key))
            self.waiting += 1
        return not known

    def take(self, shop: int, edition: int, last_kind: Kind = Kind.NARROWER) -> Task | None:
        """Of this edition or an earlier one."""
        asking = "SELECT key, shop, url, kind, barren, edition, label FROM pages WHERE shop = ? AND state = 0"
        first = f"{asking} AND edition <= ? ORDER BY edition, kind, barren LIMIT 1"
        if not (row := self.database.execute(first, (shop, edition)).fetchone()) or row[3] > last_kind:
            return None
        self.mark(row[0], State.TAKEN)
        self.waiting -= 1
        return Task(*row)._replace(kind=Kind(row[3]))

    def take_now(self, key: str) -> bool:
        """Out of its turn. Gives whether it was waiting."""
        was_waiting = self._change("state = ? WHERE key = ? AND state = 0", State.TAKEN, key)
        self.waiting -= was_waiting
        return bool(was_waiting)

    def next_edition(self, shop: int) -> int | None:
        return self.database.execute("SELECT min(edition) FROM pages WHERE shop = ? AND state = 0", [shop]).fetchone()[
            0
        ]

    def rekey(self, shop: int, key_of: Callable[[str], str]) -> None:
        """Once more is known of a shop's addresses. A page that has been opened keeps its row, and gets a second."""
        asking = "SELECT key, shop, url, kind, barren, edition, label, state FROM pages WHERE shop = ?"
        rows = self.database.execute(f"{asking} ORDER BY state IN (0, ?), rowid", (shop, State.MERGED)).fetchall()
        for *columns, state in rows:
            task = Task(*columns)
            if (key := key_of(task.url)) == task.key:
                if state == State.MERGED:
                    self.mark(key, State.WAITING)
            elif task.kind > Kind.IN_SITEMAP or state != State.WAITING:  # a sitemap names each page once
                self.add(task._replace(key=key))
                if state in (State.WAITING, State.MERGED):
                    self.mark(task.key, State.MERGED)
                else:
                    self.strike(key)
        self.waiting = self._count(State.WAITING)

    def keep_card(self, key: str, card: Card) -> None:
        self.database.execute("INSERT OR IGNORE INTO cards VALUES (?, ?)", (key, json.dumps(card)))

    def card(self, key: str) -> Card | None:
        stored = self.database.execute("SELECT card FROM cards WHERE key = ?", [key]).fetchone()
        return stored and Card(*json.loads(stored[0]))

    def mark(self, key: str, state: State, error: str | None = None) -> None:
        self.database.execute("UPDATE pages SET state = ?, error = ? WHERE key = ?", (state, error, key))

    def strike(self, key: str) -> None:
        """For a page that needs no visit."""
        self.waiting -= self._change("state = ? WHERE key = ? AND state = 0", State.READ, key)

    def pass_over(self, key: str, why: str) -> None:
        self.waiting -= self._change("state = ?, error = ? WHERE key = ? AND state = 0", State.PASSED_OVER, why, key)

    def put_off(self, key: str, edition: int) -> None:
        self.waiting += self._change("state = 0, edition = ? WHERE key = ?", edition, key)

    def reopen_item(self, key: str) -> None:
        """For one whose card has not given its record after all."""
        was_struck = "kind = ?, state = 0 WHERE key = ? AND state IN (?, ?)"
        self.waiting += self._change(was_struck, Kind.ITEM, key, State.READ, State.PASSED_OVER)

    def reopen_passed_over(self, shop: int) -> None:
        """They are judged again."""
        self.waiting += self._change(
            "state = 0 WHERE shop = ? AND state = ? AND error IS NULL", shop, State.PASSED_OVER
        )

    def reopen_links(self, shop: int) -> None:
        """All but the start, the sitemaps and the items."""
        self.waiting += self._change(
            "state = 0 WHERE shop = ? AND state > 1 AND state != ? AND kind >= ?", shop, State.MERGED, Kind.CATEGORY
        )

    def retry_failed(self) -> None:
        self.waiting += self._change("state = 0 WHERE state = ?", State.FAILED)

    def has_any_new(self, site: str, signs: Iterable[bytes]) -> bool:
        """From now on they have all been seen."""
        rows = ((site, sign) for sign in signs)
        return self.database.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", rows).rowcount > 0

    def has_seen(self, site: str, sign: bytes) -> bool:
        return bool(self.database.execute("SELECT 1 FROM seen WHERE shop = ? AND sign = ?", (site, sign)).fetchone())

    def keep(self, product: Result) -> None:
        """Only a crawl that may be resumed needs them again."""
        if self._is_kept:
            self.database.execute("INSERT INTO products VALUES (?)", [zlib.compress(json_line(product.to_dict()), 1)])

    def records(self) -> Iterator[dict[str, Any]]:
        stored = self.database.execute("SELECT record FROM products ORDER BY rowid")
        return (json.loads(zlib.decompress(record)) for (record,) in stored)

    def unread(self, shop: int) -> list[Unread]:
        counting = "SELECT state, kind, error, edition > 0, count(*), min(url) FROM pages WHERE shop = ?"
        grouped = f"{counting} AND state NOT IN (?, ?, ?) GROUP BY 1, 2, 3, 4"
        rows = self.database.execute(grouped, (shop, State.READ, State.NEITHER, State.MERGED))
        return [Unread(State(state), Kind(kind), *rest) for state, kind, *rest in rows]

    def close(self) -> None:
        self.database.close()

    def _change(self, how: str, *values: object) -> int:
        return self.database.execute(f"UPDATE pages SET {how}", values).rowcount

    def _count(self, state: State) -> int:
        return self.database.execute("SELECT count(*) FROM pages WHERE state = ?", [state]).fetchone()[0]


def _changed(stored: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    """A field that was added to pagesight since the crawl began is no change."""
    fields = [name for name in settings["fields"] if name in stored["fields"] or not is_newer(name)]
    return [key for key, value in {**settings, "fields": fields}.items() if stored[key] != value]
