"""A studio's fields, pages and labels.

A label is never rewritten. It keeps what was pointed at, and is read anew while its field has another type.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from pagesight.frontends.studio.actions import IN_USE, begin_action, change_field
from pagesight.frontends.studio.database import WITHDRAWN, Database
from pagesight.frontends.studio.label import Label
from pagesight.frontends.studio.retyping import Pointed, read_as
from pagesight.page import RenderTree
from pagesight.record.schema import FieldSpec, FieldType

_LATEST = f"SELECT *, max(id) FROM labels WHERE NOT undone AND {IN_USE}"
_OF_EACH_AUTHOR = "GROUP BY page, field, kind, author, purpose ORDER BY id"


class Store(Database):
    def __init__(self, path: Path, tree_of: Callable[[str], RenderTree]):
        super().__init__(path)
        self._read_as = cache(lambda page, pointed, spec: read_as(tree_of(page), pointed, spec))

    def fields(self) -> dict[str, FieldSpec]:
        return {row["name"]: _spec(row) for row in self.run("SELECT * FROM fields WHERE NOT removed ORDER BY rowid")}

    def define_field(self, name: str, spec: FieldSpec, was: str | None = None, actor: str | None = None) -> None:
        """Also brings back a removed field. `was` is its name so far."""
        with self.transaction() as database:
            if was is None:
                database.execute("INSERT OR IGNORE INTO fields VALUES (?, ?, 0, ?)", (name, spec.type, spec.many))
            wanted = {"name": name, "type": spec.type, "many": spec.many, "removed": False}
            change_field(database, was or name, wanted, actor)

    def remove_field(self, name: str, actor: str) -> None:
        if name in self.fields():
            with self.transaction() as database:
                change_field(database, name, {"removed": True}, actor)

    def pages(self) -> dict[str, dict[str, Any]]:
        return {
            row["id"]: row | {"more": json.loads(row["more"])}
            for row in self.run("SELECT * FROM pages WHERE NOT removed ORDER BY rowid")
        }

    def labels(self, page: str | None = None, purpose: str | None = None) -> list[Label]:
        """Each author's latest for each field and purpose, oldest first. One that does not fit its type is left out."""
        chosen = f"{'AND page = ?' if page else ''} {'AND purpose = ?' if purpose else ''}"
        return list(filter(None, self._labels(f"{_LATEST} {chosen} {_OF_EACH_AUTHOR}", *filter(None, [page, purpose]))))

    def count_unfitting(self, field: str) -> int:
        return self._labels(f"{_LATEST} AND field = ? {_OF_EACH_AUTHOR}", field).count(None)

    def set_aside(self) -> dict[tuple[str, str], list[str]]:
        """By page and field, the values of a label that its field's present type does not show, or not all."""
        other_type = "(type, many) IS NOT (SELECT type, many FROM fields WHERE name = field)"
        rows, specs = self.run(f"SELECT * FROM ({_LATEST} {_OF_EACH_AUTHOR}) WHERE {other_type}"), self.fields()
        read = ((row, json.loads(row["texts"]), self._label(row, specs[row["field"]])) for row in rows)
        return {
            (row["page"], row["field"]): values
            for row, values, label in read
            if not label or (label.is_list and len(label.values) < len(values))
        }

    def all_labels(self, page: str) -> list[Label]:
        """Also those that later ones have replaced."""
        return list(
            filter(None, self._labels(f"SELECT * FROM labels WHERE page = ? AND NOT undone AND {IN_USE}", page))
        )

    def last_labelled(self, page: str, field: str, author: str | None) -> datetime | None:
        """By this author, or by any."""
        asking = "SELECT made_at FROM labels WHERE page = ? AND field = ? AND author = coalesce(?, author)"
        rows = self.run(f"{asking} AND NOT undone", page, field, author)
        return max((datetime.fromisoformat(row["made_at"]) for row in rows), default=None)

    def add_labels(self, labels: Sequence[Label], actor: str | None) -> None:
        """As one action. They are of their fields' present types."""
        columns = "page, field, kind, author, xpaths, texts, purpose, accepted_from, imported, made_at, action, actor"
        adding = (
            f"INSERT INTO labels ({columns}, type, many) SELECT {'?, ' * 12} type, many FROM fields WHERE name = ?2"
        )
        with self.transaction() as database:
            action, made_at = begin_action(database, actor) if labels else 0, datetime.now(UTC).isoformat()
            for label in labels:
                place = json.dumps(label.xpaths), json.dumps(label.values)
                origin = label.purpose, label.accepted_from, label.imported, label.made_at or made_at, action, actor
                database.execute(adding, (label.page, label.field, label.kind, label.author, *place, *origin))

    def withdraw(self, purpose: str, page: str, field: str | None = None) -> None:
        """Whoever made them."""
        chosen = "purpose = ? AND page = ? AND field = coalesce(?, field)"
        self.run(f"UPDATE labels SET undone = ? WHERE {chosen}", WITHDRAWN, purpose, page, field)

    def setting(self, name: str) -> Any:
        return next(
            (json.loads(row["value"]) for row in self.run("SELECT value FROM settings WHERE name = ?", name)), None
        )

    def save_setting(self, name: str, value: Any) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def _labels(self, sql: str, *values: object) -> list[Label | None]:
        rows, specs = self.run(sql, *values), self.fields()
        return [self._label(row, specs[row["field"]]) for row in rows if row["field"] in specs]

    def _label(self, row: dict[str, Any], spec: FieldSpec) -> Label | None:
        label = Label(
            **{key: row[key] for key in ("page", "field", "kind", "author", "purpose", "accepted_from", "made_at")},
            xpaths=json.loads(row["xpaths"]),
            values=json.loads(row["texts"]),
            imported=bool(row["imported"]),
            is_list=spec.has_members,
        )
        made_for = _spec(row) if row["type"] else None
        if made_for == spec or not (label.xpaths or label.values):  # "not on this page" fits any type
            return label
        read = self._read_as(label.page, Pointed(tuple(label.xpaths), tuple(label.values), made_for), spec)
        return read and replace(label, xpaths=list(read.xpaths), values=list(read.values))


def _spec(row: dict[str, Any]) -> FieldSpec:
    return FieldSpec(FieldType(row["type"]), bool(row["many"]))
