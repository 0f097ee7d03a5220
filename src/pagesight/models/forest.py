"""The learnt functions, as plain arrays: reading a page needs NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.common.errors import PagesightError
from pagesight.models.leaf_sieve import LeafSieve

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
        # In memory it stays column by column, which is how a forest reads it.
        return cls(_shared(tuple(columns)), np.moveaxis(np.array(list(columns.values()), dtype=np.float32), 0, -1))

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
        flat, places = table.flat.rows, self._places_in(table.columns)
        blocks = [self._sieve(flat[start : start + _BLOCK].T[places]) for start in range(0, len(flat), _BLOCK)]
        return np.concatenate([np.zeros(0, dtype=np.float32), *blocks]).reshape(table.rows.shape[:-1])

    def contributions(self, row: Table) -> NDArray[np.float64]:
        """For each of the row's columns, how much the splits on it moved the output on the way down to the leaves."""
        moved, feature = np.zeros(len(row.columns)), self._places_in(row.columns)[self.feature]
        nodes = self.roots
        while len(above := nodes[self.left[nodes] > nodes]):
            nodes = self.left[above] + (row.rows[feature[above]] > self.threshold[above])
            np.add.at(moved, feature[above], self.value[nodes] - self.value[above])
        return moved

    def _places_in(self, columns: tuple[str, ...]) -> NDArray[np.intp]:
        """Of each of its features among these columns."""
        if columns not in self._places:
            places = {name: place for place, name in enumerate(columns)}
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


@dataclass(frozen=True)
class WordWeights:
    """A linear model over hashed words."""

    hashes: NDArray[np.uint32]  # sorted, and never empty
    weights: NDArray[np.float32]

    def __call__(self, rows: Sequence[NDArray[np.uint32]]) -> NDArray[np.float64]:
        """The summed weight of each row's words."""
        words = np.concatenate([self.hashes[:0], *rows])
        places = self.hashes[:-1].searchsorted(words)
        weights = self.weights.take(places) * (self.hashes.take(places) == words)
        owners = np.arange(len(rows)).repeat([len(row) for row in rows])
        return np.bincount(owners, weights, len(rows)).astype(np.float64)


@dataclass(frozen=True)
class Scorer:
    """A forest over features and the weight of the words, which is one feature more."""

    words: WordWeights
    forest: Forest

    def __call__(self, table: Table, words: Sequence[NDArray[np.uint32]]) -> NDArray[np.float32]:
        return self.forest(self.inputs(table, words))

    def inputs(self, table: Table, words: Sequence[NDArray[np.uint32]]) -> Table:
        return with_word_scores(table, self.words(words))


def with_word_scores(table: Table, scores: NDArray[Any]) -> Table:
    return table.beside(Table.of({WORD_SCORE: scores}))
