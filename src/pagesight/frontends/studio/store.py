"""A studio's database. Labels are only ever added or marked as undone, and each write is on disk when it returns."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.fetching.responses import now
from pagesight.values import FieldType

VERSION = 1

PERSON = "person"
# What a label is for.
WORK, REFERENCE, RULING, TRIAL = "work", "reference", "ruling", "trial"

_SCHEMA = f"""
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
PRAGMA user_version = {VERSION};
"""


@dataclass(frozen=True)
class Label:
    page: str
    field: str
    kind: str  # of its author: a person, a model, a table, markup
    author: str
    xpaths: Sequence[str]  # none, with no values either: not on this page
    values: Sequence[str]
    purpose: str = WORK
    accepted_from: str | None = None  # the model whose guess a person confirmed
    imported: bool = False


class Store:
    def __init__(self, path: Path):
        self._path = path
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database:
                if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                    raise PagesightError(f"{path} has schema version {version}. Upgrade pagesight to open it.")
                database.execute("PRAGMA journal_mode = WAL")
                database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
        except sqlite3.DatabaseError as error:
            raise PagesightError(f"{path} cannot be opened as a studio's database: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA synchronous = FULL")
            database.execute("PRAGMA foreign_keys = ON")
            yield database

    def run(self, sql: str, *values: object) -> list[dict[str, Any]]:
        with self.transaction() as database:
            return list(map(dict, database.execute(sql, values)))

    def fields(self) -> dict[str, FieldType]:
        return {
            row["name"]: FieldType(row["type"])
            for row in self.run("SELECT * FROM fields WHERE NOT removed ORDER BY rowid")
        }

    def define_field(self, name: str, kind: FieldType) -> None:
        """Also brings back a removed field, with its labels."""
        labelled = "SELECT type FROM fields JOIN labels ON field = name WHERE name = ? AND type != ? AND NOT undone"
        if other := self.run(labelled, name, kind):
            raise PagesightError(f"The field {name} already has labels of the type {other[0]['type']}.")
        self.run(
            "INSERT INTO fields VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET type = excluded.type, removed = 0",
            name,
            kind,
        )

    def pages(self) -> dict[str, dict[str, Any]]:
        return {
            row["id"]: row | {"more": json.loads(row["more"])}
            for row in self.run("SELECT * FROM pages WHERE NOT removed ORDER BY rowid")
        }

    def labels(self, page: str | None = None, purpose: str | None = None) -> list[Label]:
        """Each author's latest for each field and purpose, oldest first."""
        rows = self.run(
            "SELECT *, max(id) FROM labels WHERE NOT undone AND field IN (SELECT name FROM fields WHERE NOT removed)"
            " AND page IN (SELECT id FROM pages WHERE NOT removed)"
            f" {'AND page = ?' if page else ''} {'AND purpose = ?' if purpose else ''}"
            " GROUP BY page, field, kind, author, purpose ORDER BY id",
            *filter(None, [page, purpose]),
        )
        return list(map(_label, rows))

    def add_labels(self, labels: Sequence[Label]) -> None:
        columns = "page, field, kind, author, xpaths, texts, purpose, accepted_from, imported, made_at"
        rows = [[*map(_as_column, vars(label).values()), now()] for label in labels]
        with self.transaction() as database:
            database.executemany(f"INSERT INTO labels ({columns}) VALUES ({', '.join('?' * 10)})", rows)

    def undo(self, author: str) -> Label | None:
        """This person's latest label, which uncovers the one before it."""
        latest = (
            "SELECT max(id) FROM labels WHERE author = ? AND kind = ? AND purpose != ? AND NOT undone AND NOT imported"
        )
        rows = self.run(f"UPDATE labels SET undone = 1 WHERE id = ({latest}) RETURNING *", author, PERSON, REFERENCE)
        return _label(rows[0]) if rows else None

    def setting(self, name: str) -> Any:
        return next(
            (json.loads(row["value"]) for row in self.run("SELECT value FROM settings WHERE name = ?", name)), None
        )

    def save_setting(self, name: str, value: Any) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))


def _as_column(value: object) -> object:
    return json.dumps(value) if isinstance(value, list | tuple) else value


def _label(row: dict[str, Any]) -> Label:
    return Label(
        **{key: row[key] for key in ("page", "field", "kind", "author")},
        xpaths=json.loads(row["xpaths"]),
        values=json.loads(row["texts"]),
        purpose=row["purpose"],
        accepted_from=row["accepted_from"],
        imported=bool(row["imported"]),
    )
