"""What each type's module declares, as `TYPE`."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import NamedTuple

from pagesight.fields.features.view import PageView
from pagesight.fields.parts import LONGEST_TEXT, Parts
from pagesight.page import Flow, RenderTree, Span
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.table import Columns
from pagesight.values import FieldType


class Search(NamedTuple):
    longest_text: int = LONGEST_TEXT
    is_wide: bool = False  # also what a product's fields never are: phrases, dates without a year, prices of nothing


Regions = Sequence[int]  # elements in the page's order, none of which holds another
WHOLE_PAGE = (0,)


def _no_features(*_: object) -> Columns:
    return {}


def _no_parts(tree: RenderTree, _: Search) -> Parts:
    return Parts.of_nodes(tree, [])


@dataclass(frozen=True)
class ValueType:
    # For a field that points at one displayed value.
    parts: Callable[[RenderTree, Search], Parts] = _no_parts
    features: Callable[[PageView, Parts], Columns] = _no_features
    quick_features: Callable[[PageView, Parts], Columns] = _no_features
    # What copies of one answer share. By default that is their value's letters and digits.
    answers: Callable[[RenderTree, Parts], Sequence[Hashable]] | None = None
    # For a list. Its members may be hidden, as in a closed tab. By default they are the displayed values.
    members: Callable[[RenderTree, Regions, Search], Iterable[Candidate]] | None = None
    member_features: Callable[[RenderTree, Sequence[Candidate], Mapping[str, int | None]], Columns] = _no_features


@cache
def value_type(kind: FieldType) -> ValueType:
    return import_module(f"{__package__}.{kind}").TYPE


def find_parts(tree: RenderTree, kind: FieldType, search: Search) -> Parts:
    return value_type(kind).parts(tree, search)


def within(tree: RenderTree, regions: Regions, nodes: Sequence[int]) -> Iterator[int]:
    """Those of some sorted nodes that lie in the regions."""
    for region in regions:
        yield from nodes[bisect_left(nodes, region) : bisect_left(nodes, tree.ends[region])]


def lines_within(tree: RenderTree, regions: Regions, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The pattern's matches on the lines of the whole text that the regions touch."""
    flow, done = Flow.whole(tree), 0
    for start, stop in map(flow.span, regions):
        line_stop = flow.text.find("\n", stop)
        start, done = max(done, flow.text.rfind("\n", 0, start) + 1), len(flow.text) if line_stop < 0 else line_stop
        yield from pattern.finditer(flow.text, start, done)


def element_around(tree: RenderTree, span: Span) -> int:
    """Of a span of the whole text."""
    flow = Flow.whole(tree)
    return tree.element_of(tree.common_ancestor(flow.node_at(span[0]), flow.node_at(span[1] - 1)))
