"""The two kinds of learnt function, as plain arrays: reading a page needs NumPy alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_BLOCK = 256  # rows at a time, so that they stay in the processor's cache


@dataclass(frozen=True)
class Forest:
    """Decision trees whose outputs add up. A node's children are `left` and `left + 1`; a leaf is its own `left`."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    threshold: NDArray[np.float32]  # infinite at a leaf
    left: NDArray[np.int32]
    value: NDArray[np.float32]  # above the leaves, what the node would give if it were one

    def __call__(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        flat = rows.reshape(-1, rows.shape[-1])
        blocks = [self._predict(flat[start : start + _BLOCK]) for start in range(0, len(flat), _BLOCK)]
        return np.concatenate([np.zeros(0, dtype=np.float32), *blocks]).reshape(rows.shape[:-1])

    def contributions(self, row: NDArray[np.float32]) -> NDArray[np.float64]:
        """For each column, how much the splits on it moved the output on the way down to the leaves."""
        moved = np.zeros(len(row))
        for above, below in pairwise(self._descend(row[None])):
            np.add.at(moved, self.feature[above], self.value[below] - self.value[above])
        return moved

    def _predict(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        *_, leaves = self._descend(rows)
        return self.value.take(leaves).sum(axis=1)

    def _descend(self, rows: NDArray[np.float32]) -> Iterator[NDArray[np.intp]]:
        """Each row's node in each tree, level by level."""
        left, feature, depth = self._compiled
        cells, row_starts = rows.ravel(), np.arange(len(rows))[:, None] * rows.shape[1]
        yield (nodes := np.broadcast_to(self.roots.astype(np.intp), (len(rows), len(self.roots))))
        for level in range(depth):
            if level:
                values = cells.take(row_starts + feature.take(nodes, mode="wrap"), mode="wrap")
                nodes = left.take(nodes, mode="wrap") + (values > self.threshold.take(nodes, mode="wrap"))
            else:  # all rows start alike
                nodes = left[self.roots] + (rows[:, feature[self.roots]] > self.threshold[self.roots])
            yield nodes

    @cached_property
    def _compiled(self) -> tuple[NDArray[np.intp], NDArray[np.intp], int]:
        """Indices in the width that NumPy would otherwise convert them to at each step, and the greatest depth."""
        level, depth = self.roots, 0
        while len(inner := level[self.left[level] > level]):
            level, depth = np.concatenate([self.left[inner], self.left[inner] + 1]), depth + 1
        return self.left.astype(np.intp), self.feature.astype(np.intp), depth

    @classmethod
    def from_lightgbm(cls, trees: Sequence[dict[str, Any]], scale: float = 1.0) -> Self:
        """From the `tree_structure` entries of `Booster.dump_model()`."""
        nodes, left = list(trees), []
        for index, node in enumerate(nodes):  # grows as it is read
            left.append(len(nodes) if "left_child" in node else index)
            nodes += (node[side] for side in ("left_child", "right_child") if side in node)
        exact = np.array([node.get("threshold", np.inf) for node in nodes])
        threshold = exact.astype(np.float32)
        return cls(
            roots=np.arange(len(trees), dtype=np.int32),
            feature=np.array([node.get("split_feature", 0) for node in nodes], dtype=np.int16),
            threshold=np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold),
            left=np.array(left, dtype=np.int32),
            value=np.array(
                [node.get("leaf_value", node.get("internal_value", 0)) * scale for node in nodes], dtype=np.float32
            ),
        )


@dataclass(frozen=True)
class WordWeights:
    """A linear model over hashed words."""

    hashes: NDArray[np.uint32]  # sorted, and never empty
    weights: NDArray[np.float32]

    def __call__(self, words: NDArray[np.uint32]) -> float:
        places = np.searchsorted(self.hashes, words).clip(max=len(self.hashes) - 1)
        return float(self.weights[places][self.hashes[places] == words].sum())
