"""Small measures that several kinds of feature use."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.ranking.table import Columns

_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_]+")
_ASCII_WORDS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()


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
    if text.isascii():  # several times faster
        return frozenset(text.encode().translate(_ASCII_WORDS).decode().split())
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


def numbered(keys: Any) -> NDArray[np.intp]:
    """Equal keys get one number."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def sum_within(groups: NDArray[np.intp], values: Any) -> NDArray[Any]:
    """For each row, the sum over its group."""
    return np.bincount(groups, np.broadcast_to(values, groups.shape).astype(float))[groups]


def mean_within(groups: NDArray[np.intp], values: Any) -> NDArray[np.float64]:
    return sum_within(groups, values) / sum_within(groups, 1)


def against_the_largest(groups: NDArray[np.intp], values: NDArray[Any]) -> NDArray[np.float64]:
    largest = np.full(groups.max(initial=0) + 1, 1e-9)
    np.maximum.at(largest, groups, values)
    return values / largest[groups]


def variety(groups: NDArray[np.intp], values: Any) -> NDArray[np.float64]:
    """For each row, the share of its group's values that differ: names do, and "Add to cart" does not."""
    pairs = numbered(zip(groups.tolist(), values, strict=True))
    return mean_within(groups, 1 / sum_within(pairs, 1))
