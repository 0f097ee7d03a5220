"""What one person can undo and redo: labels that were made together, an import, or a change to a field."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import uuid4

from pagesight.common.errors import PagesightError
from pagesight.fetching.responses import now
from pagesight.frontends.studio.database import STANDS, WITHDRAWN, Database

IN_USE = "field IN (SELECT name FROM fields WHERE NOT removed) AND page IN (SELECT id FROM pages WHERE NOT removed)"

_ASIDE = ", removed before "
_TABLES = ("labels", "field_changes")
_ACTIONS = f"""(SELECT action, actor, undone FROM labels WHERE {IN_USE}
    UNION ALL SELECT action, actor, undone FROM field_changes)"""


class Retraced(NamedTuple):
    what: str  # "label", "import" or "change"
    fields: list[str]
    page: str | None = None


def begin_action(database: sqlite3.Connection, actor: str | None) -> int:
    """Gives its number. It ends what its actor could redo."""
    for table in _TABLES:
        database.execute(f"UPDATE {table} SET undone = ?1 WHERE actor = ?2 AND undone > ?1", (WITHDRAWN, actor))
    return _highest(database, "action") + 1


def change_field(database: sqlite3.Connection, name: str, wanted: Mapping[str, Any], actor: str | None) -> None:
    """`wanted` has columns of the table of fields."""
    field = database.execute("SELECT rowid, * FROM fields WHERE name = ?", [name]).fetchone()
    if after := {column: value for column, value in wanted.items() if field[column] != value}:
        _set(database, field["rowid"], after)
    if after and actor:
        before = {column: field[column] for column in after}
        row = begin_action(database, actor), actor, field["rowid"], json.dumps(before), json.dumps(after), STANDS
        database.execute("INSERT INTO field_changes VALUES (?, ?, ?, ?, ?, ?)", row)


def retrace(store: Database, actor: str, *, is_undo: bool) -> Retraced | None:
    """Undoing uncovers the labels that were there before."""
    state = f"undone = {STANDS} ORDER BY action DESC" if is_undo else f"undone > {WITHDRAWN} ORDER BY undone DESC"
    with store.transaction() as database:
        found = database.execute(f"SELECT action, undone FROM {_ACTIONS} WHERE actor = ? AND {state}", [actor])
        if not (latest := found.fetchone()):
            return None
        mark = max(WITHDRAWN, _highest(database, "undone")) + 1 if is_undo else STANDS
        marking = "SET undone = ? WHERE action = ? AND undone = ? RETURNING *"
        labels, changes = (
            database.execute(f"UPDATE {table} {marking}", (mark, *latest)).fetchall() for table in _TABLES
        )
        if labels:
            fields = list(dict.fromkeys(label["field"] for label in labels))
            return Retraced("import" if labels[0]["imported"] else "label", fields, labels[0]["page"])
        try:
            name = _set(database, changes[0]["field"], json.loads(changes[0]["before" if is_undo else "after"]))
            return Retraced("change", [name])
        except PagesightError as error:  # it must not block the steps before it
            database.execute("UPDATE field_changes SET undone = ? WHERE action = ?", (WITHDRAWN, latest["action"]))
            refusal = error
    raise PagesightError(f"{refusal} So that change stays as it is.")


def _set(database: sqlite3.Connection, field: int, columns: Mapping[str, Any]) -> str:
    """Gives the field's name."""
    (name,) = database.execute("SELECT name FROM fields WHERE rowid = ?", [field]).fetchone()
    if (new_name := columns.get("name", name)) != name:
        if database.execute("SELECT 1 FROM fields WHERE name = ? AND NOT removed", [new_name]).fetchone():
            raise PagesightError(f"There already is a field {new_name}.")
        database.execute("PRAGMA defer_foreign_keys = ON")
        # A removed field of that name keeps its labels under another, for as long as the name is taken.
        renamings = [(f"{new_name}{_ASIDE}{now()} {uuid4().hex[:4]}", new_name), (new_name, name)]
        aside = "SELECT name FROM fields WHERE removed AND instr(name, ?) = 1 ORDER BY rowid DESC LIMIT 1"
        renamings += [(name, row["name"]) for row in database.execute(aside, [f"{name}{_ASIDE}"])]
        for names in renamings:
            database.execute("UPDATE fields SET name = ? WHERE name = ?", names)
            database.execute("UPDATE labels SET field = ? WHERE field = ?", names)
    assignments = ", ".join(f"{column} = ?" for column in columns)
    database.execute(f"UPDATE fields SET {assignments} WHERE rowid = ?", (*columns.values(), field))
    database.execute("DELETE FROM guesses WHERE field IN (?, ?)", (name, new_name))
    return new_name


def _highest(database: sqlite3.Connection, column: str) -> int:
    return max(database.execute(f"SELECT coalesce(max({column}), 0) FROM {table}").fetchone()[0] for table in _TABLES)
