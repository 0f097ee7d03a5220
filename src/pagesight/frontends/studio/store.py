"""A studio's database. Labels are only ever added or marked as undone, and each write is on disk when it returns."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.fetching.responses import now
from pagesight.record.schema import FieldSpec, FieldType

VERSION = 2

PERSON = "person"
# What a label is for.
WORK, REFERENCE, RULING, TRIAL = "work", "reference", "ruling", "trial"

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
_STEPS = (_FIRST_SCHEMA, _SECOND_SCHEMA)  # each leads to the next version

# Values of `undone`. A label is set aside while it does not fit its field's type. A higher one can be redone.
_SET_ASIDE, _STANDS, _WITHDRAWN = -1, 0, 1
_IN_USE = "field IN (SELECT name FROM fields WHERE NOT removed) AND page IN (SELECT id FROM pages WHERE NOT removed)"
_BY_PERSON = f"author = ? AND kind = '{PERSON}' AND NOT imported AND {_IN_USE}"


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
    is_list: bool = False  # its values are members, and not alternatives


class Store:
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
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA synchronous = FULL")
            database.execute("PRAGMA foreign_keys = ON")
            yield database

    def run(self, sql: str, *values: object) -> list[dict[str, Any]]:
        with self.transaction() as database:
            return list(map(dict, database.execute(sql, values)))

    def fields(self, *, removed: bool = False) -> dict[str, FieldSpec]:
        rows = self.run("SELECT * FROM fields WHERE removed = ? ORDER BY rowid", removed)
        return {row["name"]: FieldSpec(FieldType(row["type"]), bool(row["many"])) for row in rows}

    def define_field(self, name: str, spec: FieldSpec, refit: Callable[[Label], Label | None]) -> int:
        """Also brings back a removed field. If its type changes, gives the number of labels that are set aside."""
        before = (self.fields() | self.fields(removed=True)).get(name, spec)
        with self.transaction() as database:
            database.execute(
                "INSERT INTO fields VALUES (?1, ?2, 0, ?3) ON CONFLICT DO UPDATE SET type = ?2, many = ?3, removed = 0",
                (name, spec.type, spec.many),
            )
            if before == spec:
                return 0
            latest = (
                "SELECT *, max(id) FROM labels WHERE field = ? AND undone <= ? GROUP BY page, kind, author, purpose"
            )
            rows, unfitting = database.execute(f"{latest} ORDER BY id", (name, _STANDS)).fetchall(), 0
            database.execute("UPDATE labels SET undone = ? WHERE field = ?", (_WITHDRAWN, name))
            database.execute("DELETE FROM guesses WHERE field = ?", (name,))
            for row in rows:
                label = _label(row, before)
                if row["undone"]:  # it is of an earlier type
                    label = replace(label, is_list=len(label.xpaths) == len(label.values) > 1)
                fitted = refit(label)
                _insert(database, [fitted or label], _STANDS if fitted else _SET_ASIDE)
                unfitting += not (fitted or row["undone"])
        return unfitting

    def rename_field(self, name: str, new_name: str) -> None:
        if new_name in self.fields():
            raise PagesightError(f"There already is a field {new_name}.")
        with self.transaction() as database:
            database.execute("DELETE FROM guesses WHERE field IN (?, ?)", (name, new_name))
            database.execute("PRAGMA defer_foreign_keys = ON")
            # A removed field of that name keeps its labels, under another.
            for names in ((f"{new_name}, removed before {now()}", new_name), (new_name, name)):
                database.execute("UPDATE fields SET name = ? WHERE name = ?", names)
                database.execute("UPDATE labels SET field = ? WHERE field = ?", names)

    def pages(self) -> dict[str, dict[str, Any]]:
        return {
            row["id"]: row | {"more": json.loads(row["more"])}
            for row in self.run("SELECT * FROM pages WHERE NOT removed ORDER BY rowid")
        }

    def labels(self, page: str | None = None, purpose: str | None = None) -> list[Label]:
        """Each author's latest for each field and purpose, oldest first."""
        return self._labels(
            f"SELECT *, max(id) FROM labels WHERE NOT undone AND {_IN_USE}"
            f" {'AND page = ?' if page else ''} {'AND purpose = ?' if purpose else ''}"
            " GROUP BY page, field, kind, author, purpose ORDER BY id",
            *filter(None, [page, purpose]),
        )

    def ever_imported(self, page: str) -> list[Label]:
        return self._labels(f"SELECT * FROM labels WHERE page = ? AND imported AND {_IN_USE}", page)

    def add_labels(self, labels: Sequence[Label]) -> None:
        with self.transaction() as database:
            for author in {label.author for label in labels}:  # a new step ends what could be redone
                database.execute(
                    "UPDATE labels SET undone = ?1 WHERE author = ?2 AND undone > ?1", (_WITHDRAWN, author)
                )
            _insert(database, labels)

    def withdraw(self, purpose: str, page: str, field: str | None = None) -> None:
        """Whoever made them."""
        chosen = "purpose = ? AND page = ? AND field = coalesce(?, field)"
        self.run(f"UPDATE labels SET undone = ? WHERE {chosen}", _WITHDRAWN, purpose, page, field)

    def undo(self, author: str) -> list[Label]:
        """This person's latest step, which uncovers the labels before it."""
        latest = f"SELECT max(action) FROM labels WHERE NOT undone AND {_BY_PERSON}"
        mark = f"(SELECT max(max(undone), {_WITHDRAWN}) + 1 FROM labels)"
        change = f"UPDATE labels SET undone = {mark} WHERE NOT undone AND action = ({latest}) AND {_IN_USE}"
        return self._labels(f"{change} RETURNING *", author)

    def redo(self, author: str) -> list[Label]:
        latest = f"SELECT max(undone) FROM labels WHERE undone > {_WITHDRAWN} AND {_BY_PERSON}"
        change = f"UPDATE labels SET undone = {_STANDS} WHERE undone = ({latest}) AND {_IN_USE}"
        return self._labels(f"{change} RETURNING *", author)

    def setting(self, name: str) -> Any:
        return next(
            (json.loads(row["value"]) for row in self.run("SELECT value FROM settings WHERE name = ?", name)), None
        )

    def save_setting(self, name: str, value: Any) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def _labels(self, sql: str, *values: object) -> list[Label]:
        rows, specs = self.run(sql, *values), self.fields() | self.fields(removed=True)
        return [_label(row, specs[row["field"]]) for row in rows]


def _insert(database: sqlite3.Connection, labels: Sequence[Label], undone: int = _STANDS) -> None:
    columns = "page, field, kind, author, xpaths, texts, purpose, accepted_from, imported, made_at, action, undone"
    (action,) = database.execute("SELECT coalesce(max(id), 0) + 1 FROM labels").fetchone()
    for label in labels:
        place = json.dumps(label.xpaths), json.dumps(label.values)
        origin = label.purpose, label.accepted_from, label.imported, now(), action, undone
        row = label.page, label.field, label.kind, label.author, *place, *origin
        database.execute(f"INSERT INTO labels ({columns}) VALUES ({', '.join('?' * len(row))})", row)


def _label(row: Any, spec: FieldSpec) -> Label:
    return Label(
        **{key: row[key] for key in ("page", "field", "kind", "author")},
        xpaths=json.loads(row["xpaths"]),
        values=json.loads(row["texts"]),
        purpose=row["purpose"],
        accepted_from=row["accepted_from"],
        imported=bool(row["imported"]),
        is_list=spec.has_members,
    )
