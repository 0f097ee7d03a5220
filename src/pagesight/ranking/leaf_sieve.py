"""A forest's output without walking its trees, after QuickScorer (Lucchese et al., 2015).

A split that sends a row to the right rules out all leaves on its left. The row's leaf is the first that none rules out.
That takes a few passes over small whole numbers, where a walk takes many look-ups.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class LeafSieve:
    """For trees of up to 64 leaves. The arguments are a `Forest`'s."""

    def __init__(self, roots: Any, left: Any, feature: Any, threshold: Any, value: Any):
        left = left.astype(np.intp)
        is_split = left > np.arange(len(left))
        tree, first, leaves = _layout(roots, left, is_split)
        width, splits, ends = max(2, leaves.max()), np.flatnonzero(is_split), np.flatnonzero(~is_split)
        self._bits = np.min_scalar_type(2 ** int(width) - 1)

        self._values = np.zeros(len(roots) * width, dtype=np.float32)
        self._values[tree[ends] * width + first[ends]] = value[ends]
        self._tree_starts = np.arange(len(roots))[:, None] * width

        # Many splits ask the same question, which is answered once.
        asked = feature[splits].astype(np.int64) << 32 | threshold[splits].view(np.uint32)
        questions, question = np.unique(np.append(asked, 0), return_inverse=True)
        self._features, self._thresholds = questions >> 32, questions.astype(np.uint32).view(np.float32)[:, None]

        # (splits of a tree, trees). Each split has its place between the leaves that it parts.
        on_left = leaves[left[splits]]
        place = first[splits] + on_left - 1, tree[splits]
        self._questions = np.zeros((width - 1, len(roots)), dtype=np.intp)
        self._ruled_out = np.zeros((width - 1, len(roots), 1), dtype=self._bits)
        self._questions[place] = question[:-1]
        self._ruled_out[place] = (((1 << on_left) - 1) << first[splits])[:, None]

    def __call__(self, columns: NDArray[np.float32], places: NDArray[np.intp]) -> NDArray[np.float32]:
        """From (columns, rows) to (rows,). `places` has the column of each of the forest's features."""
        goes_right = (columns.take(places.take(self._features), axis=0) > self._thresholds).astype(self._bits)
        ruled_out = goes_right.take(self._questions, axis=0)
        ruled_out *= self._ruled_out
        ruled_out = np.bitwise_or.reduce(ruled_out, axis=0)
        leaf = np.bitwise_count(ruled_out & ~(ruled_out + 1))  # the lowest bit that is not set
        return self._values.take(self._tree_starts + leaf).sum(axis=0, dtype=np.float64).astype(np.float32)


def _layout(roots: Any, left: Any, is_split: Any) -> NDArray[np.intp]:
    """By node: its tree, the place of its first leaf in that tree, and its number of leaves."""
    levels = [roots[is_split[roots]]]
    while len(levels[-1]):
        children = np.concatenate([left[levels[-1]], left[levels[-1]] + 1])
        levels.append(children[is_split[children]])
    tree, first, leaves = layout = np.zeros((3, len(left)), dtype=np.intp)
    tree[roots], leaves[:] = np.arange(len(roots)), 1
    for level in reversed(levels):
        leaves[level] = leaves[left[level]] + leaves[left[level] + 1]
    for level in levels:
        low = left[level]
        tree[low] = tree[low + 1] = tree[level]
        first[low], first[low + 1] = first[level], first[level] + leaves[low]
    return layout
