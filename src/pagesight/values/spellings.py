"""Whether a page shows a value that someone has typed, however it is spelt there."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from unicodedata import normalize

from pagesight.page import RenderTree
from pagesight.record.schema import DECIMAL_TYPES, FieldType
from pagesight.values.dates import find_dates, find_days
from pagesight.values.durations import find_durations
from pagesight.values.free import FREE
from pagesight.values.image import absolute, picture_addresses
from pagesight.values.numbers import parse_number
from pagesight.values.pictures import picture_key
from pagesight.values.reading import Reading, plain

NUMBER = re.compile(r"[-−]?\d(?:[\d.,' \xa0\u202f]*\d)?")


def shows(tree: RenderTree, kind: FieldType, value: str) -> Callable[[Reading], bool]:
    """A test for readings."""
    wanted = meanings(tree, kind, value)
    if kind == FieldType.IMAGE:  # in any size, and from any host
        keys = set(map(picture_key, map(str, wanted))) - {""}
        return lambda found: not keys.isdisjoint(map(picture_key, [found.value, *picture_addresses(tree, found.node)]))
    if kind in (FieldType.TEXT, FieldType.ELEMENT):
        letters = plain(value)
        return lambda found: bool(letters) and plain(found.value) == letters
    if kind == FieldType.DATE:  # either may lack the year
        days = list(map(str, wanted))
        return lambda found: any(
            day.endswith(str(found.value)[1:]) or str(found.value).endswith(day[1:]) for day in days
        )
    return lambda found: found.value in wanted


def meanings(tree: RenderTree, kind: FieldType, value: str) -> Sequence[str | Decimal]:
    """Where a spelling is ambiguous, as 1.299 and 03/04/2027 are, all its meanings. The page shows which is meant."""
    if kind == FieldType.DURATION:
        found = [minutes for language in (tree.language, "") for minutes, _ in find_durations(value, language)]
        return found or _numbers(value)
    if kind in DECIMAL_TYPES:
        return _numbers(value) or [Decimal(0)] * bool(kind == FieldType.MONEY and FREE.fullmatch(value))
    if kind == FieldType.DATE:
        return _days(normalize("NFKC", value), tree.language)
    if kind in (FieldType.IMAGE, FieldType.LINK):
        return [absolute(tree, value) or value]
    return [value]


def _numbers(value: str) -> list[Decimal]:
    written = found[0] if (found := NUMBER.search(normalize("NFKC", value))) else ""
    sign = -1 if written.startswith(("-", "−")) else 1
    numbers = (parse_number(written.lstrip("-−"), mark) for mark in (None, ".", ","))
    return [sign * number for number in numbers if isinstance(number, Decimal)]


def _days(value: str, language: str) -> list[str]:
    days = [day for habits in (language, "", "en-GB") for day, _ in find_dates(value, habits)]
    if value.isdecimal() and len(value) == 5:  # as a spreadsheet counts days
        with suppress(ValueError):
            days.append(date.fromordinal(date(1899, 12, 30).toordinal() + int(value)))
    without_year = [f"--{month:02}-{int(day):02}" for month, day, _ in find_days(value, language)]
    return [day.isoformat() for day in days] or without_year or re.findall(r"^--\d\d-\d\d$", value)
