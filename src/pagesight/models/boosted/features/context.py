"""Features of any candidate's surroundings: its distance from the heading, and the concepts near it."""

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.displayed import Candidates
from pagesight.models.boosted.concepts import CONCEPTS
from pagesight.models.boosted.features.measures import Columns
from pagesight.models.boosted.features.view import PageView
from pagesight.models.lexicon import nearest_above

_VIEWS = ("above", "within", "before", "after")
CONCEPT_COLUMNS = [f"{concept} {view}" for view in _VIEWS for concept in CONCEPTS]


def place(page: PageView, candidates: Candidates) -> Columns:
    tree, nodes, heading = page.tree, candidates.nodes, page.heading
    chain = np.array([heading, *tree.ancestors(heading)])
    shared = chain[((chain <= nodes[:, None]) & (nodes[:, None] < tree.end[chain])).argmax(axis=1)]
    return {
        "order": np.arange(len(nodes)),
        "order share": page.shown_before[nodes] / max(1, page.shown_before[-1]),
        "offset": candidates.spans[:, 0],
        "length": candidates.spans[:, 1] - candidates.spans[:, 0],
        "element's length": page.length[page.element[nodes]],
        "text after the heading": candidates.spans[:, 0] - page.flow.start[heading],
        "elements after the heading": page.shown_before[nodes] - page.shown_before[heading],
        "below the heading": tree.box[nodes, 1] - tree.box[heading, 1],
        "beside the heading": np.abs(tree.box[nodes, 0] - tree.box[heading, 0]),
        "steps up to the heading": tree.depth[nodes] - tree.depth[shared],
        "share of the page with the heading": page.size[shared] / max(1, page.size[0]),
    }


def concepts(page: PageView, candidates: Candidates) -> Columns:
    """For each concept, how near it is in the attributes, and whether it is in or beside the text."""
    tree, named, shown = page.tree, page.words.named_concepts, page.words.shown_concepts
    elements = page.element[candidates.nodes]
    above = nearest_above(named, tree, elements, 12)
    running = page.named_before
    start, line_start, first, last, line_stop, stop = page.words.reach(candidates.spans)

    before_it, after_it = shown.take(first, axis=0), shown.take(last, axis=0)

    def at(places: NDArray[np.intp]) -> NDArray[np.int32]:
        return shown.take(places, axis=0)

    # The nearer a word, the higher its count: in the context, on the same line, and next to the candidate.
    before = ((start, 6), (line_start, 6), (line_start, 2))
    after = ((stop, 4), (line_stop, 5), (line_stop, 2))
    is_named_inside = running.take(tree.end[elements], axis=0) > running.take(elements + 1, axis=0)
    views = {
        "above": above,
        "within": is_named_inside + np.int8(2) * (after_it > before_it),
        "before": sum((before_it > at(np.maximum(limit, first - words))).view(np.int8) for limit, words in before),
        "after": sum((at(np.minimum(limit, last + words)) > after_it).view(np.int8) for limit, words in after),
    }
    return dict(zip(CONCEPT_COLUMNS, np.hstack([views[view] for view in _VIEWS]).T, strict=True))
