"""The product's barcode."""

from dataclasses import replace

from pagesight.fields.mentions import Mention
from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.fields.product.sku import code_candidates, code_mentions, of_the_selected_variant
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import Field
from pagesight.values import plain
from pagesight.values.barcodes import is_gtin

# No labels cover these. One number in ten passes for a barcode by chance, and item numbers have 8 or 12 digits.
_SKU_IS_THE_BARCODE = {8: 0.3, 12: 0.6, 13: 0.9, 14: 0.9}


def _candidates(subject: Subject) -> list[Candidate]:
    return [
        replace(code, value=plain(code.value)) for code in code_candidates(subject) if code.features["is a barcode"]
    ]


def _barcodes(subject: Subject) -> list[tuple[str, Mention]]:
    return [(plain(code), mention) for code, mention in code_mentions(subject) if is_gtin(plain(code))]


def _or_the_sku(found: Field | None, others: OtherFields) -> Field | None:
    if found:
        return of_the_selected_variant("gtin", found, others)
    sku = others.field("sku")
    if not sku or not is_gtin(digits := plain(sku.value)) or sku.origin == "address":
        return None
    return replace(sku, value=digits, confidence=round(sku.confidence * _SKU_IS_THE_BARCODE[len(digits)], 3))


FIELD = ProductField(_candidates, _barcodes, finish=_or_the_sku)
