"""What an amount is tied to: a code, a quantity, an option, or tax. The price is for one unit, to anyone."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

import numpy as np

from pagesight.fields.features.measures import each
from pagesight.page import SEAM, Flow, RenderTree, Span
from pagesight.page.cards import in_linked_cards
from pagesight.page.tree import per_tree
from pagesight.products.option_labels import ends_in_a_sign
from pagesight.ranking.table import Columns
from pagesight.values.amounts import Amount, amounts
from pagesight.values.free import FREE
from pagesight.values.qualifiers import conditions_in

_CONDITIONS = ("a code", "a quantity", "no tax", "for anyone")
_PLACES = ("on its line", "on the next line", "on the line before")
_REACH = 60  # characters, on each side
_LONGEST_STEP = 70  # characters from one tier's amount to the next one's
_MOST_AMOUNTS = 300


def condition_features(tree: RenderTree, found: Sequence[Amount]) -> Columns:
    text, (first_tiers, later_tiers) = Flow.of(tree).text, _tiers(tree)
    lines = [_lines_around(text, amount.span) for amount in found]
    said = [list(map(conditions_in, around)) for around in lines]
    return {
        **{
            f"{condition} {place}": np.array([condition in of_lines[number] for of_lines in said], dtype=bool)
            for condition in _CONDITIONS
            for number, place in enumerate(_PLACES)
        },
        "is added or taken off": each(lambda amount: _has_a_sign(text, amount), found),
        "stands beside the word free": each(lambda around: any(map(_is_free, around)), lines),
        "is a first tier's": each(lambda amount: amount.value in first_tiers, found),
        "is a later tier's": each(lambda amount: amount.value in later_tiers, found),
    }


def _lines_around(text: str, span: Span) -> tuple[str, str, str]:
    """In the order of `_PLACES`. The first is without the amount."""
    *above, before = text[max(0, span[0] - _REACH) : span[0]].replace(SEAM, " ").split("\n")
    after, *below = text[span[1] : span[1] + _REACH].replace(SEAM, " ").split("\n")
    return f"{before} {after}", "".join(below[:1]), "".join(above[-1:])


def _has_a_sign(text: str, amount: Amount) -> bool:
    return ends_in_a_sign(text[max(0, amount.span[0] - 4) : amount.span[0]].replace(SEAM, ""))


def _is_free(line: str) -> bool:
    """A longer line is about something else, such as delivery."""
    found = FREE.search(line)
    return found is not None and sum(map(str.isalpha, line)) - len(found[0]) < 6


@per_tree
def _tiers(tree: RenderTree) -> tuple[set[Decimal], set[Decimal]]:
    """The first and the later amounts of each run that falls while the quantities between them are named."""
    text, in_cards = Flow.of(tree).text, in_linked_cards(tree)
    marked = [amount for amount in amounts(tree)[:_MOST_AMOUNTS] if amount.mark and not in_cards[amount.node]]
    steps = [
        (higher.value, lower.value)
        for higher, lower in pairwise(marked)
        if higher.value / 2 < lower.value < higher.value
        and len(between := text[higher.span[1] : lower.span[0]]) <= _LONGEST_STEP
        and any(map(str.isdigit, between))
    ]
    higher, lower = {step[0] for step in steps}, {step[1] for step in steps}
    runs = [step for step in steps if step[0] in lower or step[1] in higher]  # two amounts alone are a reduction
    return {step[0] for step in runs} - lower, {step[1] for step in runs}
