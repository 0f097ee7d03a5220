"""Finding the elements that show a known value."""

import re
from collections import Counter
from collections.abc import Iterable

from pagesight.candidates.displayed import find_candidates
from pagesight.tree import RenderTree
from pagesight.values import FieldType, Reading, read_value
from pagesight.values.currency_marks import MARK
from pagesight.values.dates import find_dates
from pagesight.values.spellings import NUMBER, shows

_LONGEST_TEXT = 20_000


def readings(tree: RenderTree, kind: FieldType, inside: int = 0, longest: int = _LONGEST_TEXT) -> list[Reading]:
    """Every value of a type that a model could give, from within one element."""
    candidates = find_candidates(tree, kind, longest)
    found = (
        read_value(tree, kind, node, candidates.span(place))
        for place, node in enumerate(candidates.nodes.tolist())
        if tree.contains(inside, node)
    )
    return [reading for reading in found if reading]


def find_value(tree: RenderTree, kind: FieldType, value: str) -> list[Reading]:
    """One reading for each element that shows the value, however it is spelt there."""
    found = list(filter(shows(tree, kind, value), readings(tree, kind, longest=2 * len(value) + 20)))
    if kind == FieldType.TEXT:  # the innermost element stands for those around it
        found = [
            reading
            for reading in found
            if not any(other.node != reading.node and tree.contains(reading.node, other.node) for other in found)
        ]
    return list({reading.node: reading for reading in found}.values())


def type_of_values(values: Iterable[str]) -> FieldType:
    votes = Counter(map(_type_of, values))
    if (
        not votes
        or votes.most_common(1)[0][1] + min(votes[FieldType.MONEY], votes[FieldType.NUMBER]) < 0.8 * votes.total()
    ):
        return FieldType.TEXT
    commonest = votes.most_common(1)[0][0]
    return FieldType.MONEY if commonest == FieldType.NUMBER and votes[FieldType.MONEY] else commonest


def are_shown_as_money(numbers: Iterable[tuple[RenderTree, str]]) -> bool:
    """Whether most of these pages show their number with a currency."""
    by_page = (find_value(tree, FieldType.NUMBER, value) for tree, value in numbers)
    found = [[MARK.search(reading.text) for reading in page_readings] for page_readings in by_page]
    return 2 * sum(map(any, found)) > sum(map(bool, found))


def _type_of(value: str) -> FieldType:
    if re.fullmatch(r"(https?:/)?/\S+|mailto:\S+", value):
        return FieldType.IMAGE if re.search(r"\.(jpe?g|png|gif|webp|avif|svg)\b", value, re.I) else FieldType.LINK
    if any(2 * (stop - start) >= min(len(value), 20) for _, (start, stop) in find_dates(value)):
        return FieldType.DATE
    bare = MARK.sub("", value).strip()
    if NUMBER.fullmatch(bare) and not re.match(r"0\d", bare):
        return FieldType.NUMBER if bare == value else FieldType.MONEY
    return FieldType.TEXT
