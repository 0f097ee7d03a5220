"""The history's file. docs/watching.md describes its tables, which people may query."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pagesight.common.databases import Step, open_database
from pagesight.common.errors import PagesightError
from pagesight.crawling import unchanged_pages
from pagesight.history.sightings import UNKNOWN_CORRECTIONS, address_key

_TABLES = """
CREATE TABLE runs (id INTEGER PRIMARY KEY, started_at TEXT NOT NULL, finished_at TEXT);
CREATE TABLE products (
    id INTEGER PRIMARY KEY, shop TEXT NOT NULL, url TEXT NOT NULL,
    name TEXT, sku TEXT, gtin TEXT, brand TEXT, mpn TEXT, image TEXT,
    seen_at TEXT NOT NULL, is_gone INTEGER NOT NULL DEFAULT 0, found_from TEXT, plain_name TEXT
);
CREATE INDEX products_by_name ON products (shop, plain_name);
CREATE INDEX products_by_sku ON products (shop, sku) WHERE sku IS NOT NULL;
CREATE INDEX products_by_gtin ON products (shop, gtin) WHERE gtin IS NOT NULL;
CREATE TABLE addresses (address TEXT PRIMARY KEY, product INTEGER NOT NULL REFERENCES products) WITHOUT ROWID;
CREATE TABLE offers (
    id INTEGER PRIMARY KEY, product INTEGER NOT NULL REFERENCES products, variant TEXT, sku TEXT,
    price_is_corrected INTEGER, stock_is_corrected INTEGER
);
CREATE INDEX offers_by_product ON offers (product);
CREATE TABLE prices (
    id INTEGER PRIMARY KEY, offer INTEGER NOT NULL REFERENCES offers, since TEXT NOT NULL,
    price TEXT NOT NULL, currency TEXT, read_from TEXT
);
CREATE INDEX prices_by_offer ON prices (offer);
CREATE TABLE stock (
    id INTEGER PRIMARY KEY, offer INTEGER NOT NULL REFERENCES offers, since TEXT NOT NULL, availability TEXT NOT NULL
);
CREATE INDEX stock_by_offer ON stock (offer);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, at TEXT NOT NULL, kind TEXT NOT NULL,
    product INTEGER NOT NULL REFERENCES products, variant TEXT, before TEXT, after TEXT, currency TEXT
);
CREATE INDEX changes_by_run ON changes (run);
CREATE INDEX changes_by_time ON changes (at);
CREATE TABLE warnings (run INTEGER NOT NULL REFERENCES runs, shop TEXT NOT NULL, message TEXT NOT NULL);
CREATE TABLE alerts (id INTEGER PRIMARY KEY, recipient TEXT NOT NULL, message TEXT NOT NULL, state TEXT NOT NULL);
CREATE TABLE salt (salt BLOB NOT NULL);
INSERT INTO salt VALUES (randomblob(16));
CREATE TABLE sightings (source TEXT PRIMARY KEY, sighting TEXT NOT NULL, product INTEGER);
"""
_SECOND_VERSION = f"""
CREATE INDEX products_by_start ON products (found_from);
ALTER TABLE products ADD COLUMN variants_from TEXT;
ALTER TABLE products ADD COLUMN last_sighting BLOB;
ALTER TABLE offers ADD COLUMN standing TEXT;
ALTER TABLE offers ADD COLUMN listed_by TEXT DEFAULT '';
ALTER TABLE offers ADD COLUMN gtin TEXT;
ALTER TABLE offers ADD COLUMN stock_status TEXT;
ALTER TABLE products ADD COLUMN is_missed INTEGER NOT NULL DEFAULT 0;
CREATE TABLE seen_again (product INTEGER PRIMARY KEY, at TEXT NOT NULL);
CREATE TABLE seen_limits (source TEXT, amount TEXT, PRIMARY KEY (source, amount));
{unchanged_pages.TABLES}

CREATE TABLE corrections (key TEXT PRIMARY KEY, stored TEXT NOT NULL);
ALTER TABLE products ADD COLUMN corrections TEXT;
UPDATE products SET corrections = '{UNKNOWN_CORRECTIONS}' WHERE shop IN (
    SELECT shop FROM products JOIN offers ON product = products.id WHERE price_is_corrected OR stock_is_corrected
);
ALTER TABLE offers DROP COLUMN price_is_corrected;
ALTER TABLE offers DROP COLUMN stock_is_corrected;

CREATE TABLE health (subject TEXT, run INTEGER REFERENCES runs, gaps TEXT, PRIMARY KEY (run, subject));
INSERT INTO health
SELECT subject, (SELECT coalesce(max(id), 1) FROM runs WHERE started_at <= last AND finished_at IS NOT NULL), NULL
FROM (SELECT coalesce(found_from, shop) AS subject, max(seen_at) AS last FROM products GROUP BY 1);

CREATE TABLE limits (offer INTEGER, amount TEXT, currency TEXT, is_below INTEGER, PRIMARY KEY (offer, amount));
CREATE TABLE troubles (recipient TEXT, subject TEXT, trouble TEXT, PRIMARY KEY (recipient, subject));
ALTER TABLE alerts DROP COLUMN state;
ALTER TABLE alerts ADD COLUMN at TEXT;
ALTER TABLE alerts ADD COLUMN run INTEGER;
ALTER TABLE alerts ADD COLUMN size REAL NOT NULL DEFAULT 0;
ALTER TABLE alerts ADD COLUMN is_apart INTEGER NOT NULL DEFAULT 0;
"""


def open_history(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """For writing. Damage is found now, and not after hours of crawling."""
    if not create:
        _check_presence(path)
    if path.exists() and not os.access(path, os.W_OK):
        raise PagesightError(f"The history {path} is read-only.")
    database = open_database(path, "history", _versions())
    try:
        with naming_faults(path):
            if (verdict := one(database, "PRAGMA quick_check(1)")) != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
    except PagesightError:
        database.close()
        raise
    return database


@contextmanager
def reading_history(path: Path) -> Iterator[sqlite3.Connection]:
    """It leaves the file as it is, which may be read-only."""
    _check_presence(path)
    with closing(open_database(path, "history", _versions(), only_reads=True)) as database, naming_faults(path):
        yield database


def temporary_history() -> sqlite3.Connection:
    return open_database(None, "history", _versions())


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise PagesightError(f"The history {path} cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        advice = "Go back to a copy, or save what is left with the command .recover of sqlite3"
        raise PagesightError(f"The history {path} is damaged: {error}. {advice}.") from error


def one(database: sqlite3.Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None."""
    row = database.execute(query, values).fetchone()
    return row and row[0]


def _check_presence(path: Path) -> None:
    if not (path.is_file() and path.stat().st_size):
        raise PagesightError(f"There is no history {path}. `crawl` and `extract` make one with --history.")


def _versions() -> list[Step]:
    return [Step(_TABLES), Step(_SECOND_VERSION, _fill_second_version)]


def _fill_second_version(database: sqlite3.Connection) -> None:
    _key_addresses_anew(database)
    _date_alerts(database)


def _date_alerts(database: sqlite3.Connection) -> None:
    """Each ends with its product's address, and most likely tells of that product's last change."""
    dates = dict(database.execute("SELECT url, max(at) FROM changes JOIN products ON products.id = product GROUP BY 1"))
    last_run = one(database, "SELECT max(started_at) FROM runs")
    for number, message in database.execute("SELECT id, message FROM alerts").fetchall():
        at = dates.get(message.rpartition("\n")[2], last_run)
        database.execute("UPDATE alerts SET at = ? WHERE id = ?", (at, number))


def _key_addresses_anew(database: sqlite3.Connection) -> None:
    """The first version's keys lack `ref` and routes, which tell the products of some shops apart."""
    products = database.execute("SELECT url, id FROM products").fetchall()
    keyed = ((address_key(url), product) for url, product in products)
    database.executemany("INSERT OR IGNORE INTO addresses VALUES (?, ?)", keyed)
