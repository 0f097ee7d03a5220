"""The record's declaration as pydantic models, from which OpenAPI's and MCP's schemas are made."""

import dataclasses
import operator
from collections.abc import Mapping
from decimal import Decimal
from functools import cache, reduce
from types import UnionType
from typing import Any, Union, get_args, get_origin

import pydantic

from pagesight.record import keys
from pagesight.record.product import ROLES

_NAMES: dict[type, str] = {keys.Field: "Value"}  # as the schemas have always called it


@cache
def _model(declaration: type) -> Any:
    # A field leaves out the keys that do not apply to it. Everything else has all of its keys.
    optional = [
        field.name for field in dataclasses.fields(keys.Field) if field.default is None and declaration is keys.Field
    ]
    described = {
        key.name: (
            _json_type(key.type),
            pydantic.Field(None if key.name in optional else ..., description=_meaning(key)),
        )
        for key in keys.keys_of(declaration)
    }
    name, config = _NAMES.get(declaration, declaration.__name__), pydantic.ConfigDict(extra="allow")
    return pydantic.create_model(name, __config__=config, __doc__=declaration.__doc__, **described)  # type: ignore[call-overload]


def _meaning(key: keys.Key) -> str:
    roles = "".join(f"\n- {name}: {role.meaning}" for name, role in ROLES.items())
    return f"{key.meaning} A product has these:{roles}" if key.name == "fields" else key.meaning


def _json_type(kind: Any) -> Any:
    """What `as_json` makes of a value of this type."""
    origin, inner = get_origin(kind), [argument for argument in get_args(kind) if argument is not ...]
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_json_type, inner))
    if origin is tuple:
        return list[reduce(operator.or_, map(_json_type, inner))]  # type: ignore[misc]
    if origin is Mapping:
        return dict[str, _json_type(inner[1])]  # type: ignore[misc]
    return str if kind is Decimal else _model(kind) if hasattr(kind, "__dataclass_fields__") else kind


Record = _model(keys.Record)
