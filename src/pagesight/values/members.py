"""When two members of a list are the same."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.record.schema import DECIMAL_TYPES, FieldType
from pagesight.values.pictures import picture_key
from pagesight.values.reading import plain

_CLOSE = 0.8
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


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
    if kind in DECIMAL_TYPES:
        return f"{Decimal(member).normalize():f}"
    return plain(member)


def closeness(kind: FieldType, found: Sequence[Any], wanted: Sequence[Any]) -> NDArray[np.float64]:
    """(found, wanted): 1 for the same member, and 0 for another. A text may differ by a word in five, as by its number.

    >>> closeness(FieldType.TEXT, ["2. Fold the sheet in half", "Fold"], ["Fold the sheet in half."]).round(1).tolist()
    [[0.9], [0.0]]
    """
    said, meant = (np.array([identity(kind, member) for member in side], dtype=object) for side in (found, wanted))
    table = (said[:, None] == meant).astype(float)
    if kind == FieldType.TEXT:
        meant_words = list(map(_words, wanted))
        for row, words in enumerate(map(_words, found)):
            shares = [2 * len(words & other) / max(1, len(words) + len(other)) for other in meant_words]
            table[row] = np.maximum(table[row], [0.99 * share * (share >= _CLOSE) for share in shares])
    return table


def _words(text: object) -> set[str]:
    return set(_WORD.findall(unicodedata.normalize("NFKC", str(text)).casefold()))
