"""Whether an amount is the low end of a range."""

import re
from decimal import Decimal

from pagesight.page import SEAM, Flow, RenderTree, Span
from pagesight.page.css import struck_through
from pagesight.values.amounts import Amount, amounts_in

_REACH = 40  # characters
_TO = re.compile(rf"[\s{SEAM}]*(?:[-–—~〜～]|to|through|bis|à|a|até|tot|till?|do|до|至)[\s{SEAM}]*", re.IGNORECASE)
_FROM = re.compile(
    rf"(?<!\w)(?:from|starting at|as low as|ab|dès|[aà] partir d[ea]|a partire da|desde|vanaf|från|fra|od|от|від)"
    rf"[:\s{SEAM}]*$",
    re.IGNORECASE,
)
_UPWARDS = re.compile(rf"[ {SEAM}]?(?:[~〜～起]|から|부터)(?!\s*\W?\d)")


def joins_a_range(between: str) -> bool:
    return bool(_TO.fullmatch(between))


def ends_a_range(tree: RenderTree, span: Span, value: Decimal) -> bool:
    ranges = (range_from(tree, amount) for amount in amounts_in(tree, (span[0] - _REACH, span[1])))
    return any(found and found[1] == value for found in ranges)


def range_from(tree: RenderTree, amount: Amount) -> tuple[Decimal, Decimal | None] | None:
    """The high end is None for "from $20"."""
    text, (start, stop) = Flow.of(tree).text, amount.span
    following = next((other for other in amounts_in(tree, (stop, stop + _REACH)) if other.span[0] >= stop), None)
    if following and following.value > amount.value and joins_a_range(text[stop : following.span[0]]):
        return None if struck_through(tree)[following.node] else (amount.value, following.value)
    is_open = _FROM.search(text, max(0, start - 20), start) or _UPWARDS.match(text, stop)
    return (amount.value, None) if is_open else None
