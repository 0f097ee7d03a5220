"""When a value is right, and counts that add up over pages."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from pagesight.datasets.labels import LabelledPage, Truth
from pagesight.products import roles
from pagesight.products.availability import OUT_OF_STOCK
from pagesight.record.result import Field
from pagesight.values import FieldType, plain

CORE = ("name", "price", "image", "add_to_cart", "cart")

_WRAPPER = re.compile(r"/(a|button|label|summary|picture)(\[\d+\])?$")


@dataclass(frozen=True)
class Counts:
    pages: int = 0
    right: int = 0  # the right value, or rightly none
    hits: int = 0  # the right value
    found: int = 0
    present: int = 0

    @staticmethod
    def of(*, found: bool, hit: bool, present: bool) -> "Counts":
        return Counts(1, int(hit or not (found or present)), int(hit), int(found), int(present))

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
    """For each labelled field that the model gives. An unknown field is not counted."""
    derived = dict.fromkeys(roles.DERIVED, FieldType.TEXT) if roles.is_product_model(kinds) else {}
    counts = {}
    for name, kind in {**kinds, **derived}.items():
        if name in page.fields:
            truth, field = page.fields[name], found.get(name)
            hit = bool(field and truth and is_right(kind, field, truth))
            counts[name] = Counts.of(found=bool(field), hit=hit, present=bool(truth))
    if derived and (truth := page.fields.get("availability")):  # most pages are in stock, which hides how this fares
        is_due, is_said = (
            OUT_OF_STOCK in truth.values,
            bool((own := found.get("availability")) and own.value == OUT_OF_STOCK),
        )
        counts[OUT_OF_STOCK] = Counts.of(found=is_said, hit=is_said and is_due, present=is_due)
    return counts


def total(pages: Iterable[Mapping[str, Counts]]) -> dict[str, Counts]:
    counts: dict[str, Counts] = {}
    for page in pages:
        for name, own in page.items():
            counts[name] = counts.get(name, Counts()) + own
    return counts


def mean_accuracy(counts: Mapping[str, Counts]) -> float:
    """Over a product's five core fields, or over all fields of a model that has none of them."""
    names = [name for name in CORE if name in counts] or list(counts)
    return sum(counts[name].measures()["accuracy"] for name in names) / max(1, len(names))


def report(counts: Mapping[str, Counts]) -> dict:
    return {**{name: own.measures() for name, own in counts.items()}, "mean": mean_accuracy(counts)}


def is_right(kind: FieldType, field: Field, truth: Truth) -> bool:
    if kind == FieldType.ELEMENT:
        return _is_same_element(field, truth)
    if not truth.values:  # in a HEED file, no one element holds a span of several tokens
        return _is_same_element(field, truth) or bool(field.text and plain(field.text) in map(plain, truth.texts))
    if kind in (FieldType.IMAGE, FieldType.LINK):
        return field.value in truth.values or _is_same_element(field, truth)
    return has_value(kind, field.value, truth)


def has_value(kind: FieldType, value: str | Decimal, truth: Truth) -> bool:
    if kind not in (FieldType.MONEY, FieldType.NUMBER):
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
