"""A listing's items and next page, as the record has them."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from pagesight.extraction.answers import place_of
from pagesight.models.boosted.concepts import CONCEPTS
from pagesight.models.boosted.words import Words
from pagesight.models.details import facts
from pagesight.models.details.store import Detail
from pagesight.models.forest import Scorer
from pagesight.models.listings.contents import CONTENTS
from pagesight.models.listings.model import Choice, listing_model
from pagesight.products import card_details
from pagesight.products.subject import Subject
from pagesight.record.keys import Field, Item
from pagesight.tree import Flow, RenderTree
from pagesight.values import Reading
from pagesight.values.amounts import Amount, amounts_in
from pagesight.values.links import related_address
from pagesight.values.ranges import range_from
from pagesight.values.reading import label

_DECLARED_NEXT = 0.97  # all 44 of the training listings that declare a next page have one
_BY_RULE = 0.85  # of a card's chance, for the values that no labels cover


class Listing:
    def __init__(self, tree: RenderTree, details: Mapping[str, Detail]):
        self._tree, self._details, self._model = tree, details, listing_model()
        self._chances = self._model.cards(tree)
        self._cards = np.array(list(self._chances), dtype=np.intp)
        self._currencies: dict[str, Field | None] = {}  # by the mark beside a price

    @cached_property
    def items(self) -> tuple[Item, ...]:
        """Each address once, in the page's order."""
        contents = {name: self._model.content(self._tree, self._cards, name) for name in CONTENTS}
        by_address: dict[str, Item] = {}
        for place, link in contents["url"].items():
            chosen = {name: of_cards.get(place) for name, of_cards in contents.items()}
            by_address.setdefault(link.value, self._item(int(self._cards[place]), chosen))
        return tuple(by_address.values())

    @cached_property
    def next_page(self) -> Field | None:
        """The declared address stands in for a control that is missing, or has none."""
        chosen, declared = self._model.next_page(self._tree, self._cards), related_address(self._tree, "next")
        if not chosen:
            return Field(value=declared, confidence=_DECLARED_NEXT, origin="markup") if declared else None
        return self._field(chosen.value or declared, label(self._tree, chosen.node), chosen.node, chosen.chance)

    def _item(self, card: int, chosen: Mapping[str, Choice | None]) -> Item:
        tree, flow, chance = self._tree, Flow.of(self._tree), self._chances[card]
        fields = dict.fromkeys(("url", "name", "price", "regular_price", "currency", "image", "availability"))
        for name, choice in chosen.items():
            if choice:
                fields[name] = self._field(choice.value, flow.read(choice.span), choice.node, chance * choice.chance)
        if (choice := chosen["price"]) and (price := next(iter(amounts_in(tree, choice.span)), None)):
            fields["price"] = self._amount(price, chance * choice.chance)
            former = card_details.former_price(tree, card, price, self._is_called_former)
            fields["regular_price"] = former and self._amount(former, chance * choice.chance * _BY_RULE)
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
        words, former = Words.of(self._tree), CONCEPTS.index("former")
        start, _, first, *_ = words.reach(np.array([amount.span]))[:, 0]
        element = self._tree.element_of(amount.node)
        is_named = words.named_concepts[[element, self._tree.parents[element]], former].any()
        return bool(
            is_named or words.shown_concepts[first, former] > words.shown_concepts[max(start, first - 3), former]
        )

    def _currency(self, price: Amount) -> Field | None:
        """Chosen as for a product's page, once for each mark."""
        scorer = self._details["currency"].model if "currency" in self._details else None
        if price.mark not in self._currencies and isinstance(scorer, Scorer):
            reading = Reading(price.value, price.mark, self._tree.element_of(price.node), price.span)
            options = facts.OPTIONS["currency"](Subject(self._tree, {"price": reading}))
            best = facts.choose("currency", facts.rank(scorer, options))
            self._currencies[price.mark] = best and Field(
                value=best.option.value, confidence=min(0.999, round(best.score, 3)), origin=best.option.origin
            )
        return self._currencies.get(price.mark)
