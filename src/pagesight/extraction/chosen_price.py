"""Where each option of a radio group shows its price, the product costs what the chosen one does.

The model weighs this too, but too few real pages have it for that to be enough.
"""

from collections.abc import Sequence

from pagesight.models import Candidate
from pagesight.tree import RenderTree
from pagesight.values.controls import is_chosen, radio_labels


def with_chosen_first(tree: RenderTree, prices: Sequence[Candidate]) -> Sequence[Candidate]:
    """If the best price is an unchosen option's, the chosen one's takes its place and its score."""
    best = _radio_around(tree, prices[0].node) if prices else None
    if best is None or is_chosen(tree, best):
        return prices
    for price in prices:
        radio = _radio_around(tree, price.node)
        if radio is not None and is_chosen(tree, radio) and _group(tree, radio) == _group(tree, best):
            return [Candidate(price.node, prices[0].score, price.span), *prices]
    return prices


def _radio_around(tree: RenderTree, node: int) -> int | None:
    labels = radio_labels(tree)
    for element in (node, *tree.ancestors(node)):
        if element in labels or tree.attributes[element].get("role") == "radio":
            return labels.get(element, element)
    return None


def _group(tree: RenderTree, radio: int) -> str | int:
    return tree.attributes[radio].get("name") or tree.parents[radio]
