"""Fits confidence to how often values were right on shops that the model had not seen."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import optimize, special

from pagesight.models.calibration import log_odds

SURE = 0.9
_WANTED = 0.985  # of the values at SURE or more: the promised 98%, and a margin for other shops
_PULL = 1.0  # towards leaving a score as it is, which decides where there are few pages
_FEWEST = 5  # values of a field

Trials = Mapping[str, Sequence[tuple[float, bool]]]  # by field: each given value's score, and whether it was right


def fit_curves(trials: Trials) -> tuple[dict[str, list[float]], dict[str, Any]]:
    """Platt scaling for each field, with all curves then lowered until sure values are right often enough.

    Also gives how the sure values fared.
    """
    odds = {
        name: np.array([log_odds(score) for score, _ in own]) for name, own in trials.items() if len(own) >= _FEWEST
    }
    if not odds:
        return {}, {}
    right = {name: np.array([hit for _, hit in trials[name]]) for name in odds}
    curves = {name: _platt(odds[name], right[name]) for name in odds}
    fitted = np.concatenate([slope * odds[name] + offset for name, (slope, offset) in curves.items()])
    hits = np.concatenate(list(right.values()))
    for drop in np.arange(0, 6, 0.05):
        if not (sure := fitted - drop >= log_odds(SURE)).any() or hits[sure].mean() >= _WANTED:
            break
    fared = {"values": len(hits), "sure": int(sure.sum()), "sure and right": int(hits[sure].sum())}
    return {name: [round(slope, 4), round(offset - float(drop), 4)] for name, (slope, offset) in curves.items()}, fared


def _platt(odds: Any, right: Any) -> tuple[float, float]:
    def loss(curve: Any) -> float:
        signed = (curve[0] * odds + curve[1]) * np.where(right, 1, -1)
        return float(-special.log_expit(signed).sum() + _PULL * ((curve[0] - 1) ** 2 + curve[1] ** 2 / 4))

    slope, offset = optimize.minimize(loss, [1.0, 0.0], bounds=[(0.1, 5), (-10, 10)]).x
    return float(slope), float(offset)
