"""From the scores of a list of candidates to their chances. Arrays end in an axis over the list."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.models.forest import Table


def probabilities(scores: NDArray[Any], present: Any = True) -> NDArray[np.float64]:
    """A softmax over each list and one more option, "none of these", whose score is zero."""
    odds = np.where(present, np.exp(np.clip(scores, -30, 30, dtype=np.float64)), 0)
    return odds / (1 + odds.sum(axis=-1, keepdims=True))


def logistic(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def by_answer(chances: NDArray[np.float64], groups: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each candidate, the chance that its answer is right, whichever copy of it is meant."""
    return ((groups[..., :, None] == groups[..., None, :]) * chances[..., None, :]).sum(axis=-1)


def best_first(chances: NDArray[np.float64], groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each list's order: by answer, and then by copy."""
    return np.lexsort((-chances, -by_answer(chances, groups)))


def standing(stage: str, scores: NDArray[Any], present: Any = True) -> Table:
    """An earlier stage's scores, as features for the next."""
    best = np.where(present, scores, -99).max(axis=-1, keepdims=True, initial=-99)
    return Table.of(
        {
            f"{stage} score": scores,
            f"{stage} score against the best": scores - best,
            f"{stage} chance": probabilities(scores, present),
        }
    )
