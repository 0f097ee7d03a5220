"""A linear model over the hashed words in and around a candidate."""

from array import array
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, repeat
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Bag = bytes  # a mark and the hashes of a set of words, four bytes each
Words = tuple[Bag, ...]  # of one candidate. Neighbours share most bags, such as that of their ancestors' class names


@lru_cache(maxsize=100_000)
def word_hash(word: str) -> int:
    """All numbers are one word."""
    return crc32(b"0" if word.isdecimal() else word.encode(errors="replace"))


def bag_of(words: Iterable[str]) -> Bag:
    return marked_bag(0, set(map(word_hash, words)))


def prefixed_bag(prefix: str, words: Set[str]) -> Bag:
    """That of the words with a prefix and a space before each. A checksum can go on from the prefix's."""
    return array("I", [0, *map(crc32, map(str.encode, words), repeat(crc32(f"{prefix} ".encode())))]).tobytes()


def marked_bag(mark: int, hashes: Set[int]) -> Bag:
    """The mark says where the words stand, so that one word in two places counts as two."""
    return array("I", [mark, *hashes]).tobytes()


def hashes_in(bags: Sequence[Bag]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """All their words, each combined with its mark, and the place of the bag that each is from."""
    sizes = np.fromiter(map(len, bags), np.intp, len(bags)) // 4
    stored, starts = np.frombuffer(b"".join(bags), dtype=np.uint32), sizes.cumsum() - sizes
    is_word = np.ones(len(stored), dtype=bool)
    is_word[starts] = False
    owners = np.arange(len(bags)).repeat(sizes - 1)
    return stored[is_word] ^ stored[starts].take(owners), owners


@dataclass(frozen=True)
class WordWeights:
    hashes: NDArray[np.uint32]  # sorted, and never empty
    weights: NDArray[np.float32]

    def __call__(self, candidates: Sequence[Words]) -> NDArray[np.float64]:
        """The summed weight of each one's words."""
        bags = list(dict.fromkeys(chain.from_iterable(candidates)))
        words, owners = hashes_in(bags)
        places = self.hashes[:-1].searchsorted(words)
        weights = self.weights.take(places) * (self.hashes.take(places) == words)
        weight_of = dict(zip(bags, np.bincount(owners, weights, len(bags)).tolist(), strict=True)).__getitem__
        return np.array([sum(map(weight_of, words)) for words in candidates], dtype=np.float64)
