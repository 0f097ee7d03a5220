"""The combinations of a product's options, by its controls alone or together with a list in its data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice, product

from pagesight.products.choices import Choice, Control
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.products.variant_lists import MOST_VARIANTS, Listed
from pagesight.products.variant_offers import with_status
from pagesight.record.keys import Variant
from pagesight.values import plain


class Combinations:
    def __init__(self, controls: Sequence[Control]):
        self._controls = controls
        self._by_part = [
            {plain(said): choice for choice in control.choices for said in (choice.key, choice.label)}
            for control in controls
        ]

    def choices_of(self, entry: Listed) -> list[Choice | None]:
        """For each control, the choice that a listed variant names. Two controls may offer the same colours."""
        parts, found = _parts(entry), list[Choice | None]()
        for named in self._by_part:
            part = next((part for part in parts if part in named), None)
            found.append(named[part] if part else None)
            parts = [other for other in parts if other != part] or parts
        return found

    def fit(self, listed: Sequence[Listed]) -> float:
        """The share of a list's variants that the controls offer in full."""
        return sum(all(self.choices_of(entry)) for entry in listed) / len(listed) if listed else 0

    def of_controls(self, base: Decimal | None) -> list[Listed]:
        """`base` is the price that surcharges add to. A parent's page may have one link left."""
        controls = [_with_surcharges(control, base) for control in self._controls] if base else self._controls
        has_surcharges = any(choice.surcharge for control in controls for choice in control.choices)
        listed = [Listed(self._variant(choices, base if has_surcharges else None)) for choices in _all(controls)]
        return listed if len(listed) > 1 or (self._controls and self._controls[0].is_of_links) else []

    def reconciled(self, listed: list[Listed]) -> list[Listed]:
        """Data may not name its variants, or may let one stand for any size. The controls then tell."""
        named = list(map(self.choices_of, listed))
        if len(combinations := _all(self._controls)) < 2 or all(map(all, named)):
            return [self._worded(entry, choices) for entry, choices in zip(listed, named, strict=True)]
        if not any(map(any, named)) and any(entry.variant.name for entry in listed):
            return listed
        if not any(map(any, named)) and len(listed) == len(combinations) and len(self._controls) == 1:
            named = [list(choices) for choices in combinations]  # both are in the shop's one order
        elif not all(
            entry.is_open or all(choices) or not entry.variant.name
            for entry, choices in zip(listed, named, strict=True)
        ):
            return [self._worded(entry, choices) for entry, choices in zip(listed, named, strict=True)]
        found = ((choices, self._standing_for(choices, listed, named)) for choices in combinations)
        return [replace(entry, variant=self._renamed(entry.variant, choices)) for choices, entry in found if entry]

    def _standing_for(
        self, wanted: Sequence[Choice], listed: list[Listed], named: list[list[Choice | None]]
    ) -> Listed | None:
        """The first that fits, as in a shop. Nameless ones of different prices could be any."""
        fitting = [
            entry
            for entry, choices in zip(listed, named, strict=True)
            if all(choice is None or choice is one for choice, one in zip(choices, wanted, strict=True))
        ]
        if len(fitting) < 2 or fitting[0].is_open:
            return next(iter(fitting), None)
        price, status = ({vars(entry.variant)[key] for entry in fitting} for key in ("price", "stock_status"))
        agreed = Variant(price=price.pop() if len(price) == 1 else None, origin=fitting[0].variant.origin)
        return Listed(with_status(agreed, status.pop() if len(status) == 1 else None))

    def _options(self, choices: Sequence[Choice | None]) -> dict[str, str]:
        pairs = zip(self._controls, choices, strict=True)
        return {control.name: choice.label for control, choice in pairs if control.name and choice}

    def _worded(self, entry: Listed, choices: Sequence[Choice | None]) -> Listed:
        """As the controls word them, if they offer all that the data names: data often has only slugs."""
        whole = [choice for choice in choices if choice] if all(choices) else []
        if whole and (not entry.variant.name or _is_named_by_stale_slugs(entry.variant, whole)):
            return replace(entry, variant=self._renamed(entry.variant, whole))
        options = self._options(choices)
        return (
            replace(entry, variant=replace(entry.variant, options=options))
            if len(options) >= len(entry.variant.options)
            else entry
        )

    def _renamed(self, variant: Variant, choices: Sequence[Choice]) -> Variant:
        return replace(variant, name=" / ".join(choice.label for choice in choices), options=self._options(choices))

    def _variant(self, choices: Sequence[Choice], base: Decimal | None) -> Variant:
        # Beside other controls, a choice's price holds only for what those have chosen.
        price, url = (choices[0].price, choices[0].url) if len(choices) == 1 else (None, None)
        if price is None and base is not None:
            price = base + sum(choice.surcharge or 0 for choice in choices)
        statuses = (OUT_OF_STOCK if choice.is_sold_out else choice.stock_status for choice in choices)
        status = min(filter(None, statuses), key=lambda status: status != OUT_OF_STOCK, default=None)
        return with_status(self._renamed(Variant(price=price, url=url, origin="form"), choices), status)


def _all(controls: Sequence[Control]) -> list[tuple[Choice, ...]]:
    return list(islice(product(*(control.choices for control in controls)), MOST_VARIANTS))


def _with_surcharges(control: Control, base: Decimal) -> Control:
    """Amounts without a sign are surcharges too, if they are all small and another choice on sale has none."""
    has_a_plain_choice = any(choice.price is None and not choice.is_sold_out for choice in control.choices)
    are_surcharges = has_a_plain_choice and all(2 * (choice.price or 0) < base for choice in control.choices)

    def understood(choice: Choice) -> Choice:
        if choice.percentage and choice.surcharge is None:
            return replace(choice, surcharge=(base * choice.percentage / 100).quantize(base, ROUND_HALF_UP))
        return replace(choice, price=None, surcharge=choice.price) if are_surcharges and choice.price else choice

    return replace(control, choices=list(map(understood, control.choices)))


def _is_named_by_stale_slugs(variant: Variant, choices: Sequence[Choice]) -> bool:
    """A shop that renames "Black" to "Red" keeps the slug "black"."""
    said = set(map(plain, (variant.name or "").split(" / ")))
    return said == {plain(choice.key) for choice in choices} != {plain(choice.label) for choice in choices}


def _parts(entry: Listed) -> list[str]:
    """In the order of its options, with the words that may name all of it last."""
    variant = entry.variant
    name, code = variant.name or "", variant.sku or ""
    said = [
        *variant.options.values(),
        *re.split(r" [/-] |, ", name),
        name,
        entry.key,
        *(() if name else code.split("/")),
    ]
    return list(filter(None, map(plain, said)))
