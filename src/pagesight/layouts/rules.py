"""What a layout has settled, in the form in which it reads pages."""

import json
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from pagesight.layouts.votes import WAVERS, Verdict
from pagesight.record.keys import PageType


@dataclass(frozen=True)
class Rules:
    name: str
    page_type: PageType
    probability: float
    seen: Set[int]  # the parts that any of its pages had
    common: Set[int]  # and those that all had
    places: Mapping[str, Sequence[int]]  # by field, the paths at which it has been found
    verdicts: Mapping[str, Mapping[str, Sequence[object]]]  # by field and question
    fields: Collection[str]  # that the model has looked for on enough pages
    leeway: int  # names that a page may have or lack
    is_ready: bool  # to read pages
    is_checked: bool  # in a browser, often enough
    needs_browser: bool

    def verdict(self, field: str, question: str) -> Verdict | None:
        """None unless the question is settled."""
        found = self.outcome(field, question)
        return found if found and found.answer != WAVERS else None

    def outcome(self, field: str, question: str) -> Verdict | None:
        """None if too few pages have put the question."""
        found = self.verdicts.get(field, {}).get(question)
        return Verdict(*found) if found else None  # type: ignore[arg-type]

    def packed(self) -> str:
        """A worker unpacks it once, however many pages it comes with."""
        return json.dumps(vars(self), default=sorted)


@lru_cache(maxsize=1024)
def unpacked(packed: str) -> Rules:
    given = json.loads(packed)
    sets = {name: frozenset(given[name]) for name in ("seen", "common", "fields")}
    return Rules(**given | sets | {"page_type": PageType(given["page_type"])})
