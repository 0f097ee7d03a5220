"""The candidates of a field that a user has taught, and their features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pagesight.fields.displayed import DisplayedPool, part_features
from pagesight.fields.features.measures import each
from pagesight.fields.parts import Parts
from pagesight.fields.taught.exemplars import Exemplars
from pagesight.fields.taught.views import Views, view_parts
from pagesight.fields.types.value_type import Search, find_parts
from pagesight.page import Flow, RenderTree
from pagesight.page.tree import per_tree
from pagesight.ranking.linear import LINEAR_SCORE, Linear
from pagesight.ranking.table import Table
from pagesight.values import FieldType


@dataclass(frozen=True)
class Taught:
    """What a field has learnt before its rankers. A list has only exemplars."""

    exemplars: Exemplars
    linear: Linear | None = None


@dataclass(frozen=True)
class TaughtPool(DisplayedPool):
    """Its features are worked out for all candidates, since a few pages could not teach a pruner."""

    search: Search = Search()  # noqa: RUF009 (it is immutable)
    taught: Taught | None = None

    @classmethod
    def for_field(cls, tree: RenderTree, kind: FieldType, longest_text: int, taught: Taught | None) -> Self:
        search = Search(longest_text, is_wide=True)
        return cls(tree, kind, _described(tree, kind, search)[0], search=search, taught=taught)

    def views(self) -> Views:
        return _described(self.tree, self.kind, self.search)[2]

    @cached_property
    def table(self) -> Table:
        _, table, views = _described(self.tree, self.kind, self.search)
        if self.taught:
            table = table.beside(Table.of(self.taught.exemplars.likeness(views)))
        if self.taught and self.taught.linear:
            table = table.beside(Table.of({LINEAR_SCORE: self.taught.linear(table)}))
        return table


@per_tree
def _described(tree: RenderTree, kind: FieldType, search: Search) -> tuple[Parts, Table, Views]:
    """What all of a page's taught fields of one type share."""
    flow, parts = Flow.of(tree), find_parts(tree, kind, search)
    table = part_features(tree, kind, parts).beside(_form(flow, parts))
    return parts, table, view_parts(tree, flow, parts.nodes, parts.spans)


def _form(flow: Flow, parts: Parts) -> Table:
    """How cleanly each is cut from the text around it."""
    spans, text = parts.spans.tolist(), flow.text
    before = [text[max(0, start - 30) : start].rpartition("\n")[2].rstrip() for start, _ in spans]
    after = [text[stop : stop + 30].partition("\n")[0].lstrip() for _, stop in spans]
    words = [flow.read(span).split()[:12] for span in spans]
    return Table.of(
        {
            "share of its node": np.diff(parts.spans)[:, 0] / np.maximum(1, flow.lengths[parts.nodes]),
            "text before on its line": each(len, before),
            "text after on its line": each(len, after),
            "follows a colon": each(lambda span: ":" in text[max(0, span[0] - 3) : span[0]], spans),
            "follows a capital word": each(
                lambda line: line.rpartition(" ")[2].istitle() and line[-1].isalpha(), before
            ),
            "precedes a capital word": each(lambda line: line[:1].isupper(), after),
            "words with capitals": each(
                lambda some: sum(word[0].isupper() for word in some) / max(1, len(some)), words
            ),
            "has a colon": each(lambda span: ":" in text[span[0] : span[1]], spans),
        }
    )
