"""Tokens as an encoder's word pieces, less what the compact preset skips to save time."""

import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.training.datasets.hypertext import Hypertext

_PIECES = 64  # of one token, at most
_PRUNED_IMAGE_PIECES = 6
_PRUNED_PAGE = 2048  # pieces; in the corpus's dev split, 99% of names, prices and images start before the 1,750th
_LINE_WORDS = 14
_MENU_ENDS = 8  # tokens kept at each end of a run of links
_PATH_WORD = re.compile(r"[^\W\d_]{3,}|(?<!\d)\d{2,4}(?![\da-w])")


def word_pieces(
    text: Hypertext, tokenise: Callable[[Sequence[str]], list[list[int]]], *, prune: bool, of_a_word: int = 3
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """Each piece's id and token, and for each token the one whose prediction it shares: itself, or -1 for none."""
    voices = _prune(text) if prune else np.arange(len(text))
    kept = np.flatnonzero(voices == np.arange(len(text)))[: _PRUNED_PAGE if prune else None].tolist()
    is_word, is_image = text.is_word, text.flag("is_image")
    spelt = [text.tokens[token] if is_word[token] or not prune else _path_words(text.tokens[token]) for token in kept]
    limits = np.where(is_image[kept], _PRUNED_IMAGE_PIECES, of_a_word) if prune else [_PIECES] * len(kept)
    (unspelt, *_), *found = tokenise(["?", *spelt])
    pieces = [token_pieces[:limit] or [unspelt] for token_pieces, limit in zip(found, limits, strict=True)]
    ids = np.array([piece for token_pieces in pieces for piece in token_pieces], dtype=np.int32)
    rows, limit = np.repeat(np.array(kept, dtype=np.int32), list(map(len, pieces))), _PRUNED_PAGE if prune else None
    return ids[:limit], rows[:limit], voices.astype(np.int32)


def _prune(text: Hypertext) -> NDArray[Any]:
    """Skips the end of a long line, unseen words, the address of a link that has words, and the middle of a menu."""
    index, is_word = np.arange(len(text)), text.is_word
    has_words = np.append(is_word & text.flag("is_anchor") | text.flag("is_image"), False)[1:]
    skipped = (is_word & ~text.flag("is_visible")) | (text.is_link & has_words)

    line = np.cumsum(text.flag("after_line_break") | ~is_word)
    is_late = index - np.searchsorted(line, line) >= _LINE_WORDS
    kept = np.flatnonzero(~skipped & ~is_late)

    is_plain = ~(text.flag("is_anchor") & ~text.flag("is_image"))[kept] | _stands_out(text)[kept]
    menu, place = np.cumsum(is_plain), np.arange(len(kept))
    inside = np.minimum(place - np.searchsorted(menu, menu), np.searchsorted(menu, menu, "right") - place)
    kept = kept[inside <= _MENU_ENDS]

    voices = np.full(len(text), -1)
    voices[kept] = kept
    before = np.maximum.accumulate(voices)
    return np.where(is_late & ~skipped & (line[before] == line), before, voices)


def _stands_out(text: Hypertext) -> NDArray[np.bool_]:
    """A heading can be a link too."""
    sizes = text.features[:, 0]
    return sizes >= 1.4 * np.median(sizes) if len(sizes) else sizes > 0


def _path_words(address: str) -> str:
    """The end of an address says most: `large`, `thumb`, `logo`, `800`.

    >>> _path_words("https://cdn.example/media/catalog/9f3a77c1/jug_800x600.jpg?v=1699")
    'jpg 600 800 jug catalog media'
    """
    path = re.sub(r"^\w+://[^/]*|[?#].*|[0-9a-f]{8,}", "", unquote(address).lower())[-200:]
    return " ".join(reversed(_PATH_WORD.findall(path)))
