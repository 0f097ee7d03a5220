"""Whether a price or a button was another product's. The page that its card links to tells."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pagesight.layouts.paths import Paths
from pagesight.page import Flow, has_tag
from pagesight.products.subject import Subject
from pagesight.values import addresses, plain
from pagesight.values.acts import acts
from pagesight.values.links import link_addresses

_LONGEST_CARD = 400  # characters
_MOST_LINKS = 3  # addresses in a card
_MOST_PAGES, _FEWEST_PAGES = 20_000, 100  # that are remembered: of all shops, and of each


class Neighbour(NamedTuple):
    """What looks like the card of another product, or a list of them, around the chosen price or button."""

    path: int
    address: str  # as a page's key
    text: str  # its letters and digits
    is_apart: bool  # from the page's name, and so small that all it holds is the other product's


class Suspicion(NamedTuple):
    neighbour: Neighbour
    layout: str  # of the page that has it
    is_vouched_for: bool  # that page, as a product's


def neighbours_of(subject: Subject) -> Iterator[Neighbour]:
    tree, flow, here = subject.tree, Flow.of(subject.tree), addresses.page_key(subject.tree.url or "")
    pictures, links = tree.sum_up(has_tag(tree, "img")), link_addresses(tree)
    for role in (role for role in ("price", "add_to_cart") if role in subject.readings):
        card = next((outer for outer in tree.ancestors(subject.readings[role].node) if pictures[outer]), 0)
        inside = (url for node, url in links.items() if tree.contains(card, node) and addresses.is_web_page(url))
        targets = list(dict.fromkeys(addresses.page_key(url) for url in inside if not acts(url)))
        is_small = flow.stop[card] - flow.start[card] <= _LONGEST_CARD and len(targets) <= _MOST_LINKS
        holds_the_name = tree.contains(card, subject.readings["name"].node)
        # A form with other products' rows in it is the whole offer of a page without a price.
        is_a_list = subject.price is None and not holds_the_name
        if (is_small or is_a_list) and here not in targets:
            text = plain(subject.name if holds_the_name else flow.text_of(card)[: 5 * _LONGEST_CARD])
            for target in targets[:_MOST_LINKS]:
                yield Neighbour(Paths.of(tree)[card], target, text, is_small and not holds_the_name)


class Neighbours:
    """For one shop and one run."""

    def __init__(self, shops: int):
        self._most = max(_FEWEST_PAGES, _MOST_PAGES // shops)
        self._pages: dict[str, tuple[str, str]] = {}  # by key: its product's name, if any, and its layout
        self._open: defaultdict[str, set[Suspicion]] = defaultdict(set)  # by the page that will tell

    def suspect(self, suspicion: Suspicion) -> None:
        if suspicion.neighbour.is_apart or not suspicion.is_vouched_for:
            self._open[suspicion.neighbour.address].add(suspicion)

    def note_page(self, key: str, name: str, layout: str) -> None:
        if len(self._pages) < self._most or key in self._open:
            self._pages[key] = name, layout

    def confirmed(self) -> Iterator[tuple[int, bool]]:
        """The path of each card that was another product's, and whether the page that has it only lists products."""
        for key in [key for key in self._open if key in self._pages]:
            name, layout = self._pages[key]
            for neighbour, of_suspect, is_vouched_for in self._open.pop(key):
                is_listing = layout != of_suspect and not is_vouched_for
                if name and name in neighbour.text and (is_listing or neighbour.is_apart):
                    yield neighbour.path, is_listing

    def is_suspect(self, layout: str) -> bool:
        return any(suspicion.layout == layout for of_page in self._open.values() for suspicion in of_page)

    def acquit(self, layout: str) -> None:
        """For when the pages that would tell have not come."""
        others = {key: {one for one in of_page if one.layout != layout} for key, of_page in self._open.items()}
        self._open = defaultdict(set, {key: of_page for key, of_page in others.items() if of_page})
