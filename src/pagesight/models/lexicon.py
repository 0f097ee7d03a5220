"""Which meanings a word has, from lists of stems in many languages."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from pagesight.tree import RenderTree

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def lexicon(stems: Mapping[str, str]) -> Callable[[str], int]:
    """A function from a lower-case word to a bit for each of its meanings.

    A stem matches the start of a word, and `$` asks for the whole word. Scripts without spaces match anywhere.

    >>> meanings = lexicon({"cart": "cart$ カート", "add": "add 入れる"})
    >>> meanings("cartoon"), meanings("added"), meanings("カートに入れる")
    (0, 2, 3)
    """
    starts: dict[str, int] = defaultdict(int)  # a whole word's stem keeps its `$`
    patterns = []  # for the few stems that are more than letters
    for bit, listed in enumerate(stems.values()):
        for stem in listed.split():
            if stem.removesuffix("$").isalpha() and not UNSPACED.match(stem):
                starts[stem] |= 1 << bit
            else:
                patterns.append((1 << bit, stem))
    spaced = [(bit, re.compile(stem)) for bit, stem in patterns if not UNSPACED.match(stem)]
    unspaced = [(bit, stem) for bit, stem in patterns if UNSPACED.match(stem)]
    any_spaced, longest = re.compile("|".join(pattern.pattern for _, pattern in spaced) or "$^"), max(map(len, starts))

    @lru_cache(maxsize=100_000)
    def meanings_of(word: str) -> int:
        meanings = starts.get(f"{word}$", 0)
        for length in range(1, min(len(word), longest) + 1):
            meanings |= starts.get(word[:length], 0)
        for bit, pattern in spaced if any_spaced.match(word) else ():
            meanings |= bit * bool(pattern.match(word))
        for bit, stem in unspaced if not word.isascii() and UNSPACED.search(word) else ():
            meanings |= bit * (stem in word)
        return meanings

    return meanings_of


def nearest_above(
    marks: NDArray[np.uint8], tree: RenderTree, nodes: NDArray[np.intp], levels: int
) -> NDArray[np.uint8]:
    """(nodes, meanings): `levels` where a node has the mark, one less for each step up to one that has, or else 0."""
    marks = marks * (tree.depth > 1)[:, None]  # what is on <body> says nothing of one part
    above, up = np.zeros((len(nodes), marks.shape[1]), dtype=np.uint8), np.maximum(tree.parent, 0)
    for nearness in range(levels, 0, -1):
        np.maximum(above, marks.take(nodes, axis=0) * np.uint8(nearness), out=above)
        nodes = up.take(nodes)
    return above


def as_bits(masks: Sequence[int], count: int) -> NDArray[np.uint8]:
    """(masks, count)"""
    octets = np.array(masks, dtype="<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=count, bitorder="little")


@lru_cache(maxsize=100_000)
def word_hash(word: str) -> int:
    """All numbers are one word."""
    return crc32(b"0" if word.isdecimal() else word.encode(errors="replace"))


def hashed(words: Iterable[str]) -> NDArray[np.uint32]:
    return np.array(sorted(set(map(word_hash, words))), dtype=np.uint32)
