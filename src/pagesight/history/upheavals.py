"""What happens to a whole shop at once, and so is no news of its products."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pagesight.history.gathering import Gathering
from pagesight.history.ledger import Ledger, lowest_price
from pagesight.history.sightings import Outcome, Sighting

_MOST_LOST, _FEWEST_LOST = 0.5, 4  # a larger share of a shop's products, and this many, means that the shop has changed


def withhold_mass_losses(gathering: Gathering, ledger: Ledger) -> dict[str, str]:
    """A shop seldom drops most of its products overnight, so the next run must confirm each. Gives warnings by shop."""

    def unconfirmed(product: int | None, seen: Sighting) -> list[int]:
        missed = {product} if product and seen.outcome == Outcome.GONE else gathering.displaced(seen, product)
        return [one for one in missed if not (gathering.is_there(one) or ledger.is_gone(one) or ledger.is_missed(one))]

    lost, known = Counter[str](), Counter[str](gathering.unchanged())
    for product, seen in gathering:
        is_known = bool(product and seen.outcome != Outcome.UNREAD and not ledger.is_gone(product))
        is_unpriced = is_known and seen.outcome != Outcome.GONE and not lowest_price(seen)
        is_lost = bool(unconfirmed(product, seen)) or (is_unpriced and ledger.has_price(product or 0))
        known[seen.shop] += is_known or is_lost
        lost[seen.shop] += is_lost
    changed = {shop for shop, count in lost.items() if count >= _FEWEST_LOST and count > _MOST_LOST * known[shop]}
    for product, seen in gathering if changed else ():
        if seen.shop in changed and (missed := unconfirmed(product, seen)):
            ledger.note_missed(missed)
            gathering.keep(replace(seen, outcome=Outcome.UNREAD), product)
    return {
        shop: f"{shop or 'The shop'} has changed: {lost[shop]:,} of {known[shop]:,} products lost their page or price"
        " at once. None of them counts as gone until the next run confirms it."
        for shop in sorted(changed)
    }


def changes_of_currency(gathering: Gathering, ledger: Ledger) -> Iterator[tuple[str, str]]:
    """Each warning with its shop."""
    counts = defaultdict[tuple[str, str, str], int](int)
    for product, seen in gathering:
        if product and seen.currency and lowest_price(seen) and (before := ledger.last_currency(product)):
            counts[seen.shop, before, seen.currency] += before != seen.currency
    for (shop, before, after), count in sorted(counts.items()):
        if count:
            told = f"has changed its currency from {before} to {after} on {count:,} of its products"
            yield shop, f"{shop or 'The shop'} {told}. A price is compared only with the last in its currency."
