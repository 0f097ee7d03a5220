"""Whether a price or a button was another product's. The page that its card links to tells."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pagesight.layouts.evidence import Neighbour

_MOST_PAGES = 50_000


class Suspicion(NamedTuple):
    neighbour: Neighbour
    layout: str  # of the page that has it
    is_vouched_for: bool  # that page, as a product's


class Neighbours:
    """For one shop and one run."""

    def __init__(self) -> None:
        self._pages: dict[str, tuple[str, str]] = {}  # by key: its product's name, if any, and its layout
        self._open: defaultdict[str, set[Suspicion]] = defaultdict(set)  # by the page that will tell

    def suspect(self, suspicion: Suspicion) -> None:
        self._open[suspicion.neighbour.address].add(suspicion)

    def note_page(self, key: str, name: str, layout: str) -> None:
        if len(self._pages) < _MOST_PAGES or key in self._open:
            self._pages[key] = name, layout

    def confirmed(self) -> Iterator[tuple[int, bool]]:
        """The path of each card that was another product's, and whether the page that has it only lists products."""
        for key in [key for key in self._open if key in self._pages]:
            name, layout = self._pages[key]
            for suspicion in self._open.pop(key):
                if name and name in suspicion.neighbour.text:
                    yield suspicion.neighbour.path, layout != suspicion.layout and not suspicion.is_vouched_for

    def is_suspect(self, layout: str) -> bool:
        return any(suspicion.layout == layout for of_page in self._open.values() for suspicion in of_page)

    def acquit(self, layout: str) -> None:
        """For when the pages that would tell have not come."""
        others = {key: {one for one in of_page if one.layout != layout} for key, of_page in self._open.items()}
        self._open = defaultdict(set, {key: of_page for key, of_page in others.items() if of_page})
