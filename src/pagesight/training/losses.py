"""Which candidates are right, and what wrong scores cost."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.ranking.chances import logistic

WRONG, RIGHT, IGNORED = 0, 1, -1


@dataclass(frozen=True)
class Grades:
    """Arrays with a row for each candidate of all pages."""

    page: NDArray[np.intp]
    right: NDArray[Any]  # from WRONG to RIGHT, or IGNORED
    contest: NDArray[np.intp] | None = None  # at most one of each is to be chosen. None: each is judged alone
    weight: Any = 1.0
    offset: Any = 0.0  # an earlier learner's scores, which are added to those that are judged
    absence: float = 0.0  # how much each page also counts as one that lacks the field, without its right candidates

    @property
    def counted(self) -> NDArray[np.bool_]:
        return self.right != IGNORED

    def take(self, rows: NDArray[np.bool_], page_weights: NDArray[Any]) -> Self:
        weight = self.weight * page_weights[self.page]
        offset = np.broadcast_to(self.offset, rows.shape)[rows]
        contest = None if self.contest is None else self.contest[rows]
        return replace(
            self, page=self.page[rows], contest=contest, right=self.right[rows], weight=weight[rows], offset=offset
        )

    def loss(self, scores: NDArray[Any]) -> tuple[float, NDArray[Any], NDArray[Any]]:
        """With its first and second derivatives by each score."""
        scores = scores + self.offset
        loss, gradient, chances = self._of_rivals(scores) if self.contest is not None else self._of_each(scores)
        curvature = np.maximum(chances * (1 - chances), 1e-6)
        if self.absence:
            lacking = replace(self, right=np.zeros(len(scores)))._of_rivals(np.where(self.right > 0, -np.inf, scores))
            loss, gradient = loss + self.absence * lacking[0], gradient + self.absence * lacking[1]
            curvature += self.absence * lacking[2] * (1 - lacking[2])
        return float((loss * self.weight).sum()), gradient * self.weight, curvature * self.weight

    def objective(self, scores: NDArray[Any], _: object) -> tuple[NDArray[Any], NDArray[Any]]:
        """For LightGBM."""
        return self.loss(scores)[1:]

    def _of_rivals(self, scores: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Minus the log of the chance of any right candidate, or of "none" if there is none. Its rows share it."""
        odds = np.exp(np.clip(scores, -30, 30, dtype=np.float64))
        chance_of_none = 1 / (1 + self._by_contest(odds))
        chances = odds * chance_of_none
        right = chances * self.right
        total = self._by_contest(right)
        loss = -np.log(np.where(total > 0, total, chance_of_none)) / self._by_contest(None)
        return loss, chances - right / np.maximum(total, 1e-300), chances

    def _of_each(self, scores: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        chances = logistic(scores)
        return np.logaddexp(0, scores) - self.right * scores, chances - self.right, chances

    def _by_contest(self, values: NDArray[Any] | None) -> NDArray[Any]:
        """For each row, the sum over its contest's rows; without values, their number."""
        assert self.contest is not None
        return np.bincount(self.contest, values)[self.contest]
