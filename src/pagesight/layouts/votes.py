"""The model's answers to questions about a page's structure, and what follows from many of them."""

from collections.abc import Mapping
from typing import NamedTuple

YES, NO = "yes", "no"
UNKNOWN = "?"  # the model's answer is none that a layout could give, so this question is never settled
WAVERS = "wavers"  # the outcome where the model has given different answers

Tally = dict[str, list[float]]  # by answer: the sums of its votes' weights, scores and corrections

_ENOUGH = 2  # the weight that an answer needs


class Vote(NamedTuple):
    field: str
    question: str
    answer: str
    score: float = 0  # the model's
    weight: float = 1
    place: int | None = None  # a path at which to look for the field from now on


class Verdict(NamedTuple):
    answer: str
    score: float
    is_corrected: bool


class Misfit(Exception):
    """A page is unlike what its layout has learnt, so the model must read it."""


def count(tally: Tally, vote: Vote, *, is_corrected: bool) -> None:
    sums = tally.setdefault(vote.answer, [0, 0, 0])
    for place, amount in enumerate((1, vote.score, is_corrected)):
        sums[place] = round(sums[place] + amount * vote.weight, 4)


def verdict_of(tally: Mapping[str, list[float]], needed_share: float) -> Verdict | None:
    """Its score is lower by the share of the votes that went to other answers. If they waver, it is "yes"'s share.

    >>> verdict_of({"yes": [3, 2.4, 0], "no": [1, 0, 0]}, 0.5), verdict_of({"yes": [1, 1, 0]}, 0.5)
    (Verdict(answer='yes', score=0.6, is_corrected=False), None)
    """
    if not tally:
        return None
    answer, weight, total = "", -1.0, 0.0
    for given, sums in tally.items():
        total += sums[0]
        if sums[0] > weight:
            answer, weight = given, sums[0]
    _, scores, corrections = tally[answer]
    if answer == UNKNOWN or weight <= needed_share * total:
        return Verdict(WAVERS, round(tally[YES][0] / total, 2) if YES in tally else 0, False)
    if weight < _ENOUGH:
        return None
    return Verdict(answer, round(scores / total, 4), corrections > weight / 2)
