"""Candidates' features, with their names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]

_FEWEST_USES = 10  # of a sparse feature, for it to be learnt from


@lru_cache(maxsize=1024)
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One copy for all tables with these columns, of which training keeps many thousands."""
    return names


@lru_cache(maxsize=1024)
def places_by_name(columns: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in enumerate(columns)}


class Table(NamedTuple):
    """A row for each candidate. In memory it mostly lies column by column, which is how a forest reads it."""

    columns: tuple[str, ...]
    rows: NDArray[np.float32]

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> "Table":
        return cls(_shared(tuple(columns)), np.array(list(columns.values()), dtype=np.float32).T)

    @classmethod
    def joined(cls, tables: Sequence["Table"]) -> "Table":
        """One below the other."""
        return cls(tables[0].columns, np.concatenate([table.rows for table in tables]))

    def beside(self, *others: "Table") -> "Table":
        columns = sum((other.columns for other in others), self.columns)
        by_column = np.concatenate([table.rows.T for table in (self, *others)], dtype=np.float32)
        return Table(_shared(columns), by_column.T)

    def take(self, places: Any) -> "Table":
        return Table(self.columns, self.rows.T.take(places, axis=1).T)

    def only(self, columns: tuple[str, ...]) -> "Table":
        places = places_by_name(self.columns)
        return Table(columns, self.rows.T[[places[name] for name in columns]].T)

    def column(self, name: str) -> NDArray[np.float32]:
        return self.rows[:, places_by_name(self.columns)[name]]


def table_of_sparse(features: Sequence[Mapping[str, float]], columns: tuple[str, ...]) -> Table:
    """A feature that a candidate does not name is zero."""
    places, rows = places_by_name(columns), np.zeros((len(features), len(columns)), dtype=np.float32)
    for row, given in zip(rows, features, strict=True):
        for name in given.keys() & places.keys():
            row[places[name]] = given[name]
    return Table(columns, rows)


def common_columns(features: Sequence[Mapping[str, float]]) -> tuple[str, ...]:
    uses = Counter(name for given in features for name, amount in given.items() if amount)
    return tuple(sorted(name for name, count in uses.items() if count >= _FEWEST_USES))
