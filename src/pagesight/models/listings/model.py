"""The scorers of a listing, and their choices on one page."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagesight.models.forest import Forest, Scorer
from pagesight.models.listings.cards import Cards
from pagesight.models.listings.contents import CONTENTS
from pagesight.models.listings.options import Options, mean_within
from pagesight.models.listings.paging import next_options
from pagesight.models.parts import load_parts, save_parts, scorer_in
from pagesight.models.ranking import logistic, probabilities
from pagesight.models.store import SHIPPED, reading
from pagesight.tree import RenderTree, Span

NEXT_PAGE = "next_page"
WEIGHTS = SHIPPED / "default" / "listings.safetensors"

_LIKELY = 0.4  # a card that is missed costs a crawl more than one too many
_NEARLY = 0.5  # of the best card's chance, on a listing where none is likely


class Choice(NamedTuple):
    value: Any
    node: int
    span: Span
    chance: float  # that the value is right, whichever copy of it is meant


@dataclass(frozen=True)
class ListingModel:
    first_round: Scorer
    second_round: Forest
    choosers: Mapping[str, Scorer]  # of each of a card's contents, and of the next page

    def cards(self, tree: RenderTree) -> dict[int, float]:
        """Each card's element, with the chance that it is an item."""
        cards = Cards(tree)
        first = self.first_round(cards.table, cards.words)
        return likely_cards(tree, cards, self.second_round(cards.with_verdicts(first)))

    def content(self, tree: RenderTree, cards: NDArray[np.intp], name: str) -> dict[int, Choice]:
        """By the place of each card that has it."""
        return self._choose(name, CONTENTS[name](tree, cards)) if len(cards) else {}

    def next_page(self, tree: RenderTree, cards: NDArray[np.intp]) -> Choice | None:
        return self._choose(NEXT_PAGE, next_options(tree, cards)).get(0)

    def save(self, path: Path) -> None:
        save_parts({"first_round": self.first_round, "second_round": self.second_round, **self.choosers}, path)

    def _choose(self, name: str, options: Options) -> dict[int, Choice]:
        return choices(name, options, self.choosers[name](options.table, options.words))


@cache
def listing_model() -> ListingModel:
    """The one that every product's model shares."""
    with reading(WEIGHTS.parent):
        parts = load_parts(WEIGHTS)
        choosers = {name: scorer_in(parts, name) for name in (*CONTENTS, NEXT_PAGE)}
        return ListingModel(scorer_in(parts, "first_round"), parts["second_round"], choosers)


def likely_cards(tree: RenderTree, cards: Cards, scores: NDArray[Any]) -> dict[int, float]:
    """Of likely elements within each other, the outermost has all of the card, unless it is a row of cards."""
    nodes = cards.nodes
    chances = logistic((scores + mean_within(cards.groups["siblings"], scores)) / 2)  # a list is in or out as a whole
    needed = min(_LIKELY, _NEARLY * chances.max(initial=0))
    best_inside = [
        chances[place : np.searchsorted(nodes, tree.end[node])].max() for place, node in enumerate(nodes.tolist())
    ]
    likely, taken_until = {}, 0
    for node, chance, best in zip(nodes.tolist(), chances.tolist(), best_inside, strict=True):
        if chance >= max(needed, _NEARLY * best) and node >= taken_until:
            likely[node], taken_until = chance, tree.end[node]
    return likely


def choices(name: str, options: Options, scores: NDArray[Any]) -> dict[int, Choice]:
    """For each card, its likeliest value. A price or a next page must also be likelier than "none of these"."""
    chosen = {}
    for rows in np.split(np.arange(len(scores)), np.flatnonzero(np.diff(options.card)) + 1) if len(scores) else ():
        chances = dict(zip(rows.tolist(), probabilities(scores[rows]).tolist(), strict=True))
        by_value: dict[Any, float] = {}
        for row, chance in chances.items():
            by_value[options.values[row]] = by_value.get(options.values[row], 0) + chance
        best = max(chances, key=lambda row: (by_value[options.values[row]], chances[row]))
        value = options.values[best]
        if name in ("url", "name") or sum(chances.values()) >= 0.5:
            place = (int(options.candidates.nodes[best]), options.candidates.span(best))
            chosen[int(options.card[best])] = Choice(value, *place, by_value[value])
    return chosen
