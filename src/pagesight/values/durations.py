"""Every length of time in a page's running text, in minutes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from unicodedata import normalize

from babel.units import format_unit

from pagesight.page import SEAM, Flow, RenderTree, Span
from pagesight.page.tree import per_tree
from pagesight.values.dates import locales_for

_MINUTES = {"day": Fraction(1440), "hour": Fraction(60), "minute": Fraction(1), "second": Fraction(1, 60)}
_INFORMAL = {"h": "hour", "hrs": "hour", "hs": "hour", "m": "minute", "mins": "minute", "mn": "minute"}
_INFORMAL |= {"分": "minute", "secs": "second"}
_GAP = rf"[\s{SEAM}]{{0,2}}"
_COUNT = rf"(?:\d{{1,3}}[ {SEAM}])?\d[/⁄][1-9]|(?:\d{{1,3}} ?)?[¼½¾]|\d{{1,4}}(?:[.,]\d\d?)?"
_BETWEEN_PARTS = re.compile(rf",?{_GAP}(?:[^\W\d]{{1,3}} |& )?")  # as in "1 hour and 15 minutes"
_BARE_MINUTES = re.compile(r" ?([0-5]\d)(?![\w.,:/]?\d|\w)")  # as in "1h15"
_ISO = re.compile(r"\bP(?=T?\d)(?:(\d{1,4})D)?(?:T(?:(\d{1,4})H)?(?:(\d{1,5})M)?(?:(\d{1,6})(?:\.\d+)?S)?)?\b")
_CLOCK = re.compile(r"(?<![\d:])(\d\d?):([0-5]\d)(?::([0-5]\d))?(?![\d:])")


@dataclass(frozen=True)
class Duration:
    value: Decimal
    span: Span
    node: int  # the smallest that holds the span


@per_tree
def durations(tree: RenderTree) -> list[Duration]:
    flow, found = Flow.of(tree), {}
    for value, (start, stop) in find_durations(flow.text, tree.language):
        node = tree.common_ancestor(flow.node_at(start), flow.node_at(stop - 1))
        found[start] = Duration(value, (start, stop), node)
    for node in tree.find("time"):
        if (stated := _ISO.fullmatch(tree.attributes[node].get("datetime", ""))) and flow.text_of(node):
            found.setdefault(flow.start[node], Duration(_sum(stated.groups()), flow.span(node), node))
    return [found[start] for start in sorted(found)]


def duration_in(tree: RenderTree, span: Span) -> Duration | None:
    return next((found for found in durations(tree) if found.span[0] < span[1] and span[0] < found.span[1]), None)


def find_durations(text: str, language: str = "") -> Iterator[tuple[Decimal, Span]]:
    """Of a range, its end counts, since only that has a unit. "1:15" is hours and minutes.

    >>> [str(minutes) for minutes, _ in find_durations("1 hr 15 min; 1½ hours; 20-25 mins; 1h05; PT45M; 2:30")]
    ['75', '90', '25', '65', '45', '150']
    """
    yield from _in_words(_ISO.sub(lambda found: " " * len(found[0]), text), language)
    yield from ((_sum(found.groups()), found.span()) for found in _ISO.finditer(text))
    yield from ((_sum((None, *found.groups())), found.span()) for found in _CLOCK.finditer(text))


def _in_words(text: str, language: str) -> Iterator[tuple[Decimal, Span]]:
    units, pattern = _habits(language)
    runs: list[list[re.Match[str]]] = []

    def size(part: re.Match[str]) -> Fraction:
        return _MINUTES[units.get(part["unit"].casefold(), "minute")]

    for part in pattern.finditer(text):
        last = runs[-1][-1] if runs else None
        if last and size(part) < size(last) and _BETWEEN_PARTS.fullmatch(text, last.end(), part.start()):
            runs[-1].append(part)
        else:
            runs.append([part])
    for run in runs:
        total, stop = sum((_count(part["count"]) * size(part) for part in run), Fraction()), run[-1].end()
        if size(run[-1]) == _MINUTES["hour"] and (bare := _BARE_MINUTES.match(text, stop)):
            total, stop = total + int(bare[1]), bare.end()
        yield _as_decimal(total), (run[0].start(), stop)


def _count(written: str) -> Fraction:
    spaced = re.sub("([¼½¾])", r" \1", written.replace(SEAM, " ").replace(",", "."))
    return sum(map(Fraction, normalize("NFKC", spaced).replace("⁄", "/").split()), Fraction())


def _sum(counts: tuple[str | None, ...]) -> Decimal:
    """Of days, hours, minutes and seconds."""
    parts = zip(counts, _MINUTES.values(), strict=True)
    return _as_decimal(sum((int(count or 0) * minutes for count, minutes in parts), Fraction()))


def _as_decimal(minutes: Fraction) -> Decimal:
    return Decimal(f"{float(minutes):.2f}".rstrip("0").rstrip("."))


@lru_cache(maxsize=64)
def _habits(language: str) -> tuple[dict[str, str], re.Pattern[str]]:
    """The units by their names, and the pattern of a count with its unit."""
    units = dict(_INFORMAL)
    for locale in locales_for(language):
        for unit in _MINUTES:
            forms = [(count, length) for count in (1, 2, 5) for length in ("long", "short")]
            written = (format_unit(count, f"duration-{unit}", length, locale=locale) for count, length in forms)  # type: ignore[arg-type]
            names = (re.sub(r"[\d.]", "", form).strip().casefold() for form in written)
            # "3d" and "90s" are seldom times.
            units = {name: unit for name in names if len(name) > 1 or unit == "hour" or not name.isascii()} | units
    name = rf"(?:{'|'.join(map(re.escape, sorted(filter(None, units), key=len, reverse=True)))})(?![a-zà-ÿа-я])"
    # Some pages say a unit twice, once for screen readers.
    pattern = rf"(?<![\d.,/])(?P<count>{_COUNT}){_GAP}-?(?P<unit>{name})\.?(?:{_GAP}{name}\.?)?"
    return units, re.compile(pattern, re.IGNORECASE)
