"""The score below which a field's best candidate is more often an invention than the answer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.models.ranking import best_first, by_answer, probabilities
from pagesight.training.losses import RIGHT, WRONG

USUAL = 0.3  # chosen by cross-validation on the corpus's train and dev splits

_LOWER = (0.2, 0.1, 0.05, 0.01)
_CLEAR_GAIN = 10  # pages; less may be chance


def fit_threshold(
    scores: NDArray[Any], right: NDArray[np.int8], groups: NDArray[np.intp], weight: NDArray[Any]
) -> float:
    """For one field. `weight` is by page, and the others are (pages, candidates). Padding has the group -1."""
    chances = probabilities(scores, groups >= 0)
    best = np.arange(len(scores)), best_first(chances, groups)[:, 0]
    is_present, score = (right == RIGHT).any(axis=1), by_answer(chances, groups)[best]
    gain = weight * np.where(is_present, right[best] != WRONG, -1.0 * (right[best] == WRONG))
    gains = {threshold: gain[(threshold <= score) & (score < USUAL)].sum() for threshold in _LOWER}
    lower = max(gains, key=gains.__getitem__)
    return lower if gains[lower] >= _CLEAR_GAIN else USUAL
