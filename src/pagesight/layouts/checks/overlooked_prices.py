"""Prices that a card or the markup states, and the page displays, although the model has chosen another or none."""

from collections.abc import Sequence, Set
from decimal import Decimal

from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.paths import Paths
from pagesight.page import RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.page.css import struck_through
from pagesight.products.declared import declared
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.values.amounts import Amount, amounts

_TAXES = (Decimal("1.04"), Decimal("1.28"))  # a chosen price this much above the stated one is likely the one with tax
_SCORE = 0.8  # an estimate


def overlooked_price(subject: Subject, card: Card | None) -> int | None:
    """The path of the one that is nearest to the name."""
    tree, chosen, stated = subject.tree, subject.price, _stated(subject.tree, card)
    if chosen in stated or (chosen and any(_TAXES[0] <= chosen / price <= _TAXES[1] for price in stated)):
        return None
    name = subject.readings["name"].span[0]
    shown = (amount for amount in amounts(tree) if amount.value in stated and _could_be_the_price(tree, amount))
    nearest = min(shown, key=lambda amount: abs(amount.span[0] - name), default=None)
    return Paths.of(tree)[nearest.node] if nearest else None


def with_price_at(
    tree: RenderTree, ranking: Sequence[Candidate], paths: Set[int], card: Card | None
) -> Sequence[Candidate]:
    """The amount at one of these paths comes first, unless this page's witnesses state another."""
    stated = _stated(tree, card)
    for amount in amounts(tree):
        is_allowed = not stated or amount.value in stated
        if Paths.of(tree)[amount.node] in paths and is_allowed and _could_be_the_price(tree, amount):
            return [Candidate(None, amount.node, amount.span, score=_SCORE), *ranking]
    return ranking


def _stated(tree: RenderTree, card: Card | None) -> set[Decimal]:
    on_card = [Decimal(card.price)] if card and card.price else []
    return set(filter(None, [*on_card, *declared(tree).prices]))


def _could_be_the_price(tree: RenderTree, amount: Amount) -> bool:
    """A bare number needs the markup's word, since a card's may be an age or a count of points."""
    is_money = bool(amount.mark) or amount.value in declared(tree).prices
    return is_money and not (struck_through(tree)[amount.node] or in_linked_cards(tree)[amount.node])
