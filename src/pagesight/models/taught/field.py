"""The candidates of a field that a user has taught, and their features."""

from dataclasses import dataclass

import numpy as np

from pagesight.candidates.displayed import Candidates, find_candidates
from pagesight.models.boosted.features import candidate_features
from pagesight.models.boosted.features.measures import each
from pagesight.models.forest import Table
from pagesight.models.taught.exemplars import Exemplars
from pagesight.models.taught.linear import LINEAR_SCORE, Linear
from pagesight.models.taught.views import Views, view_parts
from pagesight.tree import Flow, RenderTree
from pagesight.tree.tree import per_tree
from pagesight.values import FieldType

Surveyed = tuple[Candidates, Table, Views]


@dataclass(frozen=True)
class TaughtField:
    exemplars: Exemplars
    linear: Linear | None = None  # until it is trained

    def describe(self, tree: RenderTree, kind: FieldType, longest_text: int) -> tuple[Candidates, Table]:
        candidates, table, views = survey(tree, kind, longest_text)
        table = table.beside(Table.of(self.exemplars.likeness(views)))
        return candidates, table.beside(Table.of({LINEAR_SCORE: self.linear(table)})) if self.linear else table


def survey(tree: RenderTree, kind: FieldType, longest_text: int) -> Surveyed:
    """What all of a page's fields of one type share."""
    if (key := (kind, longest_text)) not in (known := _surveyed(tree)):
        flow, found = Flow.of(tree), find_candidates(tree, kind, longest_text, widely=True)
        table = candidate_features(tree, kind, found).beside(_form(flow, found))
        known[key] = found, table, view_parts(tree, flow, found.nodes, found.spans)
    return known[key]


@per_tree
def _surveyed(_: RenderTree) -> dict[tuple[FieldType, int], Surveyed]:
    return {}


def _form(flow: Flow, candidates: Candidates) -> Table:
    """How cleanly each is cut from the text around it."""
    spans, text = candidates.spans.tolist(), flow.text
    before = [text[max(0, start - 30) : start].rpartition("\n")[2].rstrip() for start, _ in spans]
    after = [text[stop : stop + 30].partition("\n")[0].lstrip() for _, stop in spans]
    words = [flow.read(span).split()[:12] for span in spans]
    return Table.of(
        {
            "share of its node": np.diff(candidates.spans)[:, 0] / np.maximum(1, flow.lengths[candidates.nodes]),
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
