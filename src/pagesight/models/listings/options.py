"""What a listing's scorers choose among."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.displayed import Candidates
from pagesight.models.forest import Table
from pagesight.tree import Flow, RenderTree


class Options(NamedTuple):
    """A row for each. Those of one card are rivals."""

    card: NDArray[np.intp]  # a place among the cards
    candidates: Candidates
    values: list[Any]
    table: Table
    words: list[NDArray[np.uint32]]


def whole_elements(tree: RenderTree, nodes: Any) -> Candidates:
    flow, nodes = Flow.of(tree), np.array(nodes, dtype=np.intp)
    spans = np.array([flow.span(node) for node in nodes.tolist()], dtype=np.intp)
    return Candidates(nodes, spans.reshape(-1, 2), [])


def numbered(keys: Any) -> NDArray[np.intp]:
    """Equal keys get one number."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def sum_within(groups: NDArray[np.intp], values: Any) -> NDArray[Any]:
    """For each row, the sum over its group."""
    return np.bincount(groups, np.broadcast_to(values, groups.shape).astype(float))[groups]


def mean_within(groups: NDArray[np.intp], values: Any) -> NDArray[np.float64]:
    return sum_within(groups, values) / sum_within(groups, 1)


def against_the_largest(groups: NDArray[np.intp], values: NDArray[Any]) -> NDArray[np.float64]:
    largest = np.full(groups.max(initial=0) + 1, 1e-9)
    np.maximum.at(largest, groups, values)
    return values / largest[groups]


def variety(groups: NDArray[np.intp], values: Any) -> NDArray[np.float64]:
    """For each row, the share of its group's values that differ: names do, and "Add to cart" does not."""
    pairs = numbered(zip(groups.tolist(), values, strict=True))
    return mean_within(groups, 1 / sum_within(pairs, 1))
