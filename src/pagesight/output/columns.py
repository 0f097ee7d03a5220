"""A record as one flat row, for CSV, Parquet and Ray."""

import json
from collections.abc import Iterable, Mapping
from decimal import Context, Decimal
from typing import Any

from pagesight.products import roles
from pagesight.values import FieldType

_OF_PAGE = {
    **{"source": "text", "url": "text", "status": "text", "error_code": "text", "error_message": "text"},
    **{"fetched_at": "text", "http_status": "integer", "model": "text", "probability": "real"},
}
_OF_RUN = {"transferred": "integer", "version": "integer"}
_PLACES = Decimal("1e-8")


class Columns:
    """Their names and kinds are fixed by the model and the lists, so that they are known before any page is read."""

    def __init__(self, fields: Mapping[str, FieldType], inputs: Iterable[str] = ()):
        is_product = roles.is_product_model(fields)
        if is_product:
            every = dict.fromkeys(roles.DERIVED, FieldType.TEXT) | dict(fields)
            fields = {name: every[name] for name in (*roles.ORDER, *every) if name in every}
        self.kinds = dict(_OF_PAGE)
        self._of_fields: dict[str, tuple[str, str]] = {}  # a column's field, and which of its keys
        for name, kind in fields.items():
            keys = {"value": "decimal" if kind in (FieldType.MONEY, FieldType.NUMBER) else "text", "confidence": "real"}
            if kind == FieldType.ELEMENT:
                keys |= {"selector": "text", "enabled": "flag", "covered": "flag"}
            if is_product and name == "price":
                keys |= {"range": "json", "variant": "text"}
            for key, own in keys.items():
                self._of_fields[self._add(name if key == "value" else f"{name}_{key}", own, "field")] = name, key
        self.kinds |= ({"variants": "json"} if is_product else {}) | _OF_RUN
        self.inputs = {name: self._add(name, "text", "input") for name in inputs}  # by the list's own name for each

    def row(self, record: Mapping[str, Any]) -> dict[str, Any]:
        cells = {**record, **{f"error_{key}": value for key, value in (record["error"] or {}).items()}}
        cells |= {
            column: (record["fields"].get(name) or {}).get(key) for column, (name, key) in self._of_fields.items()
        }
        cells |= {column: record["input"].get(name) for name, column in self.inputs.items()}
        return {
            column: (json.dumps(cells[column], ensure_ascii=False) if cells[column] else None)
            if kind == "json"
            else cells.get(column)
            for column, kind in self.kinds.items()
        }

    def arrow_table(self, rows: Iterable[Mapping[str, Any]]) -> Any:
        import pyarrow as pa

        types = {"integer": pa.int64(), "real": pa.float64(), "flag": pa.bool_(), "decimal": pa.decimal128(38, 8)}
        typed = [{column: _typed(row[column], kind) for column, kind in self.kinds.items()} for row in rows]
        return pa.Table.from_pylist(
            typed, pa.schema({name: types.get(kind, pa.string()) for name, kind in self.kinds.items()})
        )

    def _add(self, name: str, kind: str, prefix: str) -> str:
        while name in self.kinds or name in _OF_RUN:
            name = f"{prefix}_{name}"
        self.kinds[name] = kind
        return name


def _typed(cell: Any, kind: str) -> Any:
    if kind == "decimal" and cell is not None:
        return Decimal(cell).quantize(_PLACES, context=Context(prec=38))
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else cell
