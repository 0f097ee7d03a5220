"""The type of a field, from the values that someone has typed for it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from pagesight.common.errors import PagesightError
from pagesight.page import RenderTree
from pagesight.page.storage import load_tree
from pagesight.record.schema import FieldSpec
from pagesight.training.datasets.labelling.known_values import KnownPage
from pagesight.training.datasets.labelling.matching import find_value
from pagesight.values import FieldType
from pagesight.values.currency_marks import MARK
from pagesight.values.dates import find_dates
from pagesight.values.durations import find_durations
from pagesight.values.free import FREE
from pagesight.values.spellings import NUMBER

_SAMPLE = 20  # pages
_ODD_SHARE = 0.2  # of the cells, that may be of another type


def settle_specs(
    pages: Sequence[tuple[KnownPage, Path]], declared: Mapping[str, FieldType], many: Collection[str]
) -> dict[str, FieldSpec]:
    """`pages` has each one's saved tree."""
    names, specs = dict.fromkeys(name for page, _ in pages for name in page.values), {}
    if unknown := {*declared, *many} - names.keys():
        raise PagesightError(f"There is no field {min(unknown)!r}. There are: {', '.join(names)}.")
    for name in names:
        kind = declared.get(name) or type_of_values(value for page, _ in pages for value in page.values.get(name, ()))
        if kind in (FieldType.PAIR, FieldType.NAMED_LINK):
            raise PagesightError(f"A {kind} has two parts, so {name} cannot be labelled from single values.")
        numbers = ((load_tree(tree), value) for page, tree in pages[:_SAMPLE] for value in page.values.get(name, ()))
        is_money = kind == FieldType.NUMBER and name not in declared and _are_shown_as_money(numbers)
        specs[name] = FieldSpec(FieldType.MONEY if is_money else kind, name in many and kind != FieldType.LONG_TEXT)
    return specs


def type_of_values(values: Iterable[str]) -> FieldType:
    """Bare numbers are money or times where enough of their column says so."""
    votes = Counter(_type_of(normalize("NFKC", value)) for value in values)
    for kind in (FieldType.MONEY, FieldType.DURATION):
        if votes[kind] > _ODD_SHARE * votes.total():
            votes[kind] += votes.pop(FieldType.NUMBER, 0)
    for commonest, count in votes.most_common(1):
        odd = votes.total() - count
        if odd < count and odd <= max(1, _ODD_SHARE * votes.total()):
            return commonest
    return FieldType.TEXT


def _are_shown_as_money(numbers: Iterable[tuple[RenderTree, str]]) -> bool:
    """Whether most of these pages show their number with a currency."""
    by_page = (find_value(tree, FieldType.NUMBER, value) for tree, value in numbers)
    found = [[MARK.search(reading.text) for reading in page_readings] for page_readings in by_page]
    return 2 * sum(map(any, found)) > sum(map(bool, found))


def _type_of(value: str) -> FieldType:
    if re.fullmatch(r"(https?:/)?/\S+|mailto:\S+", value):
        return FieldType.IMAGE if re.search(r"\.(jpe?g|png|gif|webp|avif|svg)\b", value, re.I) else FieldType.LINK
    if any(2 * (stop - start) >= min(len(value), 20) for _, (start, stop) in find_dates(value)):
        return FieldType.DATE
    if any(span == (0, len(value)) and not re.fullmatch(r"[\d:.,]+ ?m?", value) for _, span in find_durations(value)):
        return FieldType.DURATION
    bare = MARK.sub("", value).strip()
    if NUMBER.fullmatch(bare) and not re.match(r"0\d", bare):
        return FieldType.NUMBER if bare == value else FieldType.MONEY
    return FieldType.MONEY if FREE.fullmatch(value) else FieldType.TEXT
