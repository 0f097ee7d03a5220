"""Which meanings a word has, from lists of stems in many languages."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def lexicon(stems: Mapping[str, str]) -> Callable[[str], int]:
    """A function from a lower-case word to a bit for each of its meanings.

    A stem matches the start of a word, and `$` asks for the whole word. Scripts without spaces match anywhere.

    >>> meanings = lexicon({"cart": "cart$ カート", "add": "add 入れる"})
    >>> meanings("cartoon"), meanings("added"), meanings("カートに入れる")
    (0, 2, 3)
    """
    patterns = [
        re.compile("|".join(stem if _UNSPACED.match(stem) else f"^{stem}" for stem in listed.split()))
        for listed in stems.values()
    ]
    any_stem = re.compile("|".join(pattern.pattern.replace("^", "") for pattern in patterns))

    @lru_cache(maxsize=100_000)
    def meanings_of(word: str) -> int:
        if not (any_stem.match(word) or _UNSPACED.search(word)):
            return 0
        return sum(1 << bit for bit, pattern in enumerate(patterns) if pattern.search(word))

    return meanings_of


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
