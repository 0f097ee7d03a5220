"""Links to other pages, and the cards that present one: what is in them is seldom about the page itself."""

import re

import numpy as np
from numpy.typing import NDArray

from pagesight.page.flow import Flow, has_tag
from pagesight.page.tree import RenderTree, per_tree

_AWAY = re.compile(r"(?!#|javascript|.*\.(jpe?g|png|webp))..", re.IGNORECASE)
_CARD_TEXT = 250  # characters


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
    length = flow.lengths
    holds = [
        tree.sum_up(tree.displayed & wanted) > 0
        for wanted in (has_tag(tree, "img"), leads_away(tree), has_tag(tree, "h1"))
    ]
    return holds[0] & holds[1] & ~holds[2] & (length > 0) & (length <= _CARD_TEXT)


@per_tree
def in_linked_cards(tree: RenderTree) -> NDArray[np.bool_]:
    return tree.sum_down(are_linked_cards(tree)) > 0
