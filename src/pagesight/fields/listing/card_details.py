"""What a listing's card shows besides its name and price. No labels cover these, so rules read them."""

from collections.abc import Callable

from pagesight.page import Flow, RenderTree
from pagesight.page.css import number, struck_through
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK, notice_in
from pagesight.values import Reading
from pagesight.values.amounts import Amount, amounts_in
from pagesight.values.image import background_address, image_address, is_placeholder
from pagesight.values.ranges import range_from

_STATES = {"gone": OUT_OF_STOCK, "sold out": OUT_OF_STOCK, "in stock": IN_STOCK, "ahead": IN_STOCK}
_ICON = 48  # pixels
_NEAR = 80  # characters


def former_price(
    tree: RenderTree, card: int, price: Amount, is_called_former: Callable[[Amount], bool]
) -> Amount | None:
    """A higher amount that is struck through, or that stands near the price under a name such as "was"."""
    high_end = (range_from(tree, price) or (None, None))[1]
    inside = amounts_in(tree, Flow.of(tree).span(card))
    higher = [amount for amount in inside if amount.value > price.value and amount.value != high_end]
    near = (amount for amount in higher if amount.mark and abs(amount.span[0] - price.span[0]) < _NEAR)
    struck = [amount for amount in higher if struck_through(tree)[amount.node]]
    return next(iter(struck or filter(is_called_former, near)), None)


def picture(tree: RenderTree, card: int) -> Reading | None:
    """The first that is no badge or icon. A later one is mostly shown under the pointer."""
    inside = range(card, tree.end[card])
    painted = (node for node in inside if tree.is_element[node] and background_address(tree, node))
    pictures = [node for node in inside if tree.tag[node] == "img"] or list(painted)
    addresses = {node: address for node in pictures if (address := image_address(tree, node))}
    largest = max((tree.box[node, 2] for node in addresses), default=0)

    def is_minor(node: int) -> bool:
        is_small = number(tree.attributes[node].get("width", "")[:9], 100) < _ICON or tree.box[node, 2] < largest / 2
        return bool(is_small or is_placeholder(addresses[node]) or ".svg" in addresses[node])

    if (best := min(addresses, key=is_minor, default=None)) is None:
        return None
    return Reading(addresses[best], tree.attributes[best].get("alt", ""), best, Flow.of(tree).span(best))


def stock(tree: RenderTree, card: int) -> Reading | None:
    """Only from a notice. Without styles, themes show "Sold out" on every card, and that says nothing."""
    flow = Flow.of(tree)
    for node in range(card, tree.end[card]):
        text = flow.text_of(node) if tree.text[node] else ""
        state = _STATES.get(notice_in(text) or "") if text else None
        is_boilerplate = state == OUT_OF_STOCK and not tree.has_layout and _is_on_every_card(tree, card, text)
        if state and not is_boilerplate:
            return Reading(state, text, tree.element_of(node), flow.span(node))
    return None


def _is_on_every_card(tree: RenderTree, card: int, text: str) -> bool:
    flow = Flow.of(tree)
    siblings = [node for node in tree.children(tree.parents[card]) if tree.tag[node] == tree.tag[card]]
    return len(siblings) > 2 and all(text in flow.text_of(node) for node in siblings)
