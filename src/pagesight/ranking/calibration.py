"""From a model's score to the chance that its value is right."""

import math
from collections.abc import Mapping, Sequence

from pagesight.page import RenderTree

# By field: the slope and offset of a logistic curve over the score's log odds, and what a dispute adds to that offset.
Curves = Mapping[str, Sequence[float]]

USUAL_DOUBT = -1.0  # where too few disputes were seen to tell
EVEN = 0.5

_SUREST = 0.9995
_MOST_CONFIDENT = 0.999  # before a dispute, which must show however sure the model is


def view_of(tree: RenderTree) -> str:
    """A model is right less often without a browser, so each has curves of its own."""
    return "browser" if tree.has_layout else "plain"


def log_odds(score: float) -> float:
    score = min(max(score, 1 - _SUREST), _SUREST)
    return math.log(score / (1 - score))


def calibrated(curves: Curves, field: str, score: float, *, is_disputed: bool = False) -> float:
    """A value is disputed where the page's display and its markup disagree on it."""
    if field not in curves and not is_disputed:
        return round(score, 3)
    slope, offset, doubt = (*curves.get(field, (1, 0)), USUAL_DOUBT)[:3]
    undisputed = min(slope * log_odds(score) + offset, log_odds(_MOST_CONFIDENT))
    return round(1 / (1 + math.exp(-undisputed - doubt * is_disputed)), 3)


def curves_for(calibration: Mapping[str, Curves], tree: RenderTree) -> Curves:
    return calibration.get(view_of(tree)) or calibration.get("browser", {})


def from_markup(field: str) -> str:
    """The name of the curve for a value that only the markup has, whose score is always `EVEN`."""
    return f"{field} from markup"
