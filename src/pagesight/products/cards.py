"""Signs that a price or a button belongs to another product: a linked card, or a notice that this one has gone."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pagesight.products.stock_words import notice_in
from pagesight.tree import Flow, RenderTree, Span, has_tag
from pagesight.tree.tree import per_tree

_AWAY = re.compile(r"(?!#|javascript|.*\.(jpe?g|png|webp))..", re.IGNORECASE)
_CARD_TEXT = 250  # characters
_FURTHEST = 6000


@per_tree
def leads_away(tree: RenderTree) -> NDArray[np.bool_]:
    """By node: whether it is a link to another page."""
    found = np.zeros(len(tree), dtype=bool)
    found[[link for link in tree.find("a") if _AWAY.match(tree.attributes[link].get("href", ""))]] = True
    return found


@per_tree
def are_linked_cards(tree: RenderTree) -> NDArray[np.bool_]:
    """By node: whether it is a short text with a picture and a link to another page, and without a main heading."""
    flow = Flow.of(tree)
    length = np.array(flow.stop) - np.array(flow.start)
    holds = [
        tree.sum_up(tree.displayed & wanted) > 0
        for wanted in (has_tag(tree, "img"), leads_away(tree), has_tag(tree, "h1"))
    ]
    return holds[0] & holds[1] & ~holds[2] & (length > 0) & (length <= _CARD_TEXT)


@per_tree
def in_linked_cards(tree: RenderTree) -> NDArray[np.bool_]:
    return tree.sum_down(are_linked_cards(tree)) > 0


def notices(tree: RenderTree, start: int, stop: int) -> Iterator[tuple[str, Span]]:
    """The displayed texts in a range that speak of stock, each with its kind."""
    flow = Flow.of(tree)
    first, last = np.searchsorted(flow.piece_starts, [start, min(stop, start + _FURTHEST)])
    for node in flow.pieces[first:last]:
        if kind := notice_in(flow.text_of(node)):
            yield kind, flow.span(node)
