"""Which fields a set of labels teaches, and the type of each."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from pagesight.common.errors import PagesightError
from pagesight.page import Flow, RenderTree
from pagesight.record import product
from pagesight.record.schema import DECIMAL_TYPES, SIMPLE_TYPES
from pagesight.training.datasets.labels import LabelledPage, Truth
from pagesight.training.datasets.scoring import has_value
from pagesight.values import FieldType, read_value
from pagesight.values.amounts import amount_in
from pagesight.values.image import background_address

_CONTROLS = ("a", "button", "input", "summary")
_SPELLINGS = {
    **dict.fromkeys(DECIMAL_TYPES, (r"-?\d+(\.\d+)?([eE]\+?\d+)?", "1299.5")),
    FieldType.DATE: (r"(\d{4}|-)-\d\d-\d\d", "2027-03-04"),
}


def likely_type(tree: RenderTree, node: int, values: Sequence[str]) -> FieldType:
    """From one label: its element, and its values if it has any."""
    text, near = Flow.of(tree).text_of(node), (node, *list(tree.ancestors(node))[:2])
    is_control = any(tree.tag[element] in _CONTROLS for element in near)
    is_address = bool(values and re.match(r"https?://|/\S*$|mailto:|tel:", values[0]))
    if tree.tag[node] in ("img", "picture") or (background_address(tree, node) and not text and not is_control):
        return FieldType.IMAGE
    if is_address and read_value(tree, FieldType.LINK, node):
        return FieldType.LINK
    if is_control and not values:
        return FieldType.ELEMENT
    for kind in (FieldType.DATE, FieldType.MONEY):
        if reading := read_value(tree, kind, node):
            amount = amount_in(tree, reading.span) if kind == FieldType.MONEY else None
            if values:
                fits = has_value(kind, reading.value, Truth(values=tuple(values))) and not re.match(r"0\d", values[0])
            else:  # most of the text, or an amount with a currency in a short one
                fits = 2 * len(reading.text) >= len(text) or bool(amount and amount.mark and len(text) < 40)
            if fits:
                return FieldType.NUMBER if amount and not amount.mark else kind
    return FieldType.TEXT


def settle_types(
    votes: Mapping[str, Counter[FieldType]],
    declared: Mapping[str, FieldType],
    only: Collection[str],
    gathered: Collection[str],
) -> dict[str, FieldType]:
    """Of the fields that point at one element.

    `votes` has every field that the labels name, with the likely type of each of its labelled elements. `gathered`
    has the lists and long texts.
    """
    if unknown := {*only, *declared} - votes.keys():
        raise PagesightError(f"The labels have no field {min(unknown)!r}. They have: {', '.join(votes)}.")
    # A product's labels name fields that are rare, or that need no element.
    optional = product.DETAILS if only else product.ROLES
    wanted = [name for name in votes if (name in only or not only) and name not in gathered]
    if bare := [name for name in wanted if not votes[name] and name not in optional]:
        raise PagesightError(
            f'The field {bare[0]} has no labelled element on any page. Give it "xpaths", match its values with'
            " `pagesight labels from-csv`, or choose the other fields with --field."
        )
    kinds = {name: declared.get(name) or _voted(name, votes[name]) for name in wanted if votes[name]}
    if listed := [name for name, kind in kinds.items() if kind not in SIMPLE_TYPES]:
        raise PagesightError(
            f'The field {listed[0]} is a {kinds[listed[0]]}, so its labels need "members", not "xpaths".'
        )
    if not kinds and not any(name in only or not only for name in gathered):
        raise PagesightError(f'None of the fields {", ".join(votes)} has an element to learn from. Give "xpaths".')
    return {name: kinds[name] for name in (*product.POINTED_AT, *kinds) if name in kinds}


def misspelt_values(page: LabelledPage, kinds: Mapping[str, FieldType]) -> Iterator[str]:
    """No answer could ever equal them."""
    for name, kind in kinds.items():
        if kind in _SPELLINGS and (truth := page.fields.get(name)):
            pattern, example = _SPELLINGS[kind]
            wrong = (value for value in (*truth.values, *map(str, truth.members)) if not re.fullmatch(pattern, value))
            yield from (f"{page.where}: {name} is a {kind}, like {example}, and not {value!r}" for value in wrong)


def _voted(name: str, votes: Counter[FieldType]) -> FieldType:
    """A product's field has its usual type if any label agrees. One currency among bare numbers makes money."""
    usual, commonest = product.POINTED_AT.get(name), votes.most_common(1)[0][0]
    if usual and votes[usual]:
        return usual
    is_money = commonest == FieldType.NUMBER and (
        4 * votes[FieldType.MONEY] >= votes[commonest] or usual == FieldType.MONEY
    )
    return FieldType.MONEY if is_money else commonest
