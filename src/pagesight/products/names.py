"""A product's name taken apart into its sizes, its pack and its words, so that two shops' names can be compared."""

import re
import unicodedata
from typing import NamedTuple

_UNITS = {  # spellings: what it measures, and how much of that it is
    "kg|kilos?|kilograms?": ("weight", 1000),
    "mg": ("weight", 0.001),
    "g|gr|gm|grams?|gramm": ("weight", 1),
    "lbs?|pounds?": ("weight", 453.6),
    r"fl\.? ?oz|fluid ounces?": ("volume", 29.57),
    "oz|ounces?": ("weight", 28.35),
    "ml|millilit(?:re|er)s?": ("volume", 1),
    "cl": ("volume", 10),
    "l|ltr|lit(?:re|er)s?": ("volume", 1000),
    "mm": ("length", 0.1),
    "cm": ("length", 1),
    'inch(?:es)?|in(?! \\d)|"|”': ("length", 2.54),
    "m|met(?:re|er)s?": ("length", 100),
    "ft|feet|foot": ("length", 30.48),
    "tb": ("storage", 1000),
    "gb": ("storage", 1),
    "w|watts?": ("power", 1),
    "mah": ("charge", 1),
    "v|volts?": ("voltage", 1),
    "years? old|years?|yo|yrs?": ("age", 1),
}
_SIZE = re.compile(
    rf"(?<![a-wyz\d])(\d+(?:[.,]\d+)?|\.\d+)[ -]?(?:{'|'.join(f'({unit})' for unit in _UNITS)})(?![^\W_x])"
)
_PACK = re.compile(
    r"\b(?:(?:pack|set|box|case|lot) (?:of|de) (\d+)|(\d+)[ -]?(?:er[ -])?(?:pack|pk|pcs?|pieces?|count|ct|stück)\b"
    r"|(\d+) ?[x×](?= |$)|[x×] ?(\d+)\b)"
)
_PACK_WORDS = {"twin pack": "2 pack", "double pack": "2 pack", "triple pack": "3 pack", "single pack": ""}
_FILLER = frozenset(
    "the a an and with for of in by from new genuine original official authentic sale offer buy online free shipping"
    " delivery fast dispatch bestseller hot deal discount clearance aged size colour color scent scented flavour flavor"
    " flavoured flavored und mit de la le et avec con y".split()
)
_SPELLINGS = {"gray": "grey", "whiskey": "whisky", "mens": "men", "womens": "women", "xlarge": "xl"}
_SPELLINGS |= {"ii": "2", "iii": "3", "iv": "4"}
_TOLERANCE = 0.035  # shops round 8 oz to 220, 225 or 227 g


class Name(NamedTuple):
    words: tuple[str, ...]
    sizes: tuple[tuple[str, float], ...]  # what each measures, and how much
    pack: int


def parse_name(name: str) -> Name:
    """
    >>> parse_name("Fig & Cedar Candles, 2 x 8 oz")
    Name(words=('fig', 'cedar', 'candle'), sizes=(('weight', 226.8),), pack=2)
    """
    bare = unicodedata.normalize("NFKD", re.sub("[®™©'’]", "", name.casefold()))
    text = "".join(letter for letter in bare if not "\u0300" <= letter <= "\u036f").replace("stuck", "stück")
    for phrase, meaning in _PACK_WORDS.items():
        text = text.replace(phrase, meaning)
    sizes = sorted(map(_size, _SIZE.finditer(text)))
    text = _SIZE.sub(" ", text)
    counts = [int(next(filter(None, found))) for found in _PACK.findall(text)]
    words = re.findall(r"\d+(?:[.,]\d+)+|[^\W_]+|(?<=\w)\+", _PACK.sub(" ", text))
    return Name(tuple(_stem(word) for word in words if word not in _FILLER), tuple(sizes), max(counts, default=1))


def sizes_agree(first: Name, second: Name) -> bool:
    """Each size of either must be among the other's, or measure something that the other does not name beside them."""
    if not (first.sizes and second.sizes):
        return first.sizes == second.sizes
    shared = {kind for kind, _ in first.sizes} & {kind for kind, _ in second.sizes}
    return bool(shared) and all(
        any(kind == other_kind and abs(amount - other) <= _TOLERANCE * amount for other_kind, other in others)
        for sizes, others in ((first.sizes, second.sizes), (second.sizes, first.sizes))
        for kind, amount in sizes
        if kind in shared
    )


def _size(found: re.Match[str]) -> tuple[str, float]:
    kind, factor = list(_UNITS.values())[(found.lastindex or 2) - 2]
    number = re.sub(r"(?<=[1-9]),(?=\d{3}$)", "", found[1]).replace(",", ".")
    return kind, round(float(number) * factor, 3)


def _stem(word: str) -> str:
    word = _SPELLINGS.get(word, word).replace("+", "plus")
    return re.sub(r"(?<=\w\w[^s\d])s$", "", word) if word.isalpha() else word
