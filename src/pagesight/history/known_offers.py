"""Which of a product's known offers each one of a sighting is, and which variants have come or gone."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pagesight.history.sightings import Offer
from pagesight.products.identity import variant_key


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
    listed_by: str  # the kinds of whole reading that have shown it, with spaces between them

    def is_known_to(self, kind: str | None) -> bool:
        return kind in self.listed_by.split()

    @property
    def is_on_offer(self) -> bool:
        return self.standing in (None, Standing.LISTED)


def known_offers(database: sqlite3.Connection, product: int) -> list[KnownOffer]:
    rows = database.execute("SELECT id, variant, sku, standing, listed_by FROM offers WHERE product = ?", [product])
    return list(map(KnownOffer._make, rows))


def paired(
    known: Sequence[KnownOffer], seen: Sequence[Offer], product: str | None = None
) -> list[tuple[Offer, KnownOffer | None]]:
    """By their names, since shops renumber their codes. A variant whose name has gone is told by its code."""
    names = {offer.variant for offer in seen}
    codes = Counter(one.sku for one in known)  # variants may all bear the product's
    by_name = {one.variant: one for one in known}
    respelt = {variant_key(one.variant, product): one for one in known if one.variant and one.variant not in names}
    by_both = {(one.variant, one.sku): one for one in known}
    renamed = {
        one.sku: one for one in known if one.variant and one.sku and one.variant not in names and codes[one.sku] == 1
    }
    pairs = []
    for offer in seen:
        found = by_both.get((offer.variant, offer.sku)) or by_name.get(offer.variant)
        if offer.variant and not found:
            found = respelt.pop(variant_key(offer.variant, product), None) or renamed.pop(offer.sku or "", None)
        pairs.append((offer, found))
    return pairs
