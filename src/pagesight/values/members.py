"""When two members of a list are the same."""

from decimal import Decimal
from typing import Any

from pagesight.record.schema import FieldType
from pagesight.values.pictures import picture_key
from pagesight.values.reading import plain


def identity(kind: FieldType, member: Any) -> str:
    """Of a member as it is read from a page, or as a label writes it.

    >>> identity(FieldType.PAIR, {"name": "Size", "value": "1 l"}), identity(FieldType.PAIR, ("size:", "1L"))
    ('size1l', 'size1l')
    """
    if isinstance(member, dict):
        return plain(member["name"] + member.get("value", ""))
    if isinstance(member, tuple):
        return plain(member[0] if kind == FieldType.NAMED_LINK else "".join(member))
    if kind == FieldType.IMAGE:
        return picture_key(member)
    if kind in (FieldType.MONEY, FieldType.NUMBER):
        return f"{Decimal(member).normalize():f}"
    return plain(member)
