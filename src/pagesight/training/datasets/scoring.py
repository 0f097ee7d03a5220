"""When a value is right, and counts that add up over pages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.record.keys import Field
from pagesight.record.product import ROLES
from pagesight.record.schema import DECIMAL_TYPES, Schema
from pagesight.training.datasets.labels import LabelledPage, Truth
from pagesight.values import FieldType, plain
from pagesight.values.members import closeness, identity

CORE = ("name", "price", "image", "add_to_cart", "cart")
RIGHT_ENOUGH = 0.8  # the F1 from which a list or a long text counts as right, for its confidence

_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+")  # without spaces, a character
_RATING_TOLERANCE = Decimal("0.051")
_WRAPPER = re.compile(r"/(a|button|label|summary|picture)(\[\d+\])?$")


@dataclass(frozen=True)
class Counts:
    pages: int = 0
    right: float = 0  # the right value, or rightly none
    hits: float = 0  # the right value
    found: int = 0
    present: int = 0

    @staticmethod
    def of(*, found: bool, hit: float, present: bool) -> "Counts":
        return Counts(1, +(hit or not (found or present)), +hit, int(found), int(present))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def measures(self) -> dict[str, float]:
        return {
            "pages": self.pages,
            "accuracy": self.right / max(1, self.pages),
            "precision": self.hits / max(1, self.found),
            "recall": self.hits / max(1, self.present),
            "f1": 2 * self.hits / max(1, self.found + self.present),
        }


def score_page(
    page: LabelledPage, found: Mapping[str, Field | None], kinds: Mapping[str, FieldType]
) -> dict[str, Counts]:
    """For each of these fields that is labelled. An unknown field is not counted."""
    counts = {}
    for name, kind in kinds.items():
        if name in page.fields:
            truth, field = page.fields[name], found.get(name)
            hit = agreement(kind, field, truth) if field and truth else 0
            counts[name] = Counts.of(found=bool(field), hit=hit, present=bool(truth))
    return counts


def score_record(page: LabelledPage, found: Mapping[str, Field | None], schema: Schema) -> dict[str, Counts]:
    counts = score_page(page, found, {name: spec.type for name, spec in schema.items()})
    if schema.has_role("availability") and (truth := page.fields.get("availability")):
        # Most pages are in stock, which hides how the others fare.
        is_due = OUT_OF_STOCK in truth.values
        is_said = bool((field := found.get("availability")) and field.value == OUT_OF_STOCK)
        counts[OUT_OF_STOCK] = Counts.of(found=is_said, hit=is_said and is_due, present=is_due)
    return counts


def agreement(kind: FieldType, field: Field, truth: Truth) -> float:
    """1 if it is right and 0 if not. A list or a long text may be right in part."""
    if truth.members:
        return member_f1(kind, field.value, truth)
    if field.best:  # a page may round its rating
        return int(any(abs(Decimal(str(field.value)) - Decimal(value)) < _RATING_TOLERANCE for value in truth.values))
    return int(is_right(kind, field, truth))


def member_f1(kind: FieldType, value: Any, truth: Truth) -> float:
    """Of a long text's words, or of a list's members."""
    if kind == FieldType.LONG_TEXT:
        found, wanted = (
            Counter(_WORD.findall(str(text).casefold())) for text in (value, " ".join(map(str, truth.members)))
        )
    elif kind == FieldType.TEXT:
        close = closeness(kind, value if isinstance(value, list) else [value], truth.members) > 0
        return float(2 * min(close.any(axis=0).sum(), close.any(axis=1).sum()) / sum(close.shape))
    else:
        found = Counter(identity(kind, member) for member in (value if isinstance(value, list) else [value]))
        wanted = Counter(identity(kind, member) for member in truth.members)
    return 2 * (found & wanted).total() / max(1, found.total() + wanted.total())


def total(pages: Iterable[Mapping[str, Counts]]) -> dict[str, Counts]:
    counts: dict[str, Counts] = {}
    for page in pages:
        for name, tally in page.items():
            counts[name] = counts.get(name, Counts()) + tally
    return counts


def mean_accuracy(counts: Mapping[str, Counts]) -> float:
    """Over the five core fields where all fields are a product's, and otherwise over all."""
    is_product = counts.keys() <= {*ROLES, OUT_OF_STOCK} and not counts.keys().isdisjoint(("name", "price"))
    names = [name for name in CORE if name in counts] if is_product else list(counts)
    return sum(counts[name].measures()["accuracy"] for name in names) / max(1, len(names))


def report(counts: Mapping[str, Counts]) -> dict:
    return {**{name: tally.measures() for name, tally in counts.items()}, "mean": mean_accuracy(counts)}


def is_right(kind: FieldType, field: Field, truth: Truth) -> bool:
    if kind == FieldType.ELEMENT:
        return _is_same_element(field, truth)
    if not truth.values:  # in a HEED file, no one element holds a span of several tokens
        return _is_same_element(field, truth) or bool(field.text and plain(field.text) in map(plain, truth.texts))
    if kind in (FieldType.IMAGE, FieldType.LINK):
        return field.value in truth.values or _is_same_element(field, truth)
    return has_value(kind, field.value, truth)


def has_value(kind: FieldType, value: object, truth: Truth) -> bool:
    if kind not in DECIMAL_TYPES:
        return plain(value) in map(plain, truth.values)
    try:
        return value in [Decimal(right) for right in truth.values]
    except InvalidOperation:
        return False


def _is_same_element(field: Field, truth: Truth) -> bool:
    """The labelled element, anything inside it, or a link, button or picture directly around it."""
    found = (field.xpath or "").replace("[1]", "")
    return any(
        f"{found}/".startswith(f"{path}/") or (found == path.rpartition("/")[0] and bool(_WRAPPER.search(found)))
        for path in (path.replace("[1]", "") for path in truth.xpaths)
    )
