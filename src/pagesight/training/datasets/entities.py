"""A page's labels as spans over its HEED tokens."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.page import Flow, RenderTree, Span
from pagesight.page.address import find_xpath
from pagesight.training.datasets.hypertext import Hypertext
from pagesight.training.datasets.labels import LabelledPage, Truth
from pagesight.values import FieldType, plain
from pagesight.values.amounts import amount_in


def entity_spans(page: LabelledPage, tree: RenderTree, field: str, kind: FieldType) -> list[Span] | None:
    """No span if the field is not on the page. None if that is unknown, or if its label holds no token."""
    if field not in page.fields:
        return None
    if not (truth := page.fields[field]):
        return []
    if truth.spans:
        return list(truth.spans)
    elements = (find_xpath(tree, path) for path in truth.xpaths)
    found = (_tokens(tree, element, kind, truth) for element in elements if element is not None)
    return sorted({(int(tokens[0]), int(tokens[-1]) + 1) for tokens in found if len(tokens)}) or None


def _tokens(tree: RenderTree, element: int, kind: FieldType, truth: Truth) -> NDArray[Any]:
    text = Hypertext.of(tree)
    inside = (element <= text.nodes) & (text.nodes < tree.end[element])
    if kind == FieldType.IMAGE:
        return np.flatnonzero(inside & text.flag("is_image"))[:1]
    if kind == FieldType.ELEMENT:
        return np.flatnonzero(inside)
    words = np.flatnonzero(inside & (text.ranges[:, 1] > text.ranges[:, 0]))
    if kind == FieldType.MONEY:
        amount = amount_in(tree, Flow.of(tree).span(element))
        if amount and (not truth.values or any(_is_number(value, amount.value) for value in truth.values)):
            return words[(text.ranges[words, 0] < amount.span[1]) & (amount.span[0] < text.ranges[words, 1])]
        return words
    return _spelling(text, words, truth)


def _is_number(value: str, number: Decimal) -> bool:
    return value.replace(".", "", 1).isdecimal() and Decimal(value) == number


def _spelling(text: Hypertext, words: NDArray[Any], truth: Truth) -> NDArray[Any]:
    """Those of an element's words that spell the labelled value, where it says more than that."""
    spelt = [plain(text.tokens[word]) for word in words]
    whole, stops = "".join(spelt), np.cumsum(list(map(len, spelt)))
    for value in filter(None, map(plain, truth.values)):
        if value != whole and (start := whole.find(value)) >= 0:
            return words[np.searchsorted(stops, start, "right") : np.searchsorted(stops, start + len(value)) + 1]
    return words
