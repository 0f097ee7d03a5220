"""Which meanings a word has, from lists of stems in many languages."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.page import RenderTree

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")

_START = 3  # letters


def lexicon(stems: Mapping[str, str]) -> Callable[[str], int]:
    """A function from a lower-case word to a bit for each of its meanings.

    A stem matches the start of a word, and `$` asks for the whole word. Scripts without spaces match anywhere.

    >>> meanings = lexicon({"cart": "cart$ カート", "add": "add 入れる"})
    >>> meanings("cartoon"), meanings("added"), meanings("カートに入れる")
    (0, 2, 3)
    """
    whole: dict[str, int] = defaultdict(int)
    by_start: dict[str, list[tuple[int, str]]] = defaultdict(list)  # most words start like no stem
    patterns, unspaced = [], []  # the few stems that are short or more than letters, and those without spaces
    for place, listed in enumerate(stems.values()):
        for stem in listed.split():
            if UNSPACED.match(stem):
                unspaced.append((1 << place, stem))
            elif stem.endswith("$") and stem[:-1].isalpha():
                whole[stem[:-1]] |= 1 << place
            elif stem.isalpha() and len(stem) >= _START:
                by_start[stem[:_START]].append((1 << place, stem))
            else:
                patterns.append((1 << place, re.compile(stem)))
    any_pattern = re.compile("|".join(pattern.pattern for _, pattern in patterns) or "$^")

    @lru_cache(maxsize=100_000)
    def meanings_of(word: str) -> int:
        meanings = whole.get(word, 0)
        for bit, stem in by_start.get(word[:_START], ()):
            if word.startswith(stem):
                meanings |= bit
        if any_pattern.match(word):
            meanings |= sum({bit for bit, pattern in patterns if pattern.match(word)})
        if not word.isascii() and UNSPACED.search(word):
            meanings |= sum({bit for bit, stem in unspaced if stem in word})
        return meanings

    return meanings_of


class Meanings:
    """Those of each word, line or node of a page, as a bit for each."""

    def __init__(self, masks: Sequence[int] | NDArray[np.uint64], count: int):
        self.masks, self._count = np.array(masks, dtype="<u8"), count
        # Few have any meaning, so only those are counted.
        has_any = self.masks > 0
        self._before = np.concatenate([[0], has_any.cumsum()])
        self._running = np.zeros((self._before[-1] + 1, count), dtype=np.int32)
        np.cumsum(self.bits(self.masks[has_any]), axis=0, out=self._running[1:])

    def bits(self, masks: NDArray[np.uint64]) -> NDArray[np.uint8]:
        """With one more axis, over the meanings."""
        return np.unpackbits(masks[..., None].view(np.uint8), axis=-1, count=self._count, bitorder="little")

    def of(self, places: Any) -> NDArray[np.uint8]:
        return self.bits(self.masks.take(places))

    def before(self, places: Any) -> NDArray[np.int32]:
        """How often each meaning occurs before each place."""
        return self._running.take(self._before.take(places), axis=0)

    def between(self, starts: Any, stops: Any) -> NDArray[np.int32]:
        return self.before(stops) - self.before(starts)

    def nearest_above(self, tree: RenderTree, nodes: NDArray[np.intp], levels: int) -> NDArray[np.uint8]:
        """(nodes, meanings): `levels` where a node has one, one less for each step up to one that has it, or else 0."""
        chains = _chains(tree, nodes, levels)
        masks = self.masks.take(chains) * (tree.depth.take(chains) > 1)  # what is on <body> says nothing of one part
        return self.bits(np.bitwise_or.accumulate(masks, axis=0)).sum(axis=0, dtype=np.uint8)

    def anywhere_above(self, tree: RenderTree, levels: int) -> NDArray[np.uint64]:
        """By node: the masks of itself and its ancestors together. `levels` is a power of two."""
        masks, up = self.masks * (tree.depth > 1), tree.up
        while (levels := levels // 2) > 0:
            masks, up = masks | masks.take(up), up.take(up)
        return masks


def _chains(tree: RenderTree, nodes: NDArray[np.intp], levels: int) -> NDArray[np.intp]:
    """(levels, nodes): each node and its ancestors."""
    chains = np.empty((levels, len(nodes)), dtype=np.intp)
    chains[0] = nodes
    for level in range(1, levels):
        chains[level] = tree.up.take(chains[level - 1])
    return chains
