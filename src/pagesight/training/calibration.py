"""Fits confidence to how often values were right on shops that the model had not seen."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from pagesight.models.protocol import ModelCard
from pagesight.ranking.calibration import USUAL_DOUBT, log_odds

SURE = 0.9
_WANTED = 0.985  # of the values at SURE or more: the promised 98%, and a margin for other shops
_PULL = 1.0  # towards leaving a score as it is, which decides where there are few pages
_FEWEST = 5  # values of a field
_LEAST_DOUBT = -0.5  # a dispute always shows


class Trial(NamedTuple):
    """One value that was given."""

    field: str
    view: str
    score: float
    is_right: bool
    is_disputed: bool = False


def calibrate(card: ModelCard, trials: Iterable[Trial]) -> None:
    """Gives the card a curve for each view and field, and how its sure values fared."""
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.view, trial.field), []).append(trial)
    for (view, field), group in sorted(groups.items()):
        if len(group) >= _FEWEST:
            curve, fared = fit_curve(group)
            card.calibration.setdefault(view, {})[field] = curve
            card.settings.setdefault("calibrated_on", {}).setdefault(view, {})[field] = fared


def fit_curve(trials: Sequence[Trial]) -> tuple[list[float], dict[str, int]]:
    """Platt scaling, with the curve then lowered until sure values are right often enough."""
    terms = np.array([(log_odds(trial.score), 1, trial.is_disputed) for trial in trials])
    right = np.array([trial.is_right for trial in trials])
    curve = _platt(terms, right)
    while (sure := terms @ curve >= log_odds(SURE)).any() and right[sure].mean() < _WANTED:
        curve[1] -= 0.05
    return curve.round(4).tolist(), {
        "values": len(right),
        "sure": int(sure.sum()),
        "sure and right": int(right[sure].sum()),
    }


def _platt(terms: Any, right: Any) -> Any:
    start = np.array([1.0, 0.0, USUAL_DOUBT])

    def loss(curve: Any) -> float:
        signed = (terms @ curve) * np.where(right, 1, -1)
        return float(-special.log_expit(signed).sum() + _PULL * (curve - start) ** 2 @ [1, 0.25, 1])

    return optimize.minimize(loss, start, bounds=[(0.1, 5), (-10, 10), (-10, _LEAST_DOUBT)]).x
