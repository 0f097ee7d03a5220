"""All of the product's pictures: the main one, the gallery's, and those that the page declares."""

from dataclasses import replace
from typing import Any

from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.products.declared_details import declared_pictures
from pagesight.ranking.calibration import EVEN
from pagesight.record.keys import Field
from pagesight.values.pictures import distinct_pictures


def _with_the_others(found: Field | None, others: OtherFields) -> Field | None:
    main = others.field("image")
    first = [str(main.value)] if main else []
    shown: Any = found.value if found else []
    pictures = distinct_pictures([*first, *shown, *declared_pictures(others.subject.tree, next(iter(first), None))])
    if found or not pictures:
        return found and replace(found, value=pictures)
    if main:
        return replace(main, value=pictures, text=None, confidence=round(EVEN * main.confidence, 3))
    return Field(value=pictures, confidence=EVEN, origin="markup")


FIELD = ProductField(finish=_with_the_others)
