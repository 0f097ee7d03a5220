"""Every date in a page's running text, in the page's own language or in English."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from pagesight.page import SEAM, Flow, RenderTree, Span
from pagesight.page.markup import canonical_address
from pagesight.page.tree import per_tree

_GAP = rf"[\s{SEAM}]"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?!\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|º|\.)?"
_UNTIL = rf"(?:{_GAP}?[-–]{_GAP}?[0-3]?\d(?:st|nd|rd|th|\.)?)?"  # of "3–5 May 2027", the first day is the date
_YEAR_FIRST = re.compile(rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>[01]?\d) ?[-/.月월] ?(?P<day>[0-3]?\d)(?!\d)[日일]?")
_YEAR_LAST = re.compile(r"(?<![\d.])([0-3]?\d)([-/]|\. ?)([0-3]?\d)\2((?:1[5-9]|2[01])\d\d|\d\d)(?![.,]?\d)")
_LEAP_YEAR = 2000  # which has every day
# For a page that declares no language.
_COMMON = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru", "tr")


@dataclass(frozen=True)
class Date:
    value: date
    span: Span
    node: int  # the smallest that holds the span


@dataclass(frozen=True)
class DayOfAYear:
    """A date that is written without its year."""

    value: date
    span: Span
    node: int
    is_year_known: bool  # from the rest of the page


@per_tree
def dates(tree: RenderTree) -> list[Date]:
    flow, found = Flow.of(tree), []
    for node in tree.find("time"):  # its attribute also gives the year that "3 May" leaves out
        stated = _YEAR_FIRST.match(tree.attributes[node].get("datetime", ""))
        if stated and flow.text_of(node) and (value := _date(*stated.group("year", "month", "day"))):
            found.append(Date(value, flow.span(node), node))
    for value, (start, stop) in find_dates(flow.text, tree.language):
        if not any(earlier.span[0] < stop and start < earlier.span[1] for earlier in found):
            found.append(Date(value, (start, stop), tree.common_ancestor(flow.node_at(start), flow.node_at(stop - 1))))
    return sorted(found, key=lambda found_date: found_date.span)


def date_in(tree: RenderTree, span: Span) -> Date | None:
    return next((found for found in dates(tree) if found.span[0] < span[1] and span[0] < found.span[1]), None)


@per_tree
def dates_without_years(tree: RenderTree) -> list[DayOfAYear]:
    flow, year, found = Flow.of(tree), _year_of(tree), []
    for month, day, (start, stop) in find_days(flow.text, tree.language):
        if not date_in(tree, (start, stop)) and (value := _date(str(year or _LEAP_YEAR), month, day)):
            node = tree.common_ancestor(flow.node_at(start), flow.node_at(stop - 1))
            found.append(DayOfAYear(value, (start, stop), node, bool(year)))
    return found


def read_date(tree: RenderTree, span: Span) -> tuple[str, Span] | None:
    """In ISO 8601, which writes `--05-03` where the year is unknown."""
    if found := date_in(tree, span):
        return found.value.isoformat(), found.span
    for day in dates_without_years(tree):
        if day.span[0] < span[1] and span[0] < day.span[1]:
            return day.value.isoformat() if day.is_year_known else f"--{day.value:%m-%d}", day.span
    return None


def find_days(text: str, language: str = "") -> Iterator[tuple[int, str, Span]]:
    """Each month and day, whether or not a year follows."""
    habits = _habits(language)
    for pattern in habits.without_year:
        for found in pattern.finditer(text):
            month = found["month"]
            yield int(month) if month.isdecimal() else habits.months.get(month.lower(), 0), found["day"], found.span()


def _year_of(tree: RenderTree) -> int | None:
    """The one in the page's address, or else the one that all its whole dates have."""
    if stated := re.search(r"[/_-](20\d\d)[/_-][01]\d\b", canonical_address(tree) or tree.url or ""):
        return int(stated[1])
    years = {found.value.year for found in dates(tree)}
    return years.pop() if len(years) == 1 else None


def find_dates(text: str, language: str = "") -> Iterator[tuple[date, Span]]:
    """Where day and month could be either way round, the language decides.

    >>> [str(day) for day, _ in find_dates("3. März 2027, May 4th, 2027, 2027年6月5日, 07/08/2027", "de")]
    ['2027-06-05', '2027-03-03', '2027-05-04', '2027-08-07']
    """
    months, patterns, _, month_first = _habits(language)
    for pattern in (_YEAR_FIRST, *patterns):
        for found in pattern.finditer(text):
            first, last = (
                months.get(month.lower(), month)
                for month in (found["month"], found.groupdict().get("later") or found["month"])
            )
            began_the_year_before = str(last).isdecimal() and str(first).isdecimal() and int(last) < int(first)
            if value := _date(str(int(found["year"]) - began_the_year_before), first, found["day"]):
                yield value, found.span()
    numeric = list(_YEAR_LAST.finditer(text))
    # One date that can be read only one way settles all of them.
    orders = {int(found[3]) > 12 for found in numeric if max(int(found[1]), int(found[3])) > 12}
    for found in numeric:
        is_month_first = next(iter(orders)) if len(orders) == 1 else month_first and found[2] == "/"
        month, day = found.group(1, 3) if is_month_first else found.group(3, 1)
        year = found[4] if len(found[4]) == 4 else f"{19 + (int(found[4]) < 70)}{found[4]}"
        if value := _date(year, month, day) or _date(year, day, month):
            yield value, found.span()


def _date(year: str, month: str | int, day: str) -> date | None:
    with suppress(ValueError):
        return date(int(year), int(month), int(day))
    return None


def locales_for(language: str) -> list[Locale]:
    """Those whose words a page may use."""
    try:
        return [Locale.parse(language.replace("_", "-").strip()[:20], sep="-"), Locale("en")]
    except (ValueError, UnknownLocaleError):
        return list(map(Locale, _COMMON))


class _Habits(NamedTuple):
    months: dict[str, int]  # by name
    with_year: list[re.Pattern[str]]
    without_year: list[re.Pattern[str]]
    is_month_first: bool


@lru_cache(maxsize=64)
def _habits(language: str) -> _Habits:
    locales, months = locales_for(language), {"sept": 9}
    for locale in locales:
        for names in (
            locale.months[use][width] for use in ("format", "stand-alone") for width in ("wide", "abbreviated")
        ):
            months = {name.lower().rstrip("."): n for n, name in names.items() if not re.search(r"\d", name)} | months
    month = rf"(?P<month>{'|'.join(map(re.escape, sorted(months, key=len, reverse=True)))})\.?"
    of = rf"(?:,|{_GAP}(?:of|de|del))?[-/\s{SEAM}]{{1,2}}"
    # Of "30 June – 2 July 2027" too.
    later = month.replace("<month>", "<later>")
    until_day, until_month = (
        rf"(?:{_GAP}?[-–]{_GAP}?{end})?" for end in (rf"\d\d?\S{{0,2}}{of}{later}", rf"{later}{_GAP}\d\d?\w{{0,2}}")
    )
    patterns = (
        rf"(?<!\d){_DAY}{_UNTIL}{of}{month}{until_day}{of}{_YEAR}",
        rf"(?<!\w){month}{_GAP}{_DAY}{_UNTIL}{until_month}{of}{_YEAR}",
    )
    without_year = (
        rf"(?<![\d.:]){_DAY}{of}{month}(?!\w)",
        rf"(?<!\w){month}{_GAP}{_DAY}(?![\w:])",
        r"(?<!\d)(?P<month>[01]?\d) ?[月월] ?(?P<day>[0-3]?\d) ?[日일]",
    )
    short = locales[0].date_formats["short"].pattern
    compiled = [[re.compile(pattern, re.IGNORECASE) for pattern in group] for group in (patterns, without_year)]
    return _Habits(months, compiled[0], compiled[1], short.find("M") < short.find("d"))
