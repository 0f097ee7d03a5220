"""The one ranker: it shortlists candidates, weighs their words, and scores them with a forest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pagesight.ranking.candidates import Places, Pool, Shortlist
from pagesight.ranking.chances import standing
from pagesight.ranking.forest import Forest
from pagesight.ranking.linear import linear_scores
from pagesight.ranking.table import Table, table_of_sparse
from pagesight.ranking.words import WordWeights

P = TypeVar("P", bound=Pool)

WORDS = "words'"  # starts the names of the features that the words' weight becomes


class Ranking(NamedTuple):
    shortlist: Shortlist
    inputs: Table  # all that the forest saw
    scores: NDArray[Any]  # log odds against "none of these"


@dataclass(frozen=True)
class Shortlister:
    """A small forest that keeps the likelier candidates. One that reads a pool's quick features is its pruner."""

    forest: Forest
    most: int
    fewest: int
    floor: float = 0  # the score that a candidate needs, unless it is among the fewest

    def __call__(self, table: Table) -> Places:
        """The rows that it keeps, in their order."""
        if len(table.rows) <= self.fewest:
            return np.arange(len(table.rows))
        scores = self.forest(table) + linear_scores(table)
        count = min(self.most, max(self.fewest, np.count_nonzero(scores >= self.floor)))
        return np.sort(np.argsort(-scores, kind="stable")[:count])


@dataclass(frozen=True)
class Ranker:
    forest: Forest
    words: WordWeights | None = None
    shortlister: Shortlister | None = None  # for a pool

    def __call__(self, candidates: Pool | Shortlist) -> Ranking:
        shortlist = shortlisted(candidates, self.shortlister)
        table = shortlist.table or table_of_sparse(shortlist.features, self._sparse_columns)
        if self.words:
            table = table.beside(standing(WORDS, self.words(shortlist.words), shortlist.contests))
        return Ranking(shortlist, table, self.forest(table) + linear_scores(table))

    @cached_property
    def _sparse_columns(self) -> tuple[str, ...]:
        return tuple(name for name in self.forest.columns if not name.startswith(WORDS))


def pruned(pool: P, pruner: Shortlister | None) -> P:
    return pool.take(pruner(pool.quick_table())) if pruner and len(pool) > pruner.fewest else pool


def shortlisted(candidates: Pool | Shortlist, shortlister: Shortlister | None) -> Shortlist:
    if isinstance(candidates, Shortlist):
        return candidates
    assert shortlister
    return candidates.shortlist(shortlister(candidates.table))
