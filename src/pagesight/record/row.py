"""A record as one flat row, for CSV, Parquet, Ray and pandas."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Context, Decimal
from typing import Any, NamedTuple, get_args

from pagesight.record.keys import Failure, Field, Record, keys_of
from pagesight.record.product import DETAILS, FIRST_DETAILS, is_newer
from pagesight.record.schema import DECIMAL_TYPES, FieldSpec, FieldType, Schema

_KINDS = {int: "integer", float: "real", ...: "json"}  # by a key's type; anything else is text
_AFTER_FIELDS = ("variants", "transferred", "version")
_ADDED_KEYS = ("page_type", "warnings")  # since the first release
_LAST_KEYS = ("next_page", "read_with", "layout")
_PLACES = Decimal("1e-8")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_LINE_ENDS_AND_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_LONGEST_CELL = 131_071  # the most that Python's csv module reads back


class Column(NamedTuple):
    kind: str  # text, integer, real, decimal, flag, time or json
    path: tuple[str, ...]  # to its value in the record


class Columns(dict[str, Column]):
    """By name. They are fixed by the model and the lists, so that they are known before any page is read.

    Those of the first release come first, under the names that they had. `first_release` stops after them.
    """

    def __init__(self, schema: Schema, inputs: Iterable[str] = (), *, first_release: bool = False):
        self.schema = schema
        of_record = dict(_of_record(schema))
        added = [name for name, spec in schema.items() if spec.role in DETAILS and name not in FIRST_DETAILS]
        self.update(
            {
                name: column
                for name, column in of_record.items()
                if name not in (*_AFTER_FIELDS, *_ADDED_KEYS, *_LAST_KEYS)
            }
        )
        self._add_fields(name for name in schema if name not in added)
        self.update({name: of_record[name] for name in _AFTER_FIELDS if name in of_record})
        self.inputs = {name: self._add(name, Column("text", ("input", name)), "input") for name in inputs}
        if not first_release:
            self._add_fields(name for name in added if not is_newer(name))
            for name in (name for name in _ADDED_KEYS if name in of_record):
                self._add(name, of_record[name], "record")
            self._add("fetched_time", Column("time", ("fetched_at",)), "record")
            for name in (name for name in _LAST_KEYS if name in of_record):
                self._add(name, of_record[name], "record")
            self._add_fields(filter(is_newer, added))

    def among(self, names: Collection[str]) -> "Columns":
        """Those that a file begun by an earlier release has, which are never fewer than the first release's."""
        earlier = Columns(self.schema, self.inputs, first_release=True)
        earlier.update({name: column for name, column in self.items() if name in names})
        return earlier

    def row(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """With the values that JSON has."""
        return {name: _cell(record, column) for name, column in self.items()}

    def typed(self, row: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _typed(row[name], column.kind) for name, column in self.items()}

    def for_csv(self, row: Mapping[str, Any]) -> dict[str, str]:
        cells = {name: "" if cell is None else cell for name, cell in row.items()}
        return {
            name: inert_cell(cells[name]) if column.kind in ("text", "json", "time") else str(cells[name]).lower()
            for name, column in self.items()
        }

    def arrow_table(self, rows: Iterable[Mapping[str, Any]]) -> Any:
        import pyarrow as pa

        types = {"integer": pa.int64(), "real": pa.float64(), "flag": pa.bool_(), "decimal": pa.decimal128(38, 8)}
        types["time"] = pa.timestamp("us", "UTC")
        schema = pa.schema({name: types.get(column.kind, pa.string()) for name, column in self.items()})
        return pa.Table.from_pylist(
            [{name: _fitted(cell) for name, cell in self.typed(row).items()} for row in rows], schema
        )

    def _add_fields(self, names: Iterable[str]) -> None:
        for name in names:
            for key, kind in _of_field(self.schema[name]).items():
                self._add(name if key == "value" else f"{name}_{key}", Column(kind, ("fields", name, key)), "field")

    def _add(self, name: str, column: Column, prefix: str) -> str:
        while name in self or name in ("transferred", "version"):
            name = f"{prefix}_{name}"
        self[name] = column
        return name


def inert_cell(text: str) -> str:
    """On one line, and never a formula."""
    text = _LINE_ENDS_AND_CONTROLS.sub(" ", text)[:_LONGEST_CELL]
    return f"'{text}" if _FORMULA.match(text) else text


def _of_record(schema: Schema) -> Iterable[tuple[str, Column]]:
    left_out = ("fields", "input", "items", *(() if schema.is_product else ("variants", "next_page", *_ADDED_KEYS)))
    for key in keys_of(Record):
        types = get_args(key.type) or (key.type,)
        if Failure in types:
            yield from ((f"{key.name}_{part.name}", Column("text", (key.name, part.name))) for part in keys_of(Failure))
        elif key.name not in left_out and Field in types:
            yield key.name, Column("text", (key.name, "value"))
        elif key.name not in left_out:
            yield key.name, Column(next((_KINDS[kind] for kind in types if kind in _KINDS), "text"), (key.name,))


def _of_field(spec: FieldSpec) -> dict[str, str]:
    """The kind of each of a field's keys that has a column."""
    is_amount = spec.type in DECIMAL_TYPES
    kinds = {"value": "json" if spec.many else "decimal" if is_amount else "text", "confidence": "real"}
    if spec.type == FieldType.ELEMENT and not spec.many:
        kinds |= {"selector": "text", "enabled": "flag", "covered": "flag"}
    by_role = {
        "price": {"range": "json", "variant": "text"},
        "rating": {"best": "decimal"},
        "review_count": {"value": "integer"},
    }
    return kinds | by_role.get(spec.role or "", {})


def _cell(record: Mapping[str, Any], column: Column) -> Any:
    cell: Any = record
    for key in column.path:
        cell = cell.get(key) if cell else None
    if column.kind == "json":
        return json.dumps(cell, ensure_ascii=False) if cell else None
    return cell


def _typed(cell: Any, kind: str) -> Any:
    if cell is None:
        return None
    if kind == "decimal":
        return Decimal(cell)
    if kind == "time":
        with suppress(ValueError):  # an archive's date may be anything
            return datetime.fromisoformat(cell)
        return None
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else cell


def _fitted(cell: Any) -> Any:
    return cell.quantize(_PLACES, context=Context(prec=38)) if isinstance(cell, Decimal) else cell
