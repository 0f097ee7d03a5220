"""The buttons of other products' cards, on the page of a product that cannot be bought."""

from pagesight.page import Flow, RenderTree
from pagesight.page.cards import are_linked_cards, in_linked_cards
from pagesight.products.notices import notices
from pagesight.products.stock_words import OUT_OF_STOCK, STATES
from pagesight.values import Reading, plain
from pagesight.values.amounts import amounts_in


def is_a_neighbours(tree: RenderTree, button: int, name: Reading, price: Reading | None) -> bool:
    """A product's box with a payment's logo looks like a card too, so a notice must come before it."""
    if not _is_on_another_card(tree, button, name, price):
        return False
    flow, in_cards = Flow.of(tree), in_linked_cards(tree)
    between = notices(tree, flow.start[name.node], flow.start[button])
    kinds = (kind for kind, (start, _) in between if in_cards[flow.node_at(start)] <= in_cards[name.node])
    return STATES.get(next(kinds, "")) == OUT_OF_STOCK


def _is_on_another_card(tree: RenderTree, button: int, name: Reading, price: Reading | None) -> bool:
    """One with a price. A bar that repeats the product's offer has its name."""
    flow, is_a_card = Flow.of(tree), are_linked_cards(tree)
    for card in (outer for outer in tree.ancestors(button) if is_a_card[outer]):
        if plain(str(name.value)) in plain(flow.text_of(card)) or (price and tree.contains(card, price.node)):
            return False
        if any(amount.mark for amount in amounts_in(tree, flow.span(card))):
            return True
    return False
