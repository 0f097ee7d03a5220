"""Plain signs that an amount is not the price, which hold however much it looks like one."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from pagesight.products.availability import says_sold_out
from pagesight.products.qualifiers import is_qualified
from pagesight.tree import CHECKED, Flow, RenderTree
from pagesight.tree.css import struck_through
from pagesight.values.controls import radio_labels
from pagesight.values.reading import Reading

_BESIDE = 160  # characters
_CARD_TEXT, _CARD_DEPTH = 250, 4


def better_price(tree: RenderTree, ranked: Sequence[Reading]) -> Reading | None:
    """One of a model's candidates to take in place of its first."""
    return (_of_chosen_option(tree, ranked) or _for_everyone(tree, ranked)) if ranked else None


def is_another_products(tree: RenderTree, name: Reading, reading: Reading) -> bool:
    """A sold-out product often has no price or button, while a linked card below its notice has both."""
    flow = Flow.of(tree)
    for card in islice(tree.ancestors(reading.node), _CARD_DEPTH):
        start, stop = flow.span(card)
        if tree.contains(card, name.node) or stop - start > _CARD_TEXT:
            break
        links = (node for node in range(card, tree.end[card]) if tree.tag[node] == "a")
        leads_away = any(not tree.attributes[node].get("href", "#").startswith(("#", "javascript")) for node in links)
        if leads_away and "img" in tree.tag[card : tree.end[card]]:
            return any(map(says_sold_out, flow.text[name.span[1] : start].split("\n")))
    return False


def _of_chosen_option(tree: RenderTree, ranked: Sequence[Reading]) -> Reading | None:
    """Where each radio button has its own price, the checked one's."""
    labels = radio_labels(tree)
    radios = [
        next((tree.attributes[labels[node]] for node in (own.node, *tree.ancestors(own.node)) if node in labels), None)
        for own in (ranked if labels else ())
    ]
    if not radios or not (first := radios[0]) or CHECKED in first:
        return None
    in_group = (
        own
        for own, radio in zip(ranked, radios, strict=True)
        if radio and CHECKED in radio and radio.get("name") == first.get("name")
    )
    return next(in_group, None)


def _for_everyone(tree: RenderTree, ranked: Sequence[Reading]) -> Reading | None:
    """In place of an instalment, a net price or a member's price: a higher one beside it.

    Of the 66 pages with such a pair in the corpus's train and dev splits, none has the lower one as its price.
    """
    text, struck, first = Flow.of(tree).text, struck_through(tree), ranked[0]
    if not is_qualified(text, first.span):
        return None
    beside = (
        own
        for own in ranked
        if abs(own.span[0] - first.span[0]) < _BESIDE and Decimal(own.value) > Decimal(first.value)
    )
    return next((own for own in beside if not (struck[own.node] or is_qualified(text, own.span))), None)
