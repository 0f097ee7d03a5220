"""Every whole date in a page's running text, in the page's own language or in English."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from babel import Locale, UnknownLocaleError

from pagesight.tree import SEAM, Flow, RenderTree, Span
from pagesight.tree.tree import per_tree

_GAP = rf"[\s{SEAM}]"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?!\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|º|\.)?"
_UNTIL = rf"(?:{_GAP}?[-–]{_GAP}?[0-3]?\d(?:st|nd|rd|th|\.)?)?"  # of "3–5 May 2027", the first day is the date
_YEAR_FIRST = re.compile(rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>[01]?\d) ?[-/.月월] ?(?P<day>[0-3]?\d)(?!\d)[日일]?")
_YEAR_LAST = re.compile(r"(?<![\d.])([0-3]?\d)([-/]|\. ?)([0-3]?\d)\2((?:1[5-9]|2[01])\d\d|\d\d)(?![.,]?\d)")
# For a page that declares no language.
_COMMON = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru", "tr")


@dataclass(frozen=True)
class Date:
    value: date
    span: Span
    node: int  # the smallest that holds the span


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


def find_dates(text: str, language: str = "") -> Iterator[tuple[date, Span]]:
    """Where day and month could be either way round, the language decides.

    >>> [str(day) for day, _ in find_dates("3. März 2027, May 4th, 2027, 2027年6月5日, 07/08/2027", "de")]
    ['2027-06-05', '2027-03-03', '2027-05-04', '2027-08-07']
    """
    months, patterns, month_first = _habits(language.replace("_", "-").strip()[:20])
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


@lru_cache(maxsize=64)
def _habits(language: str) -> tuple[dict[str, int], list[re.Pattern[str]], bool]:
    """The months by name, the patterns that use those, and whether the month comes before the day."""
    try:
        locales = [Locale.parse(language, sep="-"), Locale("en")]
    except (ValueError, UnknownLocaleError):
        locales = list(map(Locale, _COMMON))
    months = {"sept": 9}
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
    short = locales[0].date_formats["short"].pattern
    return months, [re.compile(pattern, re.IGNORECASE) for pattern in patterns], short.find("M") < short.find("d")
