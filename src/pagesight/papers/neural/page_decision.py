"""Not in either paper: whether a page is of the model's kind, from how its fields' best candidates scored."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pagesight.ranking.calibration import log_odds
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.chances import logistic

_RANKS = (0, 3)  # a listing has many likely names and prices, where a product's page has one or two


def signs(candidates: Mapping[str, Sequence[Candidate]]) -> NDArray[np.float64]:
    """Log odds, followed by a one for the offset."""
    scores = (ranked[rank].score if rank < len(ranked) else 0 for ranked in candidates.values() for rank in _RANKS)
    return np.array([*map(log_odds, scores), 1])


def page_probability(weights: Sequence[float], page_signs: NDArray[np.float64]) -> float | None:
    return float(logistic(page_signs @ weights)) if weights else None
