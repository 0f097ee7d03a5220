"""The value of an element, by the type of its field."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from pagesight.page import Flow, RenderTree, Span
from pagesight.record.schema import FieldType
from pagesight.values.amounts import amount_in, amounts_in
from pagesight.values.dates import read_date
from pagesight.values.durations import duration_in
from pagesight.values.free import FREE
from pagesight.values.image import absolute, image_address

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())


@dataclass(frozen=True)
class Reading:
    value: str | Decimal
    text: str  # as the page shows it
    node: int  # an element
    span: Span


def read_value(tree: RenderTree, kind: FieldType, node: int, span: Span | None = None) -> Reading | None:
    """`span` narrows the node to a range of the running text. None where there is no value of that type."""
    flow = Flow.of(tree)
    element, span = tree.element_of(node), span or flow.span(node)
    text = flow.read(span)
    value: str | None
    match kind:
        case FieldType.MONEY:
            amount = amount_in(tree, span)
            if not amount and FREE.fullmatch(text):
                return Reading(Decimal(0), text, element, span)
            return Reading(amount.value, flow.read(amount.span), element, amount.span) if amount else None
        case FieldType.NUMBER:
            return _number(tree, element, span)
        case FieldType.DATE:
            day = read_date(tree, span)
            return day and Reading(day[0], flow.read(day[1]), element, day[1])
        case FieldType.DURATION:
            found = duration_in(tree, span)
            return Reading(found.value, flow.read(found.span), element, found.span) if found else None
        case FieldType.LINK:
            value = _link(tree, element)
        case FieldType.ELEMENT:
            return Reading(label(tree, element), text, element, span)
        case FieldType.IMAGE:
            value, text = image_address(tree, element), tree.attributes[element].get("alt", "")
        case _:
            value = text
    return Reading(value, text, element, span) if value else None


def _number(tree: RenderTree, element: int, span: Span) -> Reading | None:
    flow = Flow.of(tree)
    if not (found := next(iter(amounts_in(tree, span)), None)):
        return None
    is_negative = re.search(r"(?:^|[\n(:] ?|[^\W\d] )[-−]$", flow.text[max(0, found.span[0] - 4) : found.span[0]])
    return Reading(-found.value if is_negative else found.value, flow.read(found.span), element, found.span)


def _link(tree: RenderTree, element: int) -> str | None:
    """The link that the element is or is inside, or else the first inside it."""
    near = (element, *tree.ancestors(element), *range(element + 1, tree.end[element]))
    href = next((tree.attributes[node].get("href", "").strip() for node in near if tree.tag[node] == "a"), "")
    return absolute(tree, href) if href and not href.lower().startswith("javascript:") else None


def label(tree: RenderTree, element: int) -> str:
    """What a control says, or for an icon, what a screen reader would say of it."""
    text = Flow.of(tree).text_of(element)
    if any(map(str.isalpha, text)):
        return text
    subtree = range(element, tree.end[element])
    names = (tree.attributes[node].get(name, "") for node in subtree for name in ("aria-label", "title", "alt"))
    return " ".join(next(filter(str.strip, names), text or tree.raw_text(element)[:100]).split())


def plain(text: object) -> str:
    """Letters and digits only, for comparing two spellings of one value.

    >>> plain("Ｓtoneware  Jug, 1 l")
    'stonewarejug1l'
    """
    folded = unicodedata.normalize("NFKC", str(text)).casefold()
    if folded.isascii():  # several times faster
        return folded.encode().translate(None, _ASCII_MARKS).decode()
    return _NOT_ALPHANUMERIC.sub("", folded)
