"""What a product's page shows that only the shop's other pages can judge."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pagesight.fields.product.availability import STATES, declared_states, shown_notices
from pagesight.layouts.paths import Paths
from pagesight.layouts.witnesses import Card, names_agree
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.products.declared import declared
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK
from pagesight.products.subject import Subject
from pagesight.record.keys import Field
from pagesight.values import addresses, plain
from pagesight.values.controls import is_enabled
from pagesight.values.links import link_addresses

Spot = tuple[int, str]  # a path, and the letters and digits of the text there

_LONGEST_CARD = 400  # characters
_MOST_LINKS = 3  # addresses in a card


class Neighbour(NamedTuple):
    """What looks like the card of another product, around the price or the button that was chosen."""

    path: int
    address: str  # as a page's key
    text: str  # its letters and digits


class Evidence(NamedTuple):
    name: Spot
    is_name_borne_out: bool  # by its card, its markup or its address
    product: str  # differs between two products, even if they are given one name
    notices: frozenset[Spot]  # that say that it cannot be bought
    can_be_bought: bool  # by its button, and no witness says otherwise
    is_said_to_be_in_stock: bool  # by its card, its markup or another notice
    neighbours: tuple[Neighbour, ...]
    is_vouched_for: bool  # as a product's page, by a card or by its markup


def spot_of(tree: RenderTree, node: int) -> Spot:
    return Paths.of(tree)[node], plain(Flow.of(tree).text_of(node))


def evidence_of(
    subject: Subject, fields: Mapping[str, Field | None], card: Card | None, hidden: frozenset[Spot]
) -> Evidence:
    """`hidden` are the notices that the page has, and was read without."""
    tree, button = subject.tree, subject.readings.get("add_to_cart")
    shown = [(STATES[kind], node) for kind, node, measures in shown_notices(subject) if measures["stands alone"]]
    stated = {*declared_states(tree, subject.price), card and card.availability}
    marked = declared(tree).product.get("name", ())
    names = [*marked, card and card.name, addresses.slug(tree.url or "")]
    return Evidence(
        name=spot_of(tree, subject.readings["name"].node),
        is_name_borne_out=any(names_agree(subject.name, name) for name in names if name),
        product=(card and card.name)
        or " ".join(str(field and field.value) for field in map(fields.get, ("price", "image"))),
        notices=hidden | {spot_of(tree, node) for state, node in shown if state == OUT_OF_STOCK},
        can_be_bought=bool(button and is_enabled(tree, button.node) and OUT_OF_STOCK not in stated),
        is_said_to_be_in_stock=IN_STOCK in {*stated, *(state for state, _ in shown)},
        neighbours=tuple(dict.fromkeys(_neighbours(subject))),
        is_vouched_for=bool(card) or any(names_agree(subject.name, name) for name in marked),
    )


def _neighbours(subject: Subject) -> Iterator[Neighbour]:
    tree, flow, here = subject.tree, Flow.of(subject.tree), addresses.page_key(subject.tree.url or "")
    pictures, links = tree.sum_up(has_tag(tree, "img")), link_addresses(tree)
    headings = tree.sum_up(has_tag(tree, "h1"))
    for role in ("price", "add_to_cart"):
        around = tree.ancestors(subject.readings[role].node) if role in subject.readings else ()
        card = next((outer for outer in around if pictures[outer]), 0)
        if card and not headings[card] and flow.stop[card] - flow.start[card] <= _LONGEST_CARD:
            inside = (links[node] for node in range(card, tree.ends[card]) if node in links)
            targets = {
                addresses.page_key(url) for url in inside if addresses.is_web_page(url) and not addresses.acts(url)
            }
            for target in sorted(targets) if len(targets) <= _MOST_LINKS and here not in targets else ():
                yield Neighbour(Paths.of(tree)[card], target, plain(flow.text_of(card)))
