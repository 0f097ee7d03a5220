"""The parts that a page is made of. One that a layout has never seen, or always has, tells that a page is another's."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pagesight.layouts.paths import Paths, number_of
from pagesight.page import RenderTree, has_tag
from pagesight.page.cards import in_linked_cards, leads_away
from pagesight.page.css import struck_through
from pagesight.page.markup import Markup, types
from pagesight.page.tree import per_tree
from pagesight.values.amounts import amounts

_A_LIST = 3  # linked pictures of one path


class PageParts(NamedTuple):
    names: frozenset[int]  # the steps of its elements that have a class or an id
    signs: frozenset[int]  # what tells one kind of page from another: headings, prices, buttons, cards and markup

    @property
    def all(self) -> frozenset[int]:
        return self.names | self.signs


def parts_of(
    tree: RenderTree, descriptions: Iterable[int], hidden: Iterable[int], *, with_cards: bool = True
) -> PageParts:
    """`descriptions` are the paths of texts whose inside is written anew for each product.

    `hidden` are the notices that the page is read without. One that is missing may mean something after all.
    The cards on a product's page are other products', and need not count.
    """
    parts = _parts(tree, tuple(Paths.of(tree).at_any(descriptions)), with_cards)
    return parts._replace(signs=parts.signs.union(map(number_of, hidden))) if hidden else parts


@per_tree
def _parts(tree: RenderTree, descriptions: tuple[int, ...], with_cards: bool) -> PageParts:
    paths, counts = Paths.of(tree), tree.sum_down(has_tag(tree, "head", "svg", "script", "style", "link")) == 0
    if not with_cards:
        counts &= ~in_linked_cards(tree)
    for description in descriptions:
        counts[description + 1 : tree.ends[description]] = False
    controls = (counts & has_tag(tree, "h1", "button", "select")).nonzero()[0].tolist()
    pictures = (counts & has_tag(tree, "img") & (tree.sum_down(leads_away(tree)) > 0)).nonzero()[0].tolist()
    prices = (amount.node for amount in amounts(tree) if amount.mark and counts[amount.node])
    signs = [
        *map(paths.__getitem__, controls),
        *(path for path, count in Counter(map(paths.__getitem__, pictures)).items() if count >= _A_LIST),
        *(paths[node] + struck_through(tree).item(node) for node in prices),
        *map(number_of, {kind for _, item in Markup.of(tree).walk() for kind in types(item)}),
    ]
    return PageParts(frozenset(paths.steps[counts & paths.is_named].tolist()), frozenset(signs))
