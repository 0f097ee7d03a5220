"""A product's variants, and which one the page has selected."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, product
from urllib.parse import parse_qsl

from pagesight.page import CHECKED, RenderTree
from pagesight.products.choices import Choice, Control, controls_between
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.products.variant_lists import MOST_VARIANTS, Listed, declared_variants, detail, embedded_variants
from pagesight.record.keys import Variant
from pagesight.values import Reading, plain
from pagesight.values.amounts import amount_in
from pagesight.values.ranges import range_from


@dataclass(frozen=True)
class Variants:
    listed: tuple[Variant, ...] = ()
    of_price: str | None = None  # the name of the one that the displayed price is for
    are_marked: bool = False  # whether they come from markup

    @property
    def selected(self) -> Variant | None:
        return next((variant for variant in self.listed if variant.selected), None)


def read_variants(tree: RenderTree, readings: Mapping[str, Reading]) -> Variants:
    """From markup or embedded data, or failing both, from the controls that choose one."""
    name, button = readings.get("name"), readings.get("add_to_cart")
    shown = Decimal(readings["price"].value) if "price" in readings else None
    controls = controls_between(tree, name.node, button.node) if name and button else []
    chosen = [choice for control in controls for choice in control.choices if choice.is_chosen]

    marked = declared_variants(tree)
    found = max(marked, embedded_variants(tree, str(name.value) if name else "", shown), key=detail)
    listed = found[:MOST_VARIANTS] if len(found) > 1 else _combinations(controls)
    is_a_range = (
        "price" in readings and (amount := amount_in(tree, readings["price"].span)) and range_from(tree, amount)
    )
    selected = _selected(tree, listed, [choice.label for choice in chosen], None if is_a_range else shown)
    wordings = _wordings(controls)
    variants = tuple(replace(_with_options(entry.variant, wordings), selected=entry is selected) for entry in listed)

    costs = [choice.price for choice in chosen] + [selected and selected.variant.price]
    label = (selected and selected.variant.name) or " / ".join(choice.label for choice in chosen) or None
    is_priced_otherwise = any(cost not in (None, shown) for cost in costs) or (
        bool(listed) and all(entry.variant.price not in (None, shown) for entry in listed)
    )
    return Variants(variants, None if is_priced_otherwise else label, are_marked=found is marked and len(found) > 1)


def _combinations(controls: list[Control]) -> list[Listed]:
    combinations = islice(product(*(control.choices for control in controls)), MOST_VARIANTS)
    listed = [Listed(_combined(choices)) for choices in combinations]
    return listed if len(listed) > 1 else []


def _combined(choices: tuple[Choice, ...]) -> Variant:
    # Beside other controls, a choice's price holds only for what those have chosen.
    price = choices[0].price if len(choices) == 1 else None
    state = OUT_OF_STOCK if any(choice.is_sold_out for choice in choices) else None
    return Variant(name=" / ".join(choice.label for choice in choices), price=price, availability=state)


def _with_options(variant: Variant, wordings: Mapping[str, Mapping[str, str]]) -> Variant:
    """As the controls word them, if they offer all that the data names: data often has only slugs, or no names."""
    parts = sorted(_parts(variant) - {""}, key=len)
    options = {name: labels[part] for name, labels in wordings.items() for part in parts if part in labels}
    return replace(variant, options=options if len(options) >= len(variant.options) else variant.options)


def _wordings(controls: list[Control]) -> dict[str, dict[str, str]]:
    """By each control's name: the label that a plain label or key stands for."""
    return {
        control.name: {plain(said): choice.label for choice in control.choices for said in (choice.key, choice.label)}
        for control in controls
        if control.name
    }


def _parts(variant: Variant) -> set[str]:
    return set(map(plain, [*re.split(r" [/-] |, ", variant.name or ""), variant.name or "", *variant.options.values()]))


def _selected(tree: RenderTree, listed: list[Listed], chosen: list[str], shown: Decimal | None) -> Listed | None:
    """Each sign narrows the variants down, where any is left by it."""
    if not listed:
        return None
    inputs = (tree.attributes[node] for tag in ("input", "option") for node in tree.find(tag))
    keys = {given.get("value") for given in inputs if CHECKED in given or given.get("type") == "hidden"}
    in_address = {value for _, value in parse_qsl((tree.url or "").partition("?")[2])}
    labels = set(map(plain, chosen))
    signs: list[Callable[[Listed], object]] = [
        lambda entry: shown and entry.variant.price == shown,
        lambda entry: entry.key and entry.key in keys,
        lambda entry: chosen and labels <= _parts(entry.variant),
        lambda entry: in_address & {entry.key, entry.variant.sku} - {""},
    ]
    for fits in signs:
        listed = list(filter(fits, listed)) or listed
    return listed[0] if len(listed) == 1 else None
