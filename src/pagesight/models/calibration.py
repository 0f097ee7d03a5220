"""From a model's score to the chance that its value is right."""

import math
from collections.abc import Mapping, Sequence

from pagesight.tree import RenderTree

Curves = Mapping[str, Sequence[float]]  # by field: the slope and offset of a logistic curve over the score's log odds

_SUREST = 0.9995


def view_of(tree: RenderTree) -> str:
    """A model is right less often without a browser, so each has curves of its own."""
    return "browser" if tree.has_layout else "plain"


def log_odds(score: float) -> float:
    score = min(max(score, 1 - _SUREST), _SUREST)
    return math.log(score / (1 - score))


def calibrated(curves: Curves, field: str, score: float) -> float:
    if field not in curves:
        return round(score, 3)
    slope, offset = curves[field]
    return min(0.999, round(1 / (1 + math.exp(-slope * log_odds(score) - offset)), 3))
