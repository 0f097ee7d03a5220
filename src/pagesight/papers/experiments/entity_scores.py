"""The MoEEF paper's precision, recall and F1. It does not say whether by token or by whole span, so here are both."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from pagesight.page import RenderTree, Span
from pagesight.training.datasets.entities import entity_spans
from pagesight.training.datasets.labels import LabelledPage
from pagesight.values import FieldType

UNITS = ("token", "span")

Tallies = dict[str, dict[str, list[int]]]  # by unit and field: hits, found and present


def tally_page(
    page: LabelledPage, tree: RenderTree, found: Mapping[str, Sequence[Span]], kinds: Mapping[str, FieldType]
) -> Tallies:
    tallies: Tallies = {unit: {} for unit in UNITS}
    for name, spans in found.items():
        if (right := entity_spans(page, tree, name, kinds[name])) is not None:
            tallies["token"][name] = _tally(_tokens(spans), _tokens(right))
            tallies["span"][name] = _tally(set(spans), set(right))
    return tallies


def precision_recall_f1(tally: Any) -> dict[str, Any]:
    """Of hits, found and present, in the last dimension.

    >>> {name: float(value) for name, value in precision_recall_f1([3, 4, 6]).items()}
    {'precision': 0.75, 'recall': 0.5, 'f1': 0.6}
    """
    hits, found, present = np.moveaxis(np.asarray(tally), -1, 0)
    return {
        "precision": hits / np.maximum(1, found),
        "recall": hits / np.maximum(1, present),
        "f1": 2 * hits / np.maximum(1, found + present),
    }


def _tokens(spans: Iterable[Span]) -> set[int]:
    return {token for start, stop in spans for token in range(start, stop)}


def _tally(found: set[Any], right: set[Any]) -> list[int]:
    return [len(found & right), len(found), len(right)]
