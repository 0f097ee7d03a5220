"""What a product's offer says of its variants, and what theirs say of it."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK, availability_of
from pagesight.record.keys import Field, Variant
from pagesight.record.result import Result

_BY_RULE = 0.9  # the confidence of a state that follows from the variants' own


def with_status(variant: Variant, status: str | None) -> Variant:
    return replace(variant, stock_status=status, availability=availability_of(status))


def inheriting(variants: Sequence[Variant], price: Decimal | None, status: str | None) -> tuple[Variant, ...]:
    """For options whose choice changes nothing. If the chosen one is marked as sold out, the notice is about that."""
    if any(variant.selected and variant.availability == OUT_OF_STOCK for variant in variants):
        status = IN_STOCK
    priced = (replace(variant, price=price) if variant.price is None else variant for variant in variants)
    return tuple(variant if variant.stock_status else with_status(variant, status) for variant in priced)


def with_stock_of_variants(result: Result, variants: Sequence[Variant]) -> Result:
    """A product can be bought if any variant can. A list that contradicts the page on the shown one may be stale."""
    buyable = [variant for variant in variants if variant.availability == IN_STOCK]
    shown = result.fields.get("availability") or result.fields.get("stock_status")
    state = shown and availability_of(str(shown.value))
    if not variants or (shown and shown.corrected):
        return result
    if buyable and state != IN_STOCK and _explains_the_page(variants, state):
        statuses = [variant.stock_status for variant in buyable]
        return _with_stock(result, IN_STOCK if IN_STOCK in statuses else str(statuses[0]), buyable[0])
    are_all_out = all(variant.availability == OUT_OF_STOCK and variant.origin == "page" for variant in variants)
    return _with_stock(result, OUT_OF_STOCK, variants[0]) if are_all_out and state != OUT_OF_STOCK else result


def _explains_the_page(variants: Sequence[Variant], state: object) -> bool:
    if not state or variants[0].origin == "page":
        return True
    selected = next((variant for variant in variants if variant.selected), None)
    return (
        selected.availability == OUT_OF_STOCK if selected else any(one.availability == OUT_OF_STOCK for one in variants)
    )


def _with_stock(result: Result, status: str, witness: Variant) -> Result:
    values = {"availability": availability_of(status), "stock_status": status}
    fields = {
        name: Field(value=value, confidence=_BY_RULE, origin=witness.origin or "form") for name, value in values.items()
    }
    warnings = tuple(warning for warning in result.warnings if warning.field != "availability")
    return replace(
        result, fields={name: fields.get(name, field) for name, field in result.fields.items()}, warnings=warnings
    )
