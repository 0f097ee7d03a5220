"""A product's variants, and which one the page has selected."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from urllib.parse import parse_qsl

from pagesight.page import CHECKED, RenderTree
from pagesight.products.choices import Choice, Control, controls_of, step_to
from pagesight.products.combinations import Combinations
from pagesight.products.variant_lists import MOST_VARIANTS, Listed, declared_variants, detail, embedded_variants
from pagesight.record.keys import Variant
from pagesight.values import Reading, plain
from pagesight.values.amounts import amount_in
from pagesight.values.ranges import range_from

_BETTER_FIT = 0.3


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
    controls, master = controls_of(tree, name, button.node if button else None) if name else ([], None)
    chosen = [choice for control in controls for choice in control.choices if _is_taken(choice, control)]
    amount = amount_in(tree, readings["price"].span) if "price" in readings else None
    single = None if amount and range_from(tree, amount) else shown

    combinations = Combinations(controls)
    listed = _listed(tree, combinations, str(name.value) if name else "", shown) or _of_one_list(master, controls)
    listed = combinations.reconciled(listed) if listed else combinations.of_controls(single)
    selected = _selected(tree, listed, combinations, chosen, single)
    variants = tuple(replace(entry.variant, selected=entry is selected) for entry in listed)

    costs = [choice.price for choice in chosen] + [selected and selected.variant.price]
    label = (selected and selected.variant.name) or " / ".join(choice.label for choice in chosen) or None
    is_priced_otherwise = any(cost not in (None, shown) for cost in costs) or (
        bool(listed) and all(entry.variant.price not in (None, shown) for entry in listed)
    )
    is_in_address = bool(selected and _is_in_address(tree, selected))
    return Variants(variants, None if is_priced_otherwise else label, controls, is_in_address)


def with_steps(tree: RenderTree, variants: Variants) -> tuple[Variant, ...]:
    """A variant has steps only if it names a choice in each control."""
    combinations, found = Combinations(variants.controls), []
    for variant in variants.listed:
        steps = [step_to(tree, one.node) if one else None for one in combinations.choices_of(Listed(variant))]
        found.append(replace(variant, steps=tuple(filter(None, steps)) if all(steps) else ()))
    return tuple(found)


def _is_taken(choice: Choice, control: Control) -> bool:
    return choice.is_chosen or (len(control.choices) == 1 and not control.is_of_links)


def _listed(tree: RenderTree, combinations: Combinations, name: str, shown: Decimal | None) -> list[Listed]:
    """Of the lists in the page's data, the one that its controls offer, or else the fullest."""
    marked, embedded = declared_variants(tree), embedded_variants(tree, name, shown)
    lists = [listed for listed in (marked, *embedded) if len(listed) > 1]
    best = max([marked, *embedded[:1]], key=detail)
    offered = max(lists, key=combinations.fit, default=[])
    listed = offered if combinations.fit(offered) > combinations.fit(best) + _BETTER_FIT else best
    return listed[:MOST_VARIANTS] if len(listed) > 1 else []


def _of_one_list(master: Control | None, controls: list[Control]) -> list[Listed]:
    """A hidden drop-down of whole combinations has only those that the shop sells."""
    return Combinations([master]).of_controls(None) if master and len(controls) > 1 else []


def _is_in_address(tree: RenderTree, entry: Listed) -> bool:
    named = {plain(value) for _, value in parse_qsl((tree.url or "").partition("?")[2]) if value}
    options = set(map(plain, entry.variant.options.values()))
    return bool(named & {plain(entry.key), plain(entry.variant.sku or "")} or (options and options <= named))


def _selected(
    tree: RenderTree, listed: list[Listed], combinations: Combinations, chosen: list[Choice], shown: Decimal | None
) -> Listed | None:
    """Each sign narrows the variants down, where any is left by it."""
    if not listed:
        return None
    inputs = (tree.attributes[node] for tag in ("input", "option") for node in tree.find(tag))
    keys = {given.get("value") for given in inputs if CHECKED in given or given.get("type") == "hidden"}
    in_address = {value for _, value in parse_qsl((tree.url or "").partition("?")[2])}
    signs: list[Callable[[Listed], object]] = [
        lambda entry: shown and entry.variant.price == shown,
        lambda entry: entry.key and entry.key in keys,
        lambda entry: chosen and set(chosen) <= set(combinations.choices_of(entry)),
        lambda entry: in_address & {entry.key, entry.variant.sku} - {""},
    ]
    for fits in signs:
        listed = list(filter(fits, listed)) or listed
    return listed[0] if len(listed) == 1 else None
