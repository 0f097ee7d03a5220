"""Features of any part's surroundings: its distance from the heading, and the concepts near it."""

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.concepts import CONCEPTS
from pagesight.fields.features.nodes import node_features
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import Parts
from pagesight.page import RenderTree
from pagesight.page.tree import per_tree
from pagesight.ranking.table import Table

_VIEWS = ("above", "within", "before", "after")
CONCEPT_COLUMNS = tuple(f"{concept} {view}" for view in _VIEWS for concept in CONCEPTS)

_QUICK_OF_NODE = (
    *("top", "width", "area", "unclipped", "font size against the usual", "struck", "fill", "h1", "h2", "link"),
    "button",
    *("form", "header", "nav", "footer", "main", "list item", "depth", "repeats", "earlier repeats", "in a card"),
    *("in a later twin", "leads away", "in a linked card", "text 2 up"),
)
_TELLING = ("cart", "add", "buy", "sold_out", "price", "product", "title", "picture")
_SURROUNDING = ("cart", "related", "listing", "slider", "product", "main", "picture", "thumbnail", "header", "overlay")
_QUICK_CONCEPTS = (
    *(f"{concept} {view}" for view in ("in its text", "in its names") for concept in _TELLING),
    *(f"{concept} around" for concept in _SURROUNDING),
)


def place(page: PageView, parts: Parts) -> Table:
    tree, nodes, heading = page.tree, parts.nodes, page.heading
    shared, shown_before = _shared_with_heading(tree).take(nodes), page.shown_before.take(nodes)
    (start, stop), (left, top) = parts.spans.T, (tree.box.take(nodes, axis=0) - tree.box[heading]).T[:2]
    columns = {
        "order": np.arange(len(nodes)),
        "order share": shown_before / max(1, page.shown_before[-1]),
        "offset": start,
        "length": stop - start,
        "element's length": page.length.take(page.element.take(nodes)),
        "text after the heading": start - page.flow.start[heading],
        "elements after the heading": shown_before - page.shown_before[heading],
        "below the heading": top,
        "beside the heading": np.abs(left),
        "steps up to the heading": tree.depth.take(nodes) - tree.depth.take(shared),
        "share of the page with the heading": page.size.take(shared) / max(1, page.size[0]),
    }
    return Table.of(columns)


def concepts(page: PageView, parts: Parts) -> Table:
    """For each concept, how near it is in the attributes, and whether it is in or beside the text."""
    tree, named, shown = page.tree, page.words.named_concepts, page.words.shown_concepts
    elements = page.element.take(parts.nodes)
    start, line_start, first, last, line_stop, stop = page.words.reach(parts.spans)
    before_it, after_it = shown.before([first, last])
    # The nearer a word, the higher its count: in the context, on the same line, and next to the candidate.
    earlier = np.maximum([start, line_start, line_start], first - [[6], [6], [2]])
    later = np.minimum([stop, line_stop, line_stop], last + [[4], [5], [2]])  # noqa: RUF005 (a sum of arrays)
    views = (
        named.nearest_above(tree, elements, 12),
        (named.between(elements + 1, tree.end.take(elements)) > 0) + 2 * (after_it > before_it),
        (before_it > shown.before(earlier)).sum(axis=0),
        (shown.before(later) > after_it).sum(axis=0),
    )
    return Table(CONCEPT_COLUMNS, np.concatenate(views, axis=1, dtype=np.float32))


def quick_features(page: PageView, parts: Parts) -> Table:
    """Those that take no work in Python for each part."""
    tree, named, elements = page.tree, page.words.named_concepts, page.element.take(parts.nodes)
    first, last = page.words.offsets.searchsorted(parts.spans.T)
    near, around, title_words_before = _for_quick_features(tree)
    in_title = title_words_before.take(last) - title_words_before.take(first)
    telling, surrounding = (list(map(CONCEPTS.index, some)) for some in (_TELLING, _SURROUNDING))
    by_concept = (
        page.words.shown_concepts.between(first, last)[:, telling],
        named.bits(near.take(elements))[:, telling],
        named.bits(around.take(elements))[:, surrounding],
    )
    of_text = {"words of the title": in_title, "share in the title": in_title / np.maximum(1, last - first)}
    return (
        _quick_of_nodes(tree)
        .take(parts.nodes)
        .beside(
            place(page, parts),
            Table.of(of_text),
            Table(_QUICK_CONCEPTS, np.concatenate(by_concept, axis=1, dtype=np.float32)),
        )
    )


@per_tree
def _quick_of_nodes(tree: RenderTree) -> Table:
    return node_features(tree).only(_QUICK_OF_NODE)


@per_tree
def _for_quick_features(tree: RenderTree) -> tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.intp]]:
    """By node, the concepts named near it and around it. By word, how many before it are the title's."""
    page = PageView.of(tree)
    named, title = page.words.named_concepts, page.title | page.declared_name
    in_title = np.fromiter(map(title.__contains__, page.words.shown), bool, len(page.words.shown))
    return named.anywhere_above(tree, 2), named.anywhere_above(tree, 8), np.concatenate([[0], in_title.cumsum()])


@per_tree
def _shared_with_heading(tree: RenderTree) -> NDArray[np.intp]:
    return tree.common_ancestors(PageView.of(tree).heading)
