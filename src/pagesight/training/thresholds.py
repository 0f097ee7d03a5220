"""The score below which a field's best candidate is more often an invention than the answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.ranking.decoders import one_of
from pagesight.ranking.ranker import Ranking
from pagesight.training.losses import RIGHT, WRONG

USUAL = 0.3  # chosen by cross-validation on the corpus's train and dev splits

_LOWER = (0.2, 0.1, 0.05, 0.01)
_CLEAR_GAIN = 10  # pages; less may be chance


def fit_threshold(rankings: Sequence[Ranking], grades: Sequence[NDArray[np.int8]], weights: NDArray[Any]) -> float:
    """For one field. All three are by page."""
    gains = dict.fromkeys(_LOWER, 0.0)
    for choice, right, weight in zip(map(one_of, rankings), grades, weights, strict=True):
        if choice.candidates:
            is_wrong, score = right[choice.places[0]] == WRONG, choice.candidates[0].score
            gain = int(not is_wrong) if (right == RIGHT).any() else -int(is_wrong)
            for threshold in _LOWER:
                gains[threshold] += weight * gain * (threshold <= score < USUAL)
    lower = max(gains, key=gains.__getitem__)
    return lower if gains[lower] >= _CLEAR_GAIN else USUAL
