"""What a ranker chooses among."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.page import Span
from pagesight.ranking.table import Table
from pagesight.ranking.words import Words
from pagesight.record.keys import Origin

Places = NDArray[np.intp]


@dataclass(slots=True)
class Candidate:
    """A possible value. It has a node only if it has a place on the page."""

    value: Any = None  # None: whatever its place shows
    node: int | None = None
    span: Span | None = None  # a range of the running text, where the value is not the whole node
    features: dict[str, float] = field(default_factory=dict)  # what its generator says of it
    origin: Origin = "page"
    words: Set[str] = frozenset()  # likewise
    score: float = 0  # from 0 to 1, once it has been ranked

    @property
    def place(self) -> tuple[int, Span]:
        """For a candidate whose generator gives each one a node and a range."""
        assert self.node is not None and self.span is not None
        return self.node, self.span

    def scored(self, score: float) -> "Candidate":
        return Candidate(self.value, self.node, self.span, self.features, self.origin, self.words, score)


@dataclass(frozen=True)
class Shortlist:
    """Candidates with all that a ranker needs to know of them. It is plain data, without the page."""

    candidates: Sequence[Candidate]
    table: Table | None  # None: each candidate has its features, as a mapping
    words: Sequence[Words] = ()
    answers: Places | None = None  # copies of one answer share a number; by default all differ
    contests: Places | None = None  # rivals share a number, and stand together; by default all are rivals
    context: Any = None  # whatever a later stage needs of the page

    def __len__(self) -> int:
        return len(self.candidates)

    @property
    def contest_numbers(self) -> Places:
        return np.zeros(len(self), dtype=np.intp) if self.contests is None else self.contests

    @property
    def features(self) -> list[Mapping[str, float]]:
        return [candidate.features for candidate in self.candidates]


class Pool(Protocol):
    """More candidates than are worth a close look. Each step describes fewer of them, at a higher cost."""

    def __len__(self) -> int:
        """Of the quick table."""

    def quick_table(self) -> Table:
        """A few cheap features, for pruning."""

    def take(self, places: Places) -> Self:
        """What is left of it after pruning. `places` are rows of the quick table."""

    @property
    def table(self) -> Table:
        """All features. Those that compare candidates look only among the ones in this pool."""

    def shortlist(self, places: Places) -> Shortlist:
        """With their words. `places` are rows of the table."""
