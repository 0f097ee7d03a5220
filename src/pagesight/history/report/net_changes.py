"""What a product's changes add up to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pagesight.history.changes import Change

_PRESENCE = ("new", "back", "gone")


def net_changes(changes: Iterable[Change]) -> dict[int, list[Change]]:
    """By product, from changes in their order. A product that is as it was has none."""
    grouped = defaultdict[int, defaultdict[str | None, list[Change]]](lambda: defaultdict(list))
    for change in changes:
        grouped[change.product][change.variant].append(change)
    return {product: found for product, by_variant in grouped.items() if (found := _of_a_product(by_variant))}


def _of_a_product(by_variant: dict[str | None, list[Change]]) -> list[Change]:
    """Of one that has come or gone as a whole, nothing else matters."""
    whole = [change for change in by_variant.get(None, ()) if change.kind in _PRESENCE]
    if whole and (whole[0].kind == "new" or whole[-1].kind == "gone"):
        return list(_presence(whole))
    return [change for changes in by_variant.values() for change in _of_a_variant(changes)]


def _of_a_variant(changes: Sequence[Change]) -> Iterator[Change]:
    presence = [change for change in changes if change.kind in _PRESENCE]
    yield from _presence(presence)
    if presence and (presence[0].kind == "new" or presence[-1].kind == "gone"):
        return
    for kind in ("price", "availability"):
        steps = [change for change in changes if change.kind == kind]
        steps = [change for change in steps if change.currency == steps[-1].currency]
        if steps and steps[0].before != steps[-1].after:
            yield replace(steps[-1], before=steps[0].before)


def _presence(changes: Sequence[Change]) -> Iterator[Change]:
    if changes and (changes[0].kind == "gone") == (changes[-1].kind == "gone"):
        yield replace(changes[-1], kind=changes[0].kind)
