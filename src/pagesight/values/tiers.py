"""Prices that fall as more is bought. The first tier's is the one for a single unit."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby, pairwise
from typing import NamedTuple

from pagesight.page import Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.page.tree import per_tree
from pagesight.values.amounts import Amount, amounts

_QUANTITY = re.compile(r"(?<![\d.,-])\d{1,5}(?![\d.,]*\s?%|[.,]?\d|\s?(?:[kmc]?[glm]|[gt]b|oz|lbs?)\b)", re.IGNORECASE)
_LONGEST_STEP = 70  # characters from one tier's amount to the next one's
_MOST_AMOUNTS = 300


class Tiers(NamedTuple):
    first: set[Decimal]
    later: set[Decimal]


@per_tree
def tiers(tree: RenderTree) -> Tiers:
    text, in_cards, found = Flow.of(tree).text, in_linked_cards(tree), Tiers(set(), set())
    marked = [amount for amount in amounts(tree)[:_MOST_AMOUNTS] if amount.mark and not in_cards[amount.node]]
    stops = [0, *(amount.span[1] for amount in marked)]
    before = [
        text[max(stop, one.span[0] - _LONGEST_STEP) : one.span[0]] for stop, one in zip(stops, marked, strict=False)
    ]
    after = [text[one.span[1] : one.span[1] + _LONGEST_STEP].lstrip().partition("\n")[0] for one in marked]
    beside = max((list(_beside_their_quantities(marked, texts)) for texts in (after, before)), key=_size)
    for run in (*beside, *_below_their_quantities(marked, before)):
        found.first.add(max(run))
        found.later.update(run - {max(run)})
    return found


def _beside_their_quantities(marked: Sequence[Amount], beside: Sequence[str]) -> Iterator[set[Decimal]]:
    """In either order. Sizes differ from them in that the larger one costs more."""
    quantities = [next(reversed(_quantities_in(text)), 0) for text in beside]

    def is_a_step(place: int) -> bool:
        (one, other), (count, other_count) = marked[place : place + 2], quantities[place : place + 2]
        return _are_close(one, other) and count * other_count * (one.value - other.value) * (count - other_count) < 0

    for has_steps, steps in groupby(range(len(marked) - 1), is_a_step):
        places = list(steps)
        run = slice(places[0], places[-1] + 2)
        if has_steps and (len(places) > 1 or 1 in quantities[run]):
            yield {amount.value for amount in marked[run]}


def _below_their_quantities(marked: Sequence[Amount], before: Sequence[str]) -> Iterator[set[Decimal]]:
    """A table with a row of quantities, and then a row of amounts."""
    for place, text in enumerate(before):
        quantities = _quantities_in(text)
        run = marked[place : place + len(quantities)]
        is_a_row = len(run) == len(quantities) > 2 and not "".join(before[place + 1 : place + len(run)]).strip()
        are_falling = all(one.value > other.value and _are_close(one, other) for one, other in pairwise(run))
        if is_a_row and are_falling and quantities == sorted(quantities):
            yield {amount.value for amount in run}


def _size(runs: Sequence[set[Decimal]]) -> int:
    """Where quantities follow their amounts, those before them are the earlier tiers', and so one tier is missed."""
    return sum(map(len, runs))


def _quantities_in(text: str) -> list[int]:
    """The first number of each line that has one.

    >>> _quantities_in("Quantity\\n1 – 9\\n10+ (save 5 %)\\n12% off")
    [1, 10]
    """
    return [int(found[0]) for line in text.split("\n") if (found := _QUANTITY.search(line))]


def _are_close(one: Amount, other: Amount) -> bool:
    return other.span[0] - one.span[1] <= _LONGEST_STEP and one.value / 2 < other.value < one.value * 2
