"""What an amount is tied to: a code, a quantity, an option, or tax. The price is for one unit, to anyone."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from pagesight.fields.features.measures import each
from pagesight.page import SEAM, Flow, RenderTree, Span, css
from pagesight.page.cards import in_linked_cards
from pagesight.products.option_labels import ends_in_a_sign
from pagesight.ranking.table import Columns
from pagesight.values.amounts import Amount, amounts_in
from pagesight.values.free import FREE
from pagesight.values.qualifiers import conditions_in, is_qualified
from pagesight.values.tiers import tiers

FREER = "is freer than its rivals"  # 1 beside an amount that is tied to a condition, and -1 for that one

_CONDITIONS = ("a code", "a quantity", "no tax", "for anyone")
_PLACES = ("on its line", "on the next line", "on the line before")
_PLUS = re.compile(rf"(?<![\d+])\+[ {SEAM}]?\W?\d")
_REACH = 60  # characters, on each side
_NEAR = 200  # characters, within which two amounts are rivals


def condition_features(tree: RenderTree, found: Sequence[Amount], of_amounts: Columns) -> Columns:
    """`of_amounts` are the features that the amounts have already."""
    text, tiered = Flow.of(tree).text, tiers(tree)
    lines = [_lines_around(text, amount.span) for amount in found]
    said = [list(map(conditions_in, around)) for around in lines]
    columns = {
        **{
            f"{condition} {place}": np.array([condition in of_lines[number] for of_lines in said], dtype=bool)
            for condition in _CONDITIONS
            for number, place in enumerate(_PLACES)
        },
        "is added or taken off": each(lambda amount: _has_a_sign(text, amount), found),
        "stands beside the word free": each(lambda around: any(map(_is_free, around)), lines),
        "is a first tier's": each(lambda amount: amount.value in tiered.first, found),
        "is a later tier's": each(lambda amount: amount.value in tiered.later, found),
    }
    captions = [_said_of(tree, amount) for amount in found]
    return columns | _all_together(tree, found, captions, columns | of_amounts)


def is_tied_on_its_line(text: str, amount: Amount) -> bool:
    """On a card, the lines around a price have the product's name or number, and are no caption."""
    said = conditions_in(_lines_around(text, amount.span)[0])
    return is_qualified(text, amount.span) or "a code" in said


def _all_together(
    tree: RenderTree, found: Sequence[Amount], captions: Sequence[frozenset[str]], columns: Columns
) -> Columns:
    """Each kind of condition is rare, so one feature for all of them learns from more pages."""
    is_for_anyone = each(lambda said: "for anyone" in said, captions) > 0
    is_captioned = each(lambda said: bool(said & {"a code", "no tax"}), captions) > 0
    is_tied = (is_captioned | (columns["its caption"] < 0) | (columns["not for everyone"] > 0)) & ~is_for_anyone
    for name in ("is added or taken off", "is a later tier's", "an instalment"):
        is_tied |= columns[name] > 0
    nodes, starts = np.array([(one.node, one.span[0]) for one in found], dtype=np.intp).reshape(-1, 2).T
    is_offered, in_cards = (columns["marked"] > 0) & ~css.struck_through(tree)[nodes], in_linked_cards(tree)[nodes]
    are_rivals = (np.abs(starts[:, None] - starts) < _NEAR) & (in_cards[:, None] == in_cards) & is_offered
    has_a_free_rival, has_a_tied_rival = (are_rivals & ~is_tied).any(axis=1), (are_rivals & is_tied).any(axis=1)
    return {
        "is tied to a condition": is_tied,
        FREER: np.where(is_tied, -1 * has_a_free_rival, has_a_tied_rival & is_offered),
    }


def _said_of(tree: RenderTree, amount: Amount) -> frozenset[str]:
    """The conditions in its caption: the rest of its line, or else of its block, or else a line beside it."""
    flow, (start, stop) = Flow.of(tree), amount.span
    others = [one.span for one in amounts_in(tree, (start - _REACH, stop + _REACH)) if one.mark and one != amount]
    first = max((end for _, end in others if end <= start), default=max(0, start - _REACH))
    last = min((begin for begin, _ in others if begin >= stop), default=stop + _REACH)
    *above, before = flow.text[first:start].split("\n")
    after, *below = flow.text[stop:last].split("\n")
    # Of two amounts on one line that are each followed by words, those between them are the first one's.
    line = after if not above and any(end == first for _, end in others) and _has_words(after) else f"{before} {after}"
    around = (flow.span(outer) for outer in tree.ancestors(amount.node))
    *_, block = amount.span, *takewhile(lambda span: first <= span[0] and span[1] <= last, around)
    if caption := next(filter(_has_words, (line, flow.text[block[0] : start] + " " + flow.text[stop : block[1]])), ""):
        return conditions_in(caption.replace(SEAM, " "))
    # A line that is cut off here is another amount's.
    beside = (*below[:1] * (len(below) > 1 or last == stop + _REACH), *above[-1:] * (len(above) > 1 or not others))
    return next(filter(None, map(conditions_in, beside)), frozenset())


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _lines_around(text: str, span: Span) -> tuple[str, str, str]:
    """In the order of `_PLACES`. The first is without the amount."""
    *above, before = text[max(0, span[0] - _REACH) : span[0]].replace(SEAM, " ").split("\n")
    after, *below = text[span[1] : span[1] + _REACH].replace(SEAM, " ").split("\n")
    return f"{before} {after}", "".join(below[:1]), "".join(above[-1:])


def _has_a_sign(text: str, amount: Amount) -> bool:
    """A dash and a space may only part a label from its price, except among amounts that have a plus."""
    start, stop = amount.span
    before = text[max(0, start - 4) : start].replace(SEAM, "")
    is_among_surcharges = before.endswith(("- ", "– ")) and _PLUS.search(text, max(0, start - _NEAR), stop + _NEAR)
    return ends_in_a_sign(before) or bool(is_among_surcharges)


def _is_free(line: str) -> bool:
    """A longer line is about something else, such as delivery."""
    found = FREE.search(line)
    return found is not None and sum(map(str.isalpha, line)) - len(found[0]) < 6
