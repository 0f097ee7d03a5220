"""A weighted sum of features. It learns from fewer sites than trees do, which then only correct it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.ranking.table import Table, places_by_name

LINEAR_SCORE = "linear score"


@dataclass(frozen=True)
class Linear:
    columns: tuple[str, ...]
    slopes: NDArray[np.float32]  # followed by the intercept

    def __call__(self, table: Table) -> NDArray[np.float32]:
        return squashed(table, self.columns) @ self.slopes[:-1] + self.slopes[-1]

    def contributions(self, table: Table, row: int) -> NDArray[np.float64]:
        """To one row's score, for each column."""
        moved = dict(zip(self.columns, squashed(table, self.columns)[row] * self.slopes[:-1], strict=True))
        return np.array([moved.get(column, 0.0) for column in table.columns])


def squashed(table: Table, columns: tuple[str, ...]) -> NDArray[Any]:
    """Counts and distances vary by orders of magnitude."""
    rows = table.only(columns).rows
    return np.sign(rows) * np.log1p(np.abs(rows))


def linear_scores(table: Table) -> Any:
    """Where a field's trees start from."""
    return table.column(LINEAR_SCORE) if LINEAR_SCORE in places_by_name(table.columns) else 0
