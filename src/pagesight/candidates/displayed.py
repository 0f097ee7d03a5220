"""What on a page could be a value of each type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.phrases import find_phrases
from pagesight.tree import Flow, RenderTree, Span, has_tag
from pagesight.values import FieldType
from pagesight.values.amounts import Amount, amounts
from pagesight.values.dates import Date, DayOfAYear, dates, dates_without_years
from pagesight.values.durations import durations
from pagesight.values.free import free_prices

CONTROLS = ("a", "button", "summary")
NUMERIC = (FieldType.MONEY, FieldType.NUMBER)
LONGEST_TEXT = 300  # unless a model's labels are longer

_LONGEST_LABEL = 120
_PARTING = re.compile(r": |： ?| [·•|] ")
_LONGEST_UNMARKED = 30  # a number with no currency is a price only in a short text


@dataclass(frozen=True)
class Candidates:
    nodes: NDArray[np.intp]  # for text and money, often a text node
    spans: NDArray[np.intp]  # (candidates, 2)
    amounts: list[Amount]  # for money

    def __len__(self) -> int:
        return len(self.nodes)

    def span(self, index: int) -> Span:
        return int(self.spans[index, 0]), int(self.spans[index, 1])


def find_candidates(tree: RenderTree, kind: FieldType, longest_text: int, *, widely: bool = False) -> Candidates:
    """`widely` adds what a product's fields never are: phrases, dates without a year, and prices of nothing."""
    flow = Flow.of(tree)
    spans = flow.spans
    if kind in NUMERIC:
        found = [
            amount
            for amount in amounts(tree)
            if kind == FieldType.NUMBER or (amount.value and (amount.mark or _stands_alone(flow, amount)))
        ]
        if widely and kind == FieldType.MONEY:
            zeros = (amount for amount in amounts(tree) if amount.mark and not amount.value)
            found = sorted([*found, *zeros, *free_prices(tree)], key=lambda amount: amount.span)
        return _listed([(amount.node, *amount.span) for amount in found], found)
    if kind == FieldType.DATE:
        return _listed([(date.node, *date.span) for date in date_candidates(tree, widely=widely)])
    if kind == FieldType.DURATION:
        return _listed([(duration.node, *duration.span) for duration in durations(tree)])

    length = spans[:, 1] - spans[:, 0]
    visible = tree.displayed & tree.map_style("visibility", lambda value: value in ("visible", ""))
    if kind == FieldType.TEXT:
        # Of wrappers around one text, the innermost stands for all.
        wraps = np.zeros(len(tree), dtype=bool)
        wraps[tree.parent[1:][(length == length[tree.parent])[1:]]] = True
        chosen = visible & (length > 1) & (length <= longest_text) & ~wraps
        whole = np.column_stack([np.flatnonzero(chosen), spans[chosen]]).tolist()
        rows = [*map(tuple, whole), *captioned_parts(flow)]
        rows = list(dict.fromkeys([*rows, *find_phrases(flow)])) if widely else rows
        return _listed(sorted(rows, key=lambda row: row[0]))
    if kind == FieldType.LINK:
        chosen = visible & has_tag(tree, "a") & ["href" in attributes for attributes in tree.attributes]
    elif kind == FieldType.IMAGE:
        painted = tree.map_style("background-image", lambda value: value.startswith("url(")) & (
            (tree.box[:, 2:].min(axis=1) > 100) | (not tree.has_layout)
        )
        chosen = visible & (has_tag(tree, "img") | (painted & tree.is_element & (tree.depth > 1)))
    else:
        # A control stands for all that is inside it, and for the wrappers around it.
        control = has_tag(tree, *CONTROLS)
        enclosing = control | has_tag(tree, "svg", "select")
        inside = tree.sum_down(enclosing) - enclosing > 0
        chosen = (
            visible
            & tree.is_element
            & (control | ~inside)
            & (length <= np.where(control, LONGEST_TEXT, _LONGEST_LABEL))
        )
        pressed = (control | has_tag(tree, "input")) & tree.displayed
        chosen &= pressed | (tree.sum_up(pressed) == 0)
        chosen &= (tree.box[:, 2:].any(axis=1) | (not tree.has_layout)) & ~has_tag(
            tree, "br", "hr", "html", "body", "select"
        )
    return Candidates(np.flatnonzero(chosen), spans[chosen], [])


def date_candidates(tree: RenderTree, *, widely: bool) -> list[Date | DayOfAYear]:
    found: list[Date | DayOfAYear] = [*dates(tree), *(dates_without_years(tree) if widely else ())]
    return sorted(found, key=lambda date: date.span)


def _listed(found: Sequence[Sequence[int]], found_amounts: Sequence[Amount] = ()) -> Candidates:
    """From rows of a node, a start and a stop."""
    table = np.array(found, dtype=np.intp).reshape(-1, 3)
    return Candidates(table[:, 0], table[:, 1:], list(found_amounts))


def captioned_parts(flow: Flow) -> Iterator[tuple[int, int, int]]:
    """Of short texts such as "Location: Leeds" or "Acme · Leeds · Full time"."""
    for node in dict.fromkeys(flow.node_at(found.start()) for found in _PARTING.finditer(flow.text)):
        start, stop = flow.span(node)
        if stop - start <= _LONGEST_LABEL and (gaps := list(_PARTING.finditer(flow.text, start, stop))):
            edges = [start, *(edge for gap in gaps for edge in gap.span()), stop]
            for first, last in zip(edges[::2], edges[1::2], strict=True):
                if last - first > 1 and not flow.text.startswith((":", "："), last):
                    yield node, first, last


def _stands_alone(flow: Flow, amount: Amount) -> bool:
    start, stop = amount.digits
    touches = re.search(r"[A-Za-z#%]$", flow.text[max(0, start - 1) : start]) or re.match(
        r" ?%|[A-Za-z]", flow.text[stop : stop + 2]
    )
    node = flow.node_at(start)
    return not touches and amount.value < 10**9 and flow.stop[node] - flow.start[node] <= _LONGEST_UNMARKED
