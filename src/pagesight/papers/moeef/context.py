"""Not in the paper: how a token compares with the rest of its page, which one short window cannot show.

All of it follows from the tokens and their 20 features, so HEED files need nothing more.
"""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.training.datasets.hypertext import FEATURES, Hypertext
from pagesight.values.currency_marks import MARK
from pagesight.values.numbers import parse_number
from pagesight.values.spellings import NUMBER

_RANKS = (-12, -7, -4, -3, -2, -1, 0, 1, 2, 3, 5, 8, 14)
BOUNDS = (
    (-1000, -400, -150, -60, -25, -8, -1, 0, 8, 16, 32, 64, 128, 256, 600, 1500),  # tokens from the headline
    (0.4, 0.55, 0.7, 0.85, 0.99),  # font size, against the headline's
    (0, 0.01, 0.05, 0.15, 0.4, 0.7, 0.99),  # a picture's area, against the largest
    _RANKS,  # pictures from the headline
    (0, 1, 2, 4),  # earlier pictures that are as large
    (0, 0.2, 0.5),  # share of the headline's words in a picture's address
    (0, 60, 120, 200, 300, 450, 700),  # the size that a picture's address names
    _RANKS,  # amounts from the headline
    *[(0, 0.3, 0.99, 1, 3)] * 2,  # an amount against the one before it, and the one after, if they are near
    (1, 2, 4),  # copies of a picture's address or an amount
)

_WORD = re.compile(r"[^\W_]{3,}")
_SIZE = re.compile(r"(?<![\da-f])\d{2,4}(?=x\d|x[._]|px)|(?:width|wid|[\W_]w|_s[xyl]|size)[=_:-]?\d{2,4}(?!\d)")
_NEAR = 8  # tokens


def page_context(text: Hypertext, *, reads_decimals: bool = True) -> NDArray[np.float64]:
    """(tokens, len(BOUNDS)). Models of the first encoding learnt from an amount's digits alone."""
    columns, index = np.zeros((len(BOUNDS), len(text))), np.arange(len(text))
    if not len(text):
        return columns.T
    sizes, headline = text.features[:, 0], _headline(text)
    columns[0] = index - index.clip(headline[0], headline[-1])
    columns[1] = sizes / max(1, sizes[headline[0]])

    pictures = np.flatnonzero(text.flag("is_image"))
    addresses = [text.tokens[at].lower() for at in pictures]
    sides = text.features[pictures][:, [FEATURES.index("token_width"), FEATURES.index("token_height")]]
    areas = sides.prod(axis=1, dtype=float)
    words = set(_WORD.findall(" ".join(text.tokens[at] for at in headline).lower()))
    columns[2, pictures] = areas / areas.max(initial=1)
    columns[3, pictures] = _ranks(pictures, headline[0])
    columns[4, pictures] = [(areas[max(0, n - 200) : n] >= 0.9 * area).sum() for n, area in enumerate(areas)]
    columns[5, pictures] = [len(words & set(_WORD.findall(address))) / max(1, len(words)) for address in addresses]
    columns[6, pictures] = [
        int(re.sub(r"\D", "", found[0])) if (found := _SIZE.search(address)) else 0 for address in addresses
    ]

    amounts = np.array(
        [at for at in np.flatnonzero(text.is_word).tolist() if _is_amount(text.tokens, at)], dtype=np.intp
    )
    values = np.array([_value(text.tokens[at], reads_decimals) or 1 for at in amounts])
    is_near = np.diff(amounts) <= _NEAR
    columns[7, amounts] = _ranks(amounts, headline[0])
    columns[8, amounts[1:]] = is_near * values[1:] / values[:-1]
    columns[9, amounts[:-1]] = is_near * values[:-1] / values[1:]
    copies = Counter(text.tokens)
    for places in (pictures, amounts):
        columns[10, places] = [copies[text.tokens[at]] for at in places]
    return columns.T


def _headline(text: Hypertext) -> NDArray[Any]:
    """The words of the line that is set largest. A logo's one word, or a link, counts for less."""
    line = np.cumsum(text.flag("after_line_break"))
    has_letters = np.array([any(map(str.isalpha, token)) for token in text.tokens])
    is_word = text.is_word & text.flag("is_visible") & has_letters
    length = np.bincount(line, is_word)[line]
    weight = text.features[:, 0] * np.where(length > 1, 1, 0.75) * np.where(text.flag("is_anchor"), 0.7, 1) * is_word
    best = int((weight * np.where(np.arange(len(text)) < 0.8 * len(text), 1, 0.7)).argmax())
    return np.flatnonzero((line == line[best]) & (text.is_word | (np.arange(len(text)) == best)))


def _ranks(places: NDArray[Any], origin: int) -> NDArray[Any]:
    """..., -2, -1 before the origin, and 1, 2, ... after it."""
    ranks = np.arange(len(places)) - np.searchsorted(places, origin)
    return ranks + (ranks >= 0)


def _value(token: str, reads_decimals: bool) -> float:
    """
    >>> _value("$38.99", True), _value("1.299,50€", True)
    (38.99, 1299.5)
    """
    number = parse_number(found[0]) if reads_decimals and (found := NUMBER.search(token[:30].lstrip("-−"))) else None
    return float(re.sub(r"\D", "", token)[:12] if number is None else number)


def _is_amount(tokens: list[str], at: int) -> bool:
    return bool(re.search(r"\d", tokens[at]) and MARK.search(" ".join(tokens[max(0, at - 1) : at + 2])[:60]))
