"""What has been chosen on a listing, before it becomes a record."""

from collections.abc import Mapping
from typing import NamedTuple

from pagesight.ranking.candidates import Candidate


class ListingChoices(NamedTuple):
    cards: Mapping[int, float]  # each one's element and chance, in the page's order
    contents: Mapping[str, Mapping[int, Candidate]]  # the address, name and price, by the place of their card
    next_page: Candidate | None
