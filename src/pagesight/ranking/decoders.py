"""The two ways from a ranking to an answer: "one of these, or none", and "some of these"."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pagesight.page import Span
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.chances import by_answer, probabilities
from pagesight.ranking.ranker import Ranking


class Choice(NamedTuple):
    """Rivals, the likeliest first. A candidate's score is the chance of its answer, whichever copy is meant."""

    candidates: list[Candidate]
    places: list[int]  # of each in its shortlist
    chance_of_none: float

    def best(self, needed: float = 1) -> Candidate | None:
        """None unless it is at least so many times as likely as "none of these"."""
        is_likely = self.candidates and self.candidates[0].score >= needed * self.chance_of_none
        return self.candidates[0] if is_likely else None


class Claim(NamedTuple):
    """What a candidate takes up, so that no other can have it. Either part may be missing."""

    identity: Hashable | None
    span: Span | None


def one_of(ranking: Ranking) -> Choice:
    return one_of_each(ranking).get(0) or Choice([], [], 1)


def one_of_each(ranking: Ranking) -> dict[int, Choice]:
    """For each contest that has candidates."""
    shortlist = ranking.shortlist
    contests = shortlist.contest_numbers
    chances = probabilities(ranking.scores, shortlist.contests)
    of_answers = by_answer(chances, shortlist.answers)
    scores, numbers, of_any = of_answers.tolist(), contests.tolist(), np.bincount(contests, chances).tolist()
    choices = {contest: Choice([], [], 1 - of_any[contest]) for contest in dict.fromkeys(numbers)}
    for place in np.lexsort((-chances, -of_answers)).tolist():
        choice = choices[numbers[place]]
        choice.candidates.append(shortlist.candidates[place].scored(scores[place]))
        choice.places.append(place)
    return choices


def some_of(claims: Sequence[Claim], order: Iterable[int]) -> list[int]:
    """The places of candidates that can stand together. Of two whose claims clash, the first in `order` stays.

    >>> some_of([Claim("a", (0, 4)), Claim("b", (2, 6)), Claim("b", (6, 9)), Claim(None, (4, 6))], [2, 1, 0, 3])
    [0, 2, 3]
    """
    kept: list[int] = []
    identities: set[Hashable] = set()
    spans: list[Span] = []  # in order
    for place in order:
        identity, span = claims[place]
        if identity in identities:
            continue
        if span:
            at = bisect_left(spans, span)
            if any(span[0] < stop and start < span[1] for start, stop in spans[max(0, at - 1) : at + 1]):
                continue
            spans.insert(at, span)
        if identity is not None:
            identities.add(identity)
        kept.append(place)
    return sorted(kept)
