"""Which of a product's known offers each one of a sighting is, and which variants have come or gone."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pagesight.history.sightings import Offer


class Standing(StrEnum):
    """Of a variant, by the last reading that showed them all. One that no such reading has shown has none."""

    LISTED = "listed"
    GONE = "gone"
    DROPPED = "dropped"  # it was not there when the variants were first read in another way, which shows nothing


class KnownOffer(NamedTuple):
    id: int
    variant: str | None
    sku: str | None
    standing: Standing | None

    @property
    def is_on_offer(self) -> bool:
        return self.standing in (None, Standing.LISTED)


def known_offers(database: sqlite3.Connection, product: int) -> list[KnownOffer]:
    rows = database.execute("SELECT id, variant, sku, standing FROM offers WHERE product = ?", [product])
    return list(map(KnownOffer._make, rows))


def paired(known: Sequence[KnownOffer], seen: Sequence[Offer]) -> list[tuple[Offer, KnownOffer | None]]:
    """By their names, since shops renumber their codes. A variant whose name has gone is told by its code."""
    names = {offer.variant for offer in seen}
    codes = Counter(one.sku for one in known)  # variants may all bear the product's
    by_name = {one.variant: one for one in known}
    by_both = {(one.variant, one.sku): one for one in known}
    renamed = {
        one.sku: one for one in known if one.variant and one.sku and one.variant not in names and codes[one.sku] == 1
    }
    return [
        (offer, by_both.get((offer.variant, offer.sku)) or by_name.get(offer.variant) or _renamed(offer, renamed))
        for offer in seen
    ]


def _renamed(offer: Offer, renamed: dict[str, KnownOffer]) -> KnownOffer | None:
    return renamed.pop(offer.sku or "", None) if offer.variant else None
