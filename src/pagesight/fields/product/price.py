"""The price. It is pointed at as any money is, and then checked against the chosen option and the markup."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.page import SEAM, Flow, RenderTree
from pagesight.products.declared import declared
from pagesight.products.option_labels import ends_in_a_sign
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import MARKUP_DISAGREES, Field, PageWarning
from pagesight.values.controls import is_chosen, radio_labels

_ROUNDING = Decimal("0.01")


def with_chosen_first(tree: RenderTree, prices: Sequence[Candidate]) -> Sequence[Candidate]:
    """If the best price is an unchosen option's, the chosen one's takes its place and its score.

    The model weighs this too, but too few real pages have it for that to be enough.
    """
    prices = [price for price in prices if not _is_a_surcharge(tree, price)]
    best = _radio_around(tree, prices[0].node) if prices else None
    if best is None or is_chosen(tree, best):
        return prices
    for price in prices:
        radio = _radio_around(tree, price.node)
        if radio is not None and is_chosen(tree, radio) and _group(tree, radio) == _group(tree, best):
            return [price.scored(prices[0].score), *prices]
    return prices


def _is_a_surcharge(tree: RenderTree, price: Candidate) -> bool:
    if not price.span or _radio_around(tree, price.node) is None:
        return False
    return ends_in_a_sign(Flow.of(tree).text[max(0, price.span[0] - 4) : price.span[0]].replace(SEAM, ""))


def _radio_around(tree: RenderTree, node: int | None) -> int | None:
    labels = radio_labels(tree)
    for element in () if node is None else (node, *tree.ancestors(node)):
        if element in labels or tree.attributes[element].get("role") == "radio":
            return labels.get(element, element)
    return None


def _group(tree: RenderTree, radio: int) -> str | int:
    return tree.attributes[radio].get("name") or tree.parents[radio]


def price_dispute(tree: RenderTree, shown: Decimal) -> PageWarning | None:
    """Any offer's price agrees, and so does one within a declared range. Zero is no price."""
    stated, highest = list(filter(None, declared(tree).prices)), declared(tree).amounts("high_price")
    if (
        not stated
        or any(abs(price - shown) < _ROUNDING for price in stated)
        or (highest and min(stated) < shown <= max(highest))
    ):
        return None
    return PageWarning(MARKUP_DISAGREES, "price", f"The page shows {shown:f}, and its markup says {stated[0]:f}.")


def _with_its_variant(found: Field | None, others: OtherFields) -> Field | None:
    return found and replace(found, variant=others.subject.variants.of_price)


FIELD = ProductField(finish=_with_its_variant)
