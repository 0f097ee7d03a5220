"""A price and its former price. The question is how all the amounts around them are arranged.

So a sale, a range or a second price is a new question, even where it leaves the usual price in its usual place.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pagesight.layouts.paths import Paths, number_of, wording
from pagesight.layouts.rules import Rules
from pagesight.layouts.votes import UNKNOWN, Misfit, Verdict, Vote
from pagesight.page import Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.page.css import struck_through
from pagesight.ranking.candidates import Candidate
from pagesight.values.amounts import Amount, amount_in, amounts_in
from pagesight.values.controls import is_chosen, radio_labels

PRICES = ("price", "regular_price")

_NONE = "none"
_OF_ONE_PATH = 2  # amounts, as in a range. A table of them is one arrangement however long it is
_LONGEST_CAPTION, _LONGEST_TEXT = 40, 150  # characters in an amount's element; a longer text only mentions it


class Arrangement(NamedTuple):
    question: str
    amounts: list[Amount]

    def answer(self, tree: RenderTree, chosen: Candidate | None) -> str:
        if not chosen:
            return _NONE
        amount = chosen.span and amount_in(tree, chosen.span)
        return str(self.amounts.index(amount)) if amount in self.amounts else UNKNOWN

    def amount(self, verdict: Verdict) -> Amount | None:
        return None if verdict.answer == _NONE else self.amounts[int(verdict.answer)]


def arrangement_in(tree: RenderTree, block: int, *, with_cards: bool) -> Arrangement:
    """A number without a currency counts if it stands alone, but not in the whole page, which has too many."""
    paths, flow, earlier, kept = Paths.of(tree), Flow.of(tree), Counter[object](), {}
    for amount in amounts_in(tree, flow.span(block)):
        text = flow.text_of(tree.element_of(amount.node))
        caption = wording(text)
        could_be_a_price = len(text) <= _LONGEST_TEXT and (amount.mark or (block and not caption))
        if could_be_a_price and (with_cards or not in_linked_cards(tree)[amount.node]):
            look = paths[amount.node], struck_through(tree).item(amount.node), _is_chosen(tree, amount.node)
            earlier[look] += 1
            if earlier[look] <= _OF_ONE_PATH:
                kept[amount] = (*look, caption if len(text) <= _LONGEST_CAPTION else "", bool(amount.mark))
    in_order = sorted({Decimal(0), *(amount.value for amount in kept if amount.mark)})
    shape = [(look, in_order.index(amount.value) if amount.mark else not amount.value) for amount, look in kept.items()]
    return Arrangement(f"{paths[block]:x} {number_of(*shape):x}", list(kept))


def price_votes(
    tree: RenderTree, name: int, chosen: Sequence[Candidate | None], *, is_borne_out: bool
) -> Iterator[Vote]:
    """Their block holds the name too, or is the whole page where there is no price. A witness counts as a page."""
    block = name if chosen[0] else 0
    for node in (candidate.node for candidate in chosen if candidate):
        block = tree.element_of(tree.common_ancestor(block, node or 0))
    arrangement = _around(tree, name, block)
    for field, candidate in zip(PRICES, chosen, strict=True):
        answer, score = arrangement.answer(tree, candidate), candidate.score if candidate else 0
        yield Vote(field, arrangement.question, answer, score, 1 + is_borne_out, Paths.of(tree)[block])


def recall_price(tree: RenderTree, field: str, name: int, rules: Rules) -> tuple[Amount, Verdict] | None:
    found = {}
    for block in Paths.of(tree).at_any(rules.places.get(field, ())):
        if tree.contains(block, name):
            arrangement = _around(tree, name, block)
            if verdict := rules.verdict(field, arrangement.question):
                found[arrangement.amount(verdict)] = verdict
    if len(found) != 1:
        raise Misfit("another arrangement of prices")
    ((amount, verdict),) = found.items()
    return (amount, verdict) if amount else None


def _around(tree: RenderTree, name: int, block: int) -> Arrangement:
    return arrangement_in(tree, block, with_cards=bool(in_linked_cards(tree)[name]))


def _is_chosen(tree: RenderTree, node: int) -> bool:
    """Whether it is the price of the option that is chosen."""
    radios = radio_labels(tree)
    return any(is_chosen(tree, radios.get(outer, outer)) for outer in tree.ancestors(node))
