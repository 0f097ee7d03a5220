"""The history's file. docs/watching.md describes its tables, which people may query."""

import sqlite3
from pathlib import Path
from typing import Any

from pagesight.common.databases import Step, open_database
from pagesight.common.errors import PagesightError
from pagesight.crawling import unchanged_pages
from pagesight.history.sightings import address_key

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
CREATE TABLE seen_again (product INTEGER PRIMARY KEY, at TEXT NOT NULL);
{unchanged_pages.TABLES}
"""


def open_history(path: Path, *, create: bool = False) -> sqlite3.Connection:
    if not create and not (path.is_file() and path.stat().st_size):
        raise PagesightError(f"There is no history {path}. `crawl` and `extract` make one with --history.")
    return open_database(path, "history", [Step(_TABLES), Step(_SECOND_VERSION, _key_addresses_anew)])


def one(database: sqlite3.Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None."""
    row = database.execute(query, values).fetchone()
    return row and row[0]


def _key_addresses_anew(database: sqlite3.Connection) -> None:
    """The first version's keys lack `ref` and routes, which tell the products of some shops apart."""
    products = database.execute("SELECT url, id FROM products").fetchall()
    keyed = ((address_key(url), product) for url, product in products)
    database.executemany("INSERT OR IGNORE INTO addresses VALUES (?, ?)", keyed)
