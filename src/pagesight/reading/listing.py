"""A listing's items and next page, as the record has them."""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from pagesight.fields.features.concepts import CONCEPTS
from pagesight.fields.features.words import PageWords
from pagesight.fields.listing import card_details
from pagesight.fields.listing.cards import Cards
from pagesight.fields.listing.choices import ListingChoices
from pagesight.fields.listing.contents import CONTENTS, chosen_contents
from pagesight.fields.listing.next_page import NEXT_PAGE, is_usable, next_page_shortlist
from pagesight.layouts.choices import Choices
from pagesight.models.boosted import BoostedModel
from pagesight.models.store import default_model
from pagesight.models.weights_file import CARDS, CARDS_AGAIN, Step
from pagesight.page import Flow, RenderTree
from pagesight.products.subject import Subject
from pagesight.ranking.calibration import EVEN
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.decoders import one_of
from pagesight.ranking.ranker import Ranking
from pagesight.reading.answers import place_of
from pagesight.record.keys import Field, Item
from pagesight.values import Reading
from pagesight.values.amounts import Amount, amounts_in
from pagesight.values.links import related_address
from pagesight.values.ranges import range_from
from pagesight.values.reading import label

_DECLARED_NEXT = 0.97  # all 44 of the training listings that declare a next page have one
_BY_RULE = 0.85  # of a card's chance, for the values that no labels cover


def rank_listing(tree: RenderTree, *, only_if_likely: bool = False) -> ListingChoices:
    """Every product's model reads listings with the default model's rankers."""
    cards = Cards(tree)
    chances = cards.likely(_rank(CARDS_AGAIN, cards.second_round(_rank(CARDS, cards.shortlist))))
    chances = {card: chance for card, chance in chances.items() if chance >= EVEN or not only_if_likely}
    nodes = np.array(list(chances), dtype=np.intp)
    contents = {name: _chosen(name, find(tree, nodes)) if chances else {} for name, find in CONTENTS.items()}
    return ListingChoices(chances, contents, _chosen(NEXT_PAGE, next_page_shortlist(tree, nodes)).get(0))


class Listing:
    def __init__(self, choices: Choices, details: Mapping[str, BoostedModel]):
        is_overruled = choices.prediction.probability == 0  # the model has seen no listing, and may see no cards
        self._tree, self._details, self._choose_currency = choices.tree, details, choices.currency
        self._choices = choices.listing(partial(rank_listing, only_if_likely=is_overruled))

    def items(self, *, only_lead_on: bool = False) -> tuple[Item, ...]:
        """Each address once, in the page's order. Items that only lead on have no places, currency or picture."""
        cards, by_address = list(self._choices.cards), dict[str, Item]()
        for place, link in self._choices.contents["url"].items():
            chosen = {name: of_cards.get(place) for name, of_cards in self._choices.contents.items()}
            if link.value not in by_address:
                by_address[link.value] = (self._brief_item if only_lead_on else self._item)(cards[place], chosen)
        return tuple(by_address.values())

    def next_page(self) -> Field | None:
        """The declared address stands in for a control that is missing, or has none. An idle one does not count."""
        chosen, declared = self._choices.next_page, related_address(self._tree, "next")
        if not chosen:
            return Field(value=declared, confidence=_DECLARED_NEXT, origin="markup") if declared else None
        control, _ = chosen.place
        is_this_page = chosen.value and chosen.value == (self._tree.url or "").partition("#")[0]
        if is_this_page or not (chosen.value or declared or is_usable(self._tree, control)):
            return None
        return self._field(chosen.value or declared, label(self._tree, control), control, chosen.score)

    def _brief_item(self, card: int, chosen: Mapping[str, Candidate | None]) -> Item:
        chance, stock = self._choices.cards[card], card_details.stock(self._tree, card)
        values = {name: choice.value if choice else None for name, choice in chosen.items()}
        values["availability"] = stock and stock.value
        fields = {
            name: None if value is None else Field(value=value, confidence=chance, origin="page")
            for name, value in values.items()
        }
        return Item(chance, fields)

    def _item(self, card: int, chosen: Mapping[str, Candidate | None]) -> Item:
        tree, flow, chance = self._tree, Flow.of(self._tree), self._choices.cards[card]
        fields = dict.fromkeys(("url", "name", "price", "regular_price", "currency", "image", "availability"))
        for name, choice in chosen.items():
            if choice:
                node, span = choice.place
                fields[name] = self._field(choice.value, flow.read(span), node, chance * choice.score)
        if (choice := chosen["price"]) and (price := next(iter(amounts_in(tree, choice.place[1])), None)):
            fields["price"] = self._amount(price, chance * choice.score)
            former = card_details.former_price(tree, card, price, self._is_called_former)
            fields["regular_price"] = former and self._amount(former, chance * choice.score * _BY_RULE)
            fields["currency"] = self._currency(price)
        for name, found in (
            ("image", card_details.picture(tree, card)),
            ("availability", card_details.stock(tree, card)),
        ):
            fields[name] = found and self._field(found.value, found.text, found.node, chance * _BY_RULE)
        return Item(round(chance, 3), fields)

    def _field(self, value: str | Decimal | None, text: str, node: int, confidence: float, **more: Any) -> Field:
        place = place_of(self._tree, self._tree.element_of(node)) | more
        return Field(value=value, text=text, confidence=min(0.999, round(confidence, 3)), origin="page", **place)

    def _amount(self, amount: Amount, confidence: float) -> Field:
        text = Flow.of(self._tree).read(amount.span)
        return self._field(amount.value, text, amount.node, confidence, range=range_from(self._tree, amount))

    def _is_called_former(self, amount: Amount) -> bool:
        words, former = PageWords.of(self._tree), CONCEPTS.index("former")
        start, _, first, *_ = words.reach(np.array([amount.span]))[:, 0]
        element = self._tree.element_of(amount.node)
        is_named = words.named_concepts.of([element, self._tree.parents[element]])[:, former].any()
        return bool(is_named or words.shown_concepts.between(max(start, first - 3), first)[former])

    def _currency(self, price: Amount) -> Field | None:
        best = self._choose_currency(price.mark, partial(self._rank_currency, price))
        return (
            Field(value=best.value, confidence=min(0.999, round(best.score, 3)), origin=best.origin) if best else None
        )

    def _rank_currency(self, price: Amount) -> Candidate | None:
        """As for a product's page."""
        if "currency" not in self._details:
            return None
        reading = Reading(price.value, price.mark, self._tree.element_of(price.node), price.span)
        return one_of(self._details["currency"].rank_fact("currency", Subject(self._tree, {"price": reading}))).best()


def _rank(name: str, shortlist: Shortlist) -> Ranking:
    return default_model().rankers[Step.LISTING, name](shortlist)


def _chosen(name: str, shortlist: Shortlist) -> dict[int, Candidate]:
    return chosen_contents(name, _rank(name, shortlist))
