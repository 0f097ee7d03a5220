"""A product's variants, and which one the page has selected."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, product
from urllib.parse import parse_qsl

from pagesight.page import CHECKED, RenderTree
from pagesight.products.choices import Choice, Control, controls_of, step_to
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.products.variant_lists import MOST_VARIANTS, Listed, declared_variants, detail, embedded_variants
from pagesight.products.variant_offers import with_status
from pagesight.record.keys import Variant
from pagesight.values import Reading, plain
from pagesight.values.amounts import amount_in
from pagesight.values.ranges import range_from


@dataclass(frozen=True)
class Variants:
    listed: tuple[Variant, ...] = ()
    of_price: str | None = None  # the name of the one that the displayed price is for
    controls: Sequence[Control] = ()
    is_selected_by_address: bool = False

    @property
    def selected(self) -> Variant | None:
        return next((variant for variant in self.listed if variant.selected), None)

    @property
    def are_marked(self) -> bool:
        return any(variant.origin == "markup" for variant in self.listed)

    @property
    def is_open(self) -> bool:
        """Whether choosing might tell more."""
        is_told = all(one.origin != "form" and one.price is not None and one.availability for one in self.listed)
        return bool(self.controls) and not is_told


def read_variants(tree: RenderTree, readings: Mapping[str, Reading]) -> Variants:
    """From markup or embedded data, or failing both, from the controls that choose one."""
    name, button = readings.get("name"), readings.get("add_to_cart")
    shown = Decimal(readings["price"].value) if "price" in readings else None
    controls = controls_of(tree, name, button.node if button else None) if name else []
    chosen = [choice for control in controls for choice in control.choices if choice.is_chosen]
    amount = amount_in(tree, readings["price"].span) if "price" in readings else None
    single = None if amount and range_from(tree, amount) else shown

    found = max(declared_variants(tree), embedded_variants(tree, str(name.value) if name else "", shown), key=detail)
    listed = found[:MOST_VARIANTS] if len(found) > 1 else _combinations(controls, single)
    selected, wordings = _selected(tree, listed, [choice.label for choice in chosen], single), _wordings(controls)
    variants = tuple(replace(_with_options(entry.variant, wordings), selected=entry is selected) for entry in listed)

    costs = [choice.price for choice in chosen] + [selected and selected.variant.price]
    label = (selected and selected.variant.name) or " / ".join(choice.label for choice in chosen) or None
    is_priced_otherwise = any(cost not in (None, shown) for cost in costs) or (
        bool(listed) and all(entry.variant.price not in (None, shown) for entry in listed)
    )
    is_in_address = bool(selected and _is_in_address(tree, selected))
    return Variants(variants, None if is_priced_otherwise else label, controls, is_in_address)


def with_steps(tree: RenderTree, variants: Variants) -> tuple[Variant, ...]:
    """A variant has steps only if it names a choice in each control."""
    by_part = [
        {plain(said): choice for choice in control.choices for said in (choice.key, choice.label)}
        for control in variants.controls
    ]
    found = []
    for variant in variants.listed:
        parts = sorted(_parts(variant) - {""}, key=len, reverse=True)
        choices = [next((named[part] for part in parts if part in named), None) for named in by_part]
        steps = [step_to(tree, choice.node) if choice else None for choice in choices]
        found.append(replace(variant, steps=tuple(filter(None, steps)) if all(steps) else ()))
    return tuple(found)


def _combinations(controls: list[Control], base: Decimal | None) -> list[Listed]:
    """A parent's page may have one link left."""
    has_surcharges = any(choice.surcharge for control in controls for choice in control.choices)
    combinations = islice(product(*(control.choices for control in controls)), MOST_VARIANTS)
    listed = [Listed(_combined(controls, choices, base if has_surcharges else None)) for choices in combinations]
    return listed if len(listed) > 1 or (controls and controls[0].is_of_links) else []


def _combined(controls: list[Control], choices: tuple[Choice, ...], base: Decimal | None) -> Variant:
    # Beside other controls, a choice's price holds only for what those have chosen.
    price = choices[0].price if len(choices) == 1 else None
    if price is None and base is not None:
        price = base + sum(choice.surcharge or 0 for choice in choices)
    statuses = (OUT_OF_STOCK if choice.is_sold_out else choice.stock_status for choice in choices)
    variant = Variant(
        name=" / ".join(choice.label for choice in choices),
        price=price,
        options={control.name: choice.label for control, choice in zip(controls, choices, strict=True) if control.name},
        url=choices[0].url if len(choices) == 1 else None,
        origin="form",
    )
    return with_status(variant, min(filter(None, statuses), key=lambda status: status != OUT_OF_STOCK, default=None))


def _is_in_address(tree: RenderTree, entry: Listed) -> bool:
    named = {plain(value) for _, value in parse_qsl((tree.url or "").partition("?")[2]) if value}
    options = set(map(plain, entry.variant.options.values()))
    return bool(named & {plain(entry.key), plain(entry.variant.sku or "")} or (options and options <= named))


def _with_options(variant: Variant, wordings: Mapping[str, Mapping[str, str]]) -> Variant:
    """As the controls word them, if they offer all that the data names: data often has only slugs, or no names."""
    if variant.origin == "form":
        return variant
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
