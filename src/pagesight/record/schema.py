"""What is wanted of a page. A model carries its schema, and nothing is inferred from a field's name."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self


class FieldType(StrEnum):
    TEXT = "text"
    MONEY = "money"
    NUMBER = "number"
    DATE = "date"
    DURATION = "duration"  # in minutes
    IMAGE = "image"
    LINK = "link"
    ELEMENT = "element"
    LONG_TEXT = "long_text"  # with its paragraphs
    PAIR = "pair"  # a name and its value; only in a list
    NAMED_LINK = "named_link"  # a name and perhaps an address; only in a list


# The types whose value is read from one element.
SIMPLE_TYPES = tuple(kind for kind in FieldType if kind not in ("long_text", "pair", "named_link"))
DECIMAL_TYPES = (FieldType.MONEY, FieldType.NUMBER, FieldType.DURATION)


@dataclass(frozen=True)
class FieldSpec:
    type: FieldType
    many: bool = False  # its value is a list
    role: str | None = None  # what it is to a product

    @property
    def has_members(self) -> bool:
        """Whether it is gathered from the members of containers, and not read from one element."""
        return self.many or self.type not in SIMPLE_TYPES

    def __str__(self) -> str:
        return f"list of {self.type}" if self.many else str(self.type)


class Schema(dict[str, FieldSpec]):
    """By the fields' names, in the record's order."""

    def __init__(self, fields: Mapping[str, FieldSpec] = {}):
        super().__init__(fields)
        self.is_product = any(spec.role for spec in fields.values())

    @classmethod
    def of(cls, types: Mapping[str, FieldType]) -> Self:
        """Single values without roles."""
        return cls({name: FieldSpec(kind) for name, kind in types.items()})

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls({name: FieldSpec(**spec | {"type": FieldType(spec["type"])}) for name, spec in stored.items()})

    def only(self, names: Collection[str]) -> "Schema":
        """It is still a product's, whichever fields are left."""
        narrowed = Schema({name: spec for name, spec in self.items() if name in names})
        narrowed.is_product = self.is_product
        return narrowed

    def has_role(self, role: str) -> bool:
        """A field in a role has the role's name."""
        return role in self and self[role].role == role
