"""A studio's SQLite file and its versions. Each write is on disk when it returns."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError

# Values of `undone`. A higher one can be redone, the highest first.
STANDS, WITHDRAWN = 0, 1

_FIRST_SCHEMA = """
CREATE TABLE IF NOT EXISTS fields (name TEXT PRIMARY KEY, type TEXT NOT NULL, removed INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS pages (
    id TEXT PRIMARY KEY, source TEXT NOT NULL, site TEXT NOT NULL, title TEXT NOT NULL, more TEXT NOT NULL,
    added_at TEXT NOT NULL, removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY, page TEXT NOT NULL REFERENCES pages, field TEXT NOT NULL REFERENCES fields,
    kind TEXT NOT NULL, author TEXT NOT NULL, purpose TEXT NOT NULL, xpaths TEXT NOT NULL, texts TEXT NOT NULL,
    accepted_from TEXT, imported INTEGER NOT NULL, made_at TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS labels_by_page ON labels (page);
CREATE TABLE IF NOT EXISTS guesses (
    page TEXT NOT NULL REFERENCES pages, field TEXT NOT NULL, model TEXT NOT NULL, xpath TEXT, text TEXT,
    certainty REAL NOT NULL, PRIMARY KEY (page, field)
);
CREATE TABLE IF NOT EXISTS checks (
    author TEXT NOT NULL, test TEXT NOT NULL, item TEXT NOT NULL, passed INTEGER NOT NULL,
    PRIMARY KEY (author, test, item)
);
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""
# Labels that were made together share an `action`, and are undone together.
_SECOND_SCHEMA = """
ALTER TABLE fields ADD many INTEGER NOT NULL DEFAULT 0;
ALTER TABLE labels ADD action INTEGER;
UPDATE labels SET action = id;
"""
# A label keeps the type that it was made for. Those that version 2 had set aside, with -1, no longer know theirs.
# Its `actor` may undo it, and so may that of a change to a field.
_THIRD_SCHEMA = """
ALTER TABLE labels ADD type TEXT;
ALTER TABLE labels ADD many INTEGER;
ALTER TABLE labels ADD actor TEXT;
UPDATE labels SET (type, many) = (SELECT type, many FROM fields WHERE name = field) WHERE undone >= 0;
UPDATE labels SET actor = author WHERE kind = 'person' AND NOT imported;
UPDATE labels SET undone = 0 WHERE undone < 0;
CREATE TABLE field_changes (
    action INTEGER PRIMARY KEY, actor TEXT NOT NULL, field INTEGER NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
"""
_STEPS = (_FIRST_SCHEMA, _SECOND_SCHEMA, _THIRD_SCHEMA)  # each leads to the next version
VERSION = len(_STEPS)


class Database:
    def __init__(self, path: Path):
        self._path = path
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database:
                if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                    raise PagesightError(f"{path} has schema version {version}. Upgrade pagesight to open it.")
                database.execute("PRAGMA journal_mode = WAL")
                steps = "".join(_STEPS[version:])
                database.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {VERSION}; COMMIT;")
        except sqlite3.DatabaseError as error:
            raise PagesightError(f"{path} cannot be opened as a studio's database: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """No other writer comes between what it reads and what it writes."""
        with self._connected() as database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def run(self, sql: str, *values: object) -> list[dict[str, Any]]:
        with self._connected() as database:
            return list(map(dict, database.execute(sql, values)))

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA synchronous = FULL")
            database.execute("PRAGMA foreign_keys = ON")
            yield database
