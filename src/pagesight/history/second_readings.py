"""Pages that are read once more before their changes count: the doubtful ones, and those with new corrections."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import groupby, islice
from typing import Protocol

from pagesight.history.database import one
from pagesight.history.gathering import AT_ONCE, Gathering
from pagesight.history.ledger import Difference
from pagesight.history.sightings import UNKNOWN_CORRECTIONS, Outcome, Sighting
from pagesight.layouts.corrections.file import Correction
from pagesight.products.identity import digest
from pagesight.record.result import Result


class Read(Protocol):
    def __call__(self, sources: list[str], *, corrections: Sequence[Correction] | None = None) -> Iterable[Result]:
        """A result for each source, in order. `corrections` take the place of the run's."""


def keep_corrections(database: sqlite3.Connection, corrections: Sequence[Correction]) -> dict[str, str]:
    """So that a later run can read a page as this one did. Gives each shop's key."""
    keys = {}
    for shop, of_shop in groupby(sorted(corrections, key=_host), _host):
        stored = json.dumps(list(map(asdict, of_shop)))
        keys[shop] = digest(stored).hex()
        database.execute("INSERT OR IGNORE INTO corrections VALUES (?, ?)", (keys[shop], stored))
    return keys


class SecondReadings:
    def __init__(
        self,
        database: sqlite3.Connection,
        gathering: Gathering,
        differences: Callable[[int | None, Sighting], list[Difference]],
        sighting_of: Callable[[int | None, Result], Sighting],
        read: Read | None,
    ):
        self._sighting_of = sighting_of
        self._database, self._gathering, self._differences, self._read = database, gathering, differences, read

    def check_corrections(self) -> None:
        """Where a shop's corrections have changed, a change is the shop's only if the former ones show one too."""
        for product, seen in self._gathering:
            before = one(self._database, "SELECT corrections FROM products WHERE id = ?", product) or ""
            is_read_alike = before == seen.corrections or (before == UNKNOWN_CORRECTIONS and seen.corrections)
            if is_read_alike or seen.outcome != Outcome.PRODUCT or not (changed := self._changed(product, seen)):
                continue
            as_before = self._as_before(product, seen, before)
            if as_before and as_before.outcome == Outcome.UNREAD:
                seen = replace(seen, outcome=Outcome.UNREAD)  # the next run tries again
            real = self._changed(product, as_before) if as_before else set()
            with self._database:
                self._gathering.keep(replace(seen, misread=tuple(changed - real)), product)

    def check_doubts(self) -> None:
        """Without a way to read pages, a value of low confidence is passed over."""
        doubted = (pair for pair in self._gathering if any(found.is_doubtful for found in self._differences(*pair)))
        while batch := list(islice(doubted, AT_ONCE)):
            if self._read:
                results = self._read([seen.source for _, seen in batch])
                seconds = map(self._sighting_of, [product for product, _ in batch], results)
                checked = [self._confirmed(*pair, second) for pair, second in zip(batch, seconds, strict=True)]
            else:
                checked = [_without_doubts(seen) for _, seen in batch]
            with self._database:
                for (product, _), seen in zip(batch, checked, strict=True):
                    self._gathering.keep(seen, product)

    def _changed(self, product: int | None, seen: Sighting) -> set[tuple[str, str | None]]:
        found = self._differences(product, seen)
        return {(one.kind, one.variant) for one in found if one.kind in ("price", "availability")}

    def _as_before(self, product: int | None, seen: Sighting, key: str) -> Sighting | None:
        stored = one(self._database, "SELECT stored FROM corrections WHERE key = ?", key) if key else "[]"
        if not (stored and self._read):
            return None
        (result,) = self._read([seen.source], corrections=[Correction(**entry) for entry in json.loads(stored)])
        return self._sighting_of(product, result)

    def _confirmed(self, product: int | None, first: Sighting, second: Sighting) -> Sighting:
        """Doubtful values count only if the second reading has them too. A better way of reading has the last word."""
        is_better = first.read_from != second.read_from and first.read_from != "browser"
        claims = {found.claim for found in self._differences(product, second)}
        claims |= {("availability", offer.variant, offer.availability) for offer in second.offers}
        denied = [
            found for found in self._differences(product, first) if found.is_doubtful and found.claim not in claims
        ]
        if not denied or (first.is_dropped and second.outcome == Outcome.OTHER):
            return first
        if second.outcome == Outcome.PRODUCT and is_better and not any(offer.doubts for offer in second.offers):
            of_the_run = ("source", "found_from", "misread")
            return replace(second, **{name: getattr(first, name) for name in of_the_run})
        if first.outcome == Outcome.GONE:
            return replace(first, outcome=Outcome.UNREAD)
        if any(found.kind == "gone" for found in denied):  # a variant, which that reading must have missed
            first, denied = replace(first, variants_from=None), [found for found in denied if found.kind != "gone"]
        offers = (
            replace(offer, **{found.kind: None for found in denied if found.variant == offer.variant})  # type: ignore[arg-type]
            for offer in first.offers
        )
        return replace(first, offers=tuple(offers))


def _without_doubts(seen: Sighting) -> Sighting:
    offers = (replace(offer, **dict.fromkeys(offer.doubts)) for offer in seen.offers)  # type: ignore[arg-type]
    return replace(seen, offers=tuple(offers))


def _host(correction: Correction) -> str:
    return correction.host
