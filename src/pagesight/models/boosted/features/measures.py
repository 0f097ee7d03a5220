"""Small measures that several kinds of feature use."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]

_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_]+")


def each(measure: Callable[[Any], Any], items: Iterable[Any]) -> NDArray[np.float64]:
    return np.fromiter(map(measure, items), dtype=np.float64)


def count_alike(keys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each key, how often it occurs in all, and how often before."""
    order, places = keys.argsort(kind="stable"), np.arange(len(keys))
    in_order = keys[order]
    first = in_order.searchsorted(in_order)
    alike, earlier = np.empty((2, len(keys)), dtype=np.intp)
    alike[order], earlier[order] = np.bincount(first)[first], places - first
    return alike, earlier


@lru_cache(maxsize=20_000)
def word_set(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def overlap(words: frozenset[str], reference: frozenset[str]) -> tuple[float, float]:
    shared = len(words & reference)
    return (shared / max(1, len(words)), shared / len(reference)) if reference else (-1, -1)


def overlaps(name: str, word_sets: list[frozenset[str]], reference: frozenset[str]) -> Columns:
    precision = recall = np.full(len(word_sets), -1.0)
    if reference:
        shared = each(len, map(reference.intersection, word_sets))
        precision, recall = shared / np.maximum(1, each(len, word_sets)), shared / len(reference)
    both = precision * recall
    return {
        f"{name} precision": precision,
        f"{name} recall": recall,
        f"{name} against the best": both - both.max(initial=0),
    }
