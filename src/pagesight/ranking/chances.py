"""From the scores of candidates to their chances."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.ranking.table import Table

_EXTREME = 30  # log odds, past which a chance would round to 0 or 1


def probabilities(scores: NDArray[Any], contests: NDArray[np.intp] | None = None) -> NDArray[np.float64]:
    """A softmax over each contest's candidates and one more option, "none of these", whose score is zero."""
    odds = np.exp(np.minimum(np.maximum(scores, -_EXTREME, dtype=np.float64), _EXTREME))
    return odds / (1 + (odds.sum() if contests is None else np.bincount(contests, odds)[contests]))


def logistic(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.minimum(np.maximum(log_odds, -_EXTREME), _EXTREME)))


def by_answer(chances: NDArray[np.float64], answers: NDArray[np.intp] | None) -> NDArray[Any]:
    """For each candidate, the chance that its answer is right, whichever copy of it is meant."""
    return chances if answers is None else np.bincount(answers, chances)[answers]


def standing(stage: str, scores: NDArray[Any], contests: NDArray[np.intp] | None = None) -> Table:
    """An earlier stage's scores, as features for the next."""
    best: Any = scores.max(initial=-99)
    if contests is not None:
        best = np.full(contests.max(initial=0) + 1, -99.0)
        np.maximum.at(best, contests, scores)
        best = best[contests]
    return Table.of(
        {
            f"{stage} score": scores,
            f"{stage} score against the best": scores - best,
            f"{stage} chance": probabilities(scores, contests),
        }
    )
