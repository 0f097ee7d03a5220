"""The learnt functions, as plain arrays: reading a page needs NumPy alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.common.errors import PagesightError

WORD_SCORE = "words' score"

_BLOCK = 256  # rows at a time, so that they stay in the processor's cache


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One copy for all tables with these columns, of which training keeps many thousands."""
    return names


class Table(NamedTuple):
    """Features with their names. The last axis of `rows` runs over `columns`."""

    columns: tuple[str, ...]
    rows: NDArray[np.float32]

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> "Table":
        """From an array, or a single number, for each name."""
        rows = np.moveaxis(np.array(list(columns.values()), dtype=np.float32), 0, -1)
        return cls(_shared(tuple(columns)), np.ascontiguousarray(rows))

    @classmethod
    def joined(cls, tables: Sequence["Table"]) -> "Table":
        """One below the other."""
        return cls(tables[0].columns, np.concatenate([table.rows for table in tables]))

    @property
    def flat(self) -> "Table":
        return Table(self.columns, self.rows.reshape(-1, len(self.columns)))

    def beside(self, other: "Table") -> "Table":
        return Table(self.columns + other.columns, np.concatenate([self.rows, other.rows], axis=-1))

    def take(self, index: Any) -> "Table":
        return Table(self.columns, self.rows[index])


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
        flat, feature = table.flat.rows, self._features_in(table.columns)
        blocks = [self._predict(flat[start : start + _BLOCK], feature) for start in range(0, len(flat), _BLOCK)]
        return np.concatenate([np.zeros(0, dtype=np.float32), *blocks]).reshape(table.rows.shape[:-1])

    def contributions(self, row: Table) -> NDArray[np.float64]:
        """For each of the row's columns, how much the splits on it moved the output on the way down to the leaves."""
        moved, feature = np.zeros(len(row.columns)), self._features_in(row.columns)
        for above, below in pairwise(self._descend(row.rows[None], feature)):
            np.add.at(moved, feature[above], self.value[below] - self.value[above])
        return moved

    def _features_in(self, columns: tuple[str, ...]) -> NDArray[np.intp]:
        """Each node's feature, as a place among these columns."""
        if columns not in self._places:
            places = {name: place for place, name in enumerate(columns)}
            if missing := set(self.columns) - places.keys():
                cause = f"The model uses the feature {min(missing)!r} of a later pagesight"
                raise PagesightError(f"{cause}. Upgrade pagesight to use it.")
            self._places[columns] = np.array([places[name] for name in self.columns], dtype=np.intp)[self.feature]
        return self._places[columns]

    def _predict(self, rows: NDArray[np.float32], feature: NDArray[np.intp]) -> NDArray[np.float32]:
        *_, leaves = self._descend(rows, feature)
        return self.value.take(leaves).sum(axis=1)

    def _descend(self, rows: NDArray[np.float32], feature: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
        """Each row's node in each tree, level by level."""
        left, depth = self._compiled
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
    def _compiled(self) -> tuple[NDArray[np.intp], int]:
        """Indices in the width that NumPy would otherwise convert them to at each step, and the greatest depth."""
        level, depth = self.roots, 0
        while len(inner := level[self.left[level] > level]):
            level, depth = np.concatenate([self.left[inner], self.left[inner] + 1]), depth + 1
        return self.left.astype(np.intp), depth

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


@dataclass(frozen=True)
class WordWeights:
    """A linear model over hashed words."""

    hashes: NDArray[np.uint32]  # sorted, and never empty
    weights: NDArray[np.float32]

    def __call__(self, words: NDArray[np.uint32]) -> float:
        places = np.searchsorted(self.hashes, words).clip(max=len(self.hashes) - 1)
        return float(self.weights[places][self.hashes[places] == words].sum())


@dataclass(frozen=True)
class Scorer:
    """A forest over features and the weight of the words, which is one feature more."""

    words: WordWeights
    forest: Forest

    def __call__(self, table: Table, words: Sequence[NDArray[np.uint32]]) -> NDArray[np.float32]:
        return self.forest(self.inputs(table, words))

    def inputs(self, table: Table, words: Sequence[NDArray[np.uint32]]) -> Table:
        return with_word_scores(table, np.array(list(map(self.words, words))))


def with_word_scores(table: Table, scores: NDArray[Any]) -> Table:
    return table.beside(Table.of({WORD_SCORE: scores}))
