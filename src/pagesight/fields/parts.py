"""Parts of a page that a field could point at. They are many, so they are kept column by column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.page import Flow, RenderTree, Span
from pagesight.page.tree import per_tree

LONGEST_TEXT = 300  # unless a model's labels are longer
LONGEST_LABEL = 120


@dataclass(frozen=True)
class Parts:
    nodes: NDArray[np.intp]  # for text and money, often a text node
    spans: NDArray[np.intp]  # (parts, 2)
    values: Sequence[Any] = ()  # where finding them has also read them: amounts, dates or durations

    @classmethod
    def of_nodes(cls, tree: RenderTree, nodes: Any) -> Self:
        nodes = np.asarray(nodes, dtype=np.intp)
        return cls(nodes, Flow.of(tree).spans.take(nodes, axis=0))

    @classmethod
    def of_values(cls, values: Sequence[Any]) -> Self:
        """Each has a node and a span."""
        rows = np.array([(value.node, *value.span) for value in values], dtype=np.intp).reshape(-1, 3)
        return cls(rows[:, 0], rows[:, 1:], values)

    def __len__(self) -> int:
        return len(self.nodes)

    def take(self, places: NDArray[np.intp]) -> "Parts":
        values = [self.values[place] for place in places.tolist()] if self.values else ()
        return Parts(self.nodes.take(places), self.spans.take(places, axis=0), values)

    def places(self) -> list[tuple[int, Span]]:
        return list(zip(self.nodes.tolist(), map(tuple, self.spans.tolist()), strict=True))

    def texts(self, flow: Flow) -> list[str]:
        return list(map(flow.read, self.spans.tolist()))


@per_tree
def are_visible(tree: RenderTree) -> NDArray[np.bool_]:
    return tree.displayed & tree.map_style("visibility", lambda value: value in ("visible", ""))


def are_innermost(tree: RenderTree, amounts: NDArray[Any]) -> NDArray[np.bool_]:
    """By node: whether no child has all that it has. Of wrappers around one thing, the innermost stands for all."""
    found = np.ones(len(tree), dtype=bool)
    found[tree.up[1:][(amounts == amounts.take(tree.up))[1:]]] = False
    return found
