"""A record's JSON back to Python's types."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from pagesight.common.errors import ErrorCode
from pagesight.record.keys import Failure, Field, Item, PageType, PageWarning, Record, Variant, keys_of
from pagesight.record.product import PRODUCT
from pagesight.record.schema import DECIMAL_TYPES, Schema

_DERIVED = ("version", "status")


def record_keys(record: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """The arguments of `Record`. A record of an earlier release lacks some."""
    given = {key.name: record[key.name] for key in keys_of(Record) if key.name in record and key.name not in _DERIVED}
    error, page_type = record.get("error"), record.get("page_type")
    return given | {
        "error": error and Failure(ErrorCode(error["code"]), error["message"]),
        "page_type": page_type and PageType(page_type),
        "fields": _fields(record["fields"], schema),
        "variants": tuple(map(variant_from, record.get("variants", ()))),
        "warnings": tuple(PageWarning(**warning) for warning in record.get("warnings", ())),
        "items": tuple(Item(item["probability"], _fields(item["fields"], PRODUCT)) for item in record.get("items", ())),
        "next_page": _field(record.get("next_page"), is_amount=False),
    }


def _fields(fields: Mapping[str, Any], schema: Schema) -> dict[str, Field | None]:
    amounts = [name for name, spec in schema.items() if spec.type in DECIMAL_TYPES]
    return {name: _field(field, is_amount=name in amounts) for name, field in fields.items()}


def _field(field: Mapping[str, Any] | None, *, is_amount: bool) -> Field | None:
    if not field:
        return None
    typed = {
        "value": _amount(field["value"]) if is_amount else field["value"],
        "box": field.get("box") and tuple(field["box"]),
        "range": field.get("range") and tuple(map(_amount, field["range"])),
        "best": _amount(field.get("best")),
    }
    return Field(**{**field, **typed})


def variant_from(variant: Mapping[str, Any]) -> Variant:
    amounts = {key: _amount(variant.get(key)) for key in ("price", "regular_price")}
    return Variant(**{**variant, **amounts, "steps": tuple(variant.get("steps", ()))})


def _amount(written: Any) -> Any:
    if isinstance(written, list):
        return list(map(_amount, written))
    return Decimal(written) if isinstance(written, str) else written
