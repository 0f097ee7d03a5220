"""What a shop's pages have shown about each other, and how the reading of any page heeds it."""

from dataclasses import dataclass, replace

from pagesight.layouts.evidence import Spot, spot_of
from pagesight.layouts.paths import Paths
from pagesight.models.protocol import Prediction
from pagesight.page import RenderTree
from pagesight.record.keys import PageType

_OF_AN_OFFER = ("price", "regular_price", "add_to_cart")


@dataclass(frozen=True)
class Advice:
    notices: frozenset[Spot] = frozenset()  # that are on every product's page, and so say nothing of any
    names: frozenset[Spot] = frozenset()  # likewise
    neighbours: frozenset[int] = frozenset()  # the paths of other products' cards
    listings: frozenset[int] = frozenset()  # those among them whose page only lists them

    def on_page(self, tree: RenderTree) -> tuple[RenderTree, frozenset[Spot]]:
        """The page without the texts that would mislead, and the notices among them."""
        spots = self.notices | self.names
        found = {node: spot for spot in spots for node in Paths.of(tree).at(spot[0]) if spot_of(tree, node) == spot}
        if not found:
            return tree, frozenset()
        displayed = tree.displayed.copy()
        for node in found:
            displayed[node : tree.ends[node]] = False
        return replace(tree, displayed=displayed), self.notices.intersection(found.values())

    def on_prediction(self, tree: RenderTree, prediction: Prediction, *, has_a_card: bool) -> Prediction:
        """Without the prices and buttons of other products. A page that a card has led to is no listing."""
        if not self.neighbours:
            return prediction
        paths, candidates, borrowed = Paths.of(tree), dict(prediction.candidates), set[int]()

        def cards_around(node: int | None) -> frozenset[int]:
            return self.neighbours.intersection(map(paths.__getitem__, tree.ancestors(node or 0)))

        for field in (field for field in _OF_AN_OFFER if candidates.get(field)):
            borrowed |= cards_around(candidates[field][0].node)
            candidates[field] = [candidate for candidate in candidates[field] if not cards_around(candidate.node)]
        if borrowed & self.listings and not has_a_card:
            return replace(prediction, probability=0, other_types={PageType.LISTING: 1})
        return replace(prediction, candidates=candidates)
