"""What a shop's pages have shown about each other, and how the reading of any page heeds it."""

from collections.abc import Set
from dataclasses import dataclass, replace

from pagesight.fields.product.availability import declared_states
from pagesight.layouts.checks.overlooked_prices import with_price_at
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.paths import Paths, Spot, spot_of
from pagesight.models.protocol import Prediction
from pagesight.page import Flow, RenderTree
from pagesight.products.stock_words import OUT_OF_STOCK, STATES, notice_in
from pagesight.record.keys import PageType

_OF_AN_OFFER = ("price", "regular_price", "add_to_cart")


@dataclass(frozen=True)
class Advice:
    idle_notices: frozenset[int] = frozenset()  # the paths of those that say "sold out" on every product's page
    telling_notices: frozenset[Spot] = frozenset()  # that only some have, and which outweigh a button
    idle_names: frozenset[Spot] = frozenset()  # texts that were taken for the name of every product
    neighbours: frozenset[int] = frozenset()  # the paths of other products' cards
    listings: frozenset[int] = frozenset()  # likewise, on pages that only list them
    prices: frozenset[int] = frozenset()  # the paths of those that the model keeps overlooking
    shows_no_prices: bool = False

    def on_page(self, tree: RenderTree) -> tuple[RenderTree, frozenset[int]]:
        """The page without the texts that would mislead, and the paths of its idle notices. Markup can bear one out."""
        if not (self.idle_notices or self.idle_names):
            return tree, frozenset()
        paths = Paths.of(tree)
        notices = [node for node in paths.at_any(self.idle_notices) if _says_sold_out(tree, node)]
        names = [node for spot in self.idle_names for node in paths.at(spot[0]) if spot_of(tree, node) == spot]
        is_borne_out = declared_states(tree, None) == {OUT_OF_STOCK}
        hidden, displayed = names if is_borne_out else [*notices, *names], tree.displayed.copy()
        for node in hidden:
            displayed[node : tree.ends[node]] = False
        heeded = replace(tree, displayed=displayed) if hidden else tree
        return heeded, frozenset(map(paths.__getitem__, notices))

    def on_prediction(self, tree: RenderTree, prediction: Prediction, card: Card | None) -> Prediction:
        """With an overlooked price, and without other products' offers. A page that a card has led to is no listing."""
        if self.prices:
            prices = with_price_at(tree, prediction.candidates["price"], self.prices, card)
            prediction = replace(prediction, candidates={**prediction.candidates, "price": prices})
        if not (self.neighbours or self.listings):
            return prediction
        offers = {field: ranking for field in _OF_AN_OFFER if (ranking := prediction.candidates.get(field))}
        if not card and any(_is_in(tree, ranking[0].node, self.listings) for ranking in offers.values()):
            return replace(prediction, probability=0, other_types={PageType.LISTING: 1})
        kept = {
            field: [candidate for candidate in ranking if not _is_in(tree, candidate.node, self.neighbours)]
            for field, ranking in offers.items()
        }
        return replace(prediction, candidates={**prediction.candidates, **kept})


def _says_sold_out(tree: RenderTree, element: int) -> bool:
    flow = Flow.of(tree)
    kinds = (notice_in(flow.text_of(node)) for node in (element, *tree.children(element)))
    return any(kind and STATES[kind] == OUT_OF_STOCK for kind in kinds)


def _is_in(tree: RenderTree, node: int | None, paths: Set[int]) -> bool:
    return not paths.isdisjoint(map(Paths.of(tree).__getitem__, tree.ancestors(node or 0)))
