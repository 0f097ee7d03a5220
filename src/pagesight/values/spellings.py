"""Whether a page shows a value that someone has typed, however it is spelt there."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from pagesight.record.schema import FieldType
from pagesight.tree import RenderTree
from pagesight.values.dates import find_dates
from pagesight.values.image import absolute
from pagesight.values.numbers import parse_number
from pagesight.values.reading import Reading, plain

NUMBER = re.compile(r"[-−]?\d(?:[\d.,' \xa0\u202f]*\d)?")


def shows(tree: RenderTree, kind: FieldType, value: str) -> Callable[[Reading], bool]:
    """A test for readings."""
    wanted = _meanings(tree, kind, value)
    same = (
        plain if kind in (FieldType.TEXT, FieldType.ELEMENT) else _bare_address if kind == FieldType.IMAGE else _itself
    )
    return lambda reading: same(reading.value) in wanted


def _meanings(tree: RenderTree, kind: FieldType, value: str) -> Sequence[object]:
    """Where a spelling is ambiguous, as 1.299 and 03/04/2027 are, all its meanings. The page shows which is meant."""
    if kind in (FieldType.MONEY, FieldType.NUMBER):
        written = found[0] if (found := NUMBER.search(value)) else ""
        sign = -1 if written.startswith(("-", "−")) else 1
        numbers = (parse_number(written.lstrip("-−"), mark) for mark in (None, ".", ","))
        return [sign * number for number in numbers if isinstance(number, Decimal)]
    if kind == FieldType.DATE:
        days = [day for language in (tree.language, "", "en-GB") for day, _ in find_dates(value, language)]
        if value.isdecimal() and len(value) == 5:  # as a spreadsheet counts days
            with suppress(ValueError):
                days.append(date.fromordinal(date(1899, 12, 30).toordinal() + int(value)))
        return [day.isoformat() for day in days]
    if kind in (FieldType.IMAGE, FieldType.LINK):
        address = absolute(tree, value) or value
        return [_bare_address(address) if kind == FieldType.IMAGE else address]
    return [plain(value)] if plain(value) else []


def _bare_address(address: object) -> str:
    """Shops serve one picture in many sizes."""
    return re.sub(r"^https?:|\?.*", "", str(address))


def _itself(value: object) -> object:
    return value
