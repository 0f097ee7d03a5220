"""Boosted trees as plain arrays: reading a page needs NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.common.errors import PagesightError
from pagesight.ranking.leaf_sieve import LeafSieve
from pagesight.ranking.table import Table, places_by_name

_BLOCK = 256  # rows at a time, so that they stay in the processor's cache


@dataclass(frozen=True)
class Forest:
    """Decision trees whose outputs add up. A node's children are `left` and `left + 1`; a leaf's `left` is itself.

    It finds its features in a table by name, so further columns, or another order, change nothing.
    """

    columns: tuple[str, ...]
    roots: NDArray[np.int32]
    feature: NDArray[np.int16]  # a place in `columns`
    threshold: NDArray[np.float32]  # infinite at a leaf
    left: NDArray[np.int32]
    value: NDArray[np.float32]  # above the leaves, what the node would give if it were one
    _places: dict[tuple[str, ...], NDArray[np.intp]] = field(default_factory=dict, init=False, compare=False)

    def __call__(self, table: Table) -> NDArray[np.float32]:
        columns, places = table.rows.T, self._places_in(table.columns)
        if len(table.rows) <= _BLOCK:
            return self._sieve(columns, places)
        starts = range(0, len(table.rows), _BLOCK)
        return np.concatenate([self._sieve(columns[:, start : start + _BLOCK], places) for start in starts])

    def contributions(self, table: Table, row: int) -> NDArray[np.float64]:
        """For each column, how much the splits on it moved one row's output on the way down to the leaves."""
        moved, feature = np.zeros(len(table.columns)), self._places_in(table.columns)[self.feature]
        nodes = self.roots
        while len(above := nodes[self.left[nodes] > nodes]):
            nodes = self.left[above] + (table.rows[row, feature[above]] > self.threshold[above])
            np.add.at(moved, feature[above], self.value[nodes] - self.value[above])
        return moved

    def _places_in(self, columns: tuple[str, ...]) -> NDArray[np.intp]:
        """Of each of its features among these columns."""
        if columns not in self._places:
            places = places_by_name(columns)
            if missing := set(self.columns) - places.keys():
                cause = f"The model uses the feature {min(missing)!r} of a later pagesight"
                raise PagesightError(f"{cause}. Upgrade pagesight to use it.")
            self._places[columns] = np.array([places[name] for name in self.columns], dtype=np.intp)
        return self._places[columns]

    @cached_property
    def _sieve(self) -> LeafSieve:
        return LeafSieve(self.roots, self.left, self.feature, self.threshold, self.value)

    @classmethod
    def from_lightgbm(cls, trees: Sequence[dict[str, Any]], columns: Sequence[str], scale: float = 1.0) -> Self:
        """From the `tree_structure` entries of `Booster.dump_model()`."""
        nodes, left = list(trees), []
        for index, node in enumerate(nodes):  # grows as it is read
            left.append(len(nodes) if "left_child" in node else index)
            nodes += (node[side] for side in ("left_child", "right_child") if side in node)
        exact = np.array([node.get("threshold", np.inf) for node in nodes])
        threshold = exact.astype(np.float32)
        used, feature = np.unique([node.get("split_feature", 0) for node in nodes], return_inverse=True)
        return cls(
            columns=tuple(columns[place] for place in used),
            roots=np.arange(len(trees), dtype=np.int32),
            feature=feature.astype(np.int16),
            threshold=np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold),
            left=np.array(left, dtype=np.int32),
            value=np.array(
                [node.get("leaf_value", node.get("internal_value", 0)) * scale for node in nodes], dtype=np.float32
            ),
        )
