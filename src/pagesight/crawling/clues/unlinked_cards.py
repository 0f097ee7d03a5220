"""Cards that have no address at all, so that only a press tells where each leads."""

from pagesight.crawling.clues.risks import has_a_risky_name, has_risky_words
from pagesight.page import Flow, RenderTree
from pagesight.page.address import selector
from pagesight.page.cards import are_unlinked_cards
from pagesight.page.naming import Naming, naming_attributes
from pagesight.page.rendering import UnlinkedCard
from pagesight.page.tree import per_tree
from pagesight.values.amounts import amounts

_FEWEST = 2
_DETAILS = (
    "detail",
    "view",
    "more",
    "info",
    "ansehen",
    "mehr",
    "voir",
    "détail",
    "ver ",
    "bekijk",
    "dettagli",
    "scopri",
)


@per_tree
def unlinked_cards(tree: RenderTree) -> list[int]:
    """The smallest element around each price that has a picture, if there are several."""
    is_a_card = are_unlinked_cards(tree)
    if not is_a_card.any():
        return []
    prices = (amount.node for amount in amounts(tree) if amount.mark)
    found = {next((outer for outer in tree.ancestors(price) if is_a_card[outer]), 0) for price in prices} - {0}
    return sorted(found) if len(found) >= _FEWEST else []


def cards_to_try(tree: RenderTree) -> list[UnlinkedCard]:
    found = ((card, selector(tree, card)) for card in unlinked_cards(tree))
    return [
        UnlinkedCard(path, "".join(tree.raw_text(card).split()), _parts(tree, card)) for card, path in found if path
    ]


def _parts(tree: RenderTree, card: int) -> tuple[str, ...]:
    """Its picture, its longest text, and a button that offers details."""
    flow, inside = Flow.of(tree), range(card, tree.ends[card])
    texts = [piece for piece in flow.pieces if piece in inside]
    picture = next(node for node in inside if tree.tag[node] == "img")
    details = (piece for piece in texts if any(word in flow.text_of(piece).lower() for word in _DETAILS))
    parts = map(tree.element_of, (picture, max(texts, key=lambda piece: flow.lengths[piece]), *details))
    return tuple(filter(None, (selector(tree, part) for part in dict.fromkeys(parts) if _only_opens(tree, part, card))))


def _only_opens(tree: RenderTree, part: int, card: int) -> bool:
    """A press on it reaches all around it too."""
    for node in (part, *tree.ancestors(part)):
        is_a_button = tree.tag[node] in ("button", "input", "label") and node != card
        if is_a_button and has_risky_words(Flow.of(tree).text_of(node)):
            return False
        if tree.contains(card, node) and has_a_risky_name(
            " ".join(naming_attributes(tree, node, Naming.WORDS).values())
        ):
            return False
    return True
