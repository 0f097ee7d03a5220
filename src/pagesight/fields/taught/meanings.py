"""A small vector for any word, near those of words that mean the same in any of fifty languages.

Trained models store sums of these vectors, so neither the table nor the way of reading it may change.
"""

import hashlib
from functools import cache, lru_cache
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from pagesight.common.files import SHIPPED
from pagesight.fields.features.lexicon import UNSPACED
from pagesight.ranking.words import word_hash

WIDTH = 80

_TABLE = SHIPPED / "meanings-1.safetensors"
_SHORTEST_STEM = 4
_SPELLING = 0.5  # how far a word's vector is its alone, so that the very same word is nearer than a synonym


@lru_cache(maxsize=100_000)
def meaning_of(word: str) -> NDArray[np.float32]:
    """Of a word in lower case. One that the table lacks has the meaning of its longest known start."""
    rows, vectors = _table()
    shortest = 1 if UNSPACED.match(word) else min(len(word), _SHORTEST_STEM)
    stems = (word[:length] for length in range(min(len(word), 24), shortest - 1, -1))
    if stem := next((stem for stem in stems if word_hash(stem) in rows), None):
        return unit(unit(vectors[rows[word_hash(stem)]].astype(np.float32)) + _SPELLING * signature(stem))
    return signature(word)


@lru_cache(maxsize=100_000)
def signature(text: str) -> NDArray[np.float32]:
    """A vector that is near no other text's."""
    bits = np.unpackbits(np.frombuffer(hashlib.shake_128(text.encode(errors="replace")).digest(WIDTH // 8), np.uint8))
    return unit(bits.astype(np.float32) - 0.5)


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors)), 1e-6)[..., None]


@cache
def _table() -> tuple[dict[int, int], NDArray[np.int8]]:
    stored = safetensors.numpy.load_file(_TABLE)
    return {word: row for row, word in enumerate(stored["hashes"].tolist())}, stored["vectors"]
