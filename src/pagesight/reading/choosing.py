"""Choosing each combination of a product's options in the browser, and reading the offer that it shows."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from pagesight.page import RenderTree
from pagesight.page.rendering import Hand
from pagesight.products.picker import Option, Picker
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.products.variant_offers import with_status
from pagesight.record.keys import Variant
from pagesight.values import plain

MOST_CHOICES = 100  # combinations, or pages, of one product


class Chooser:
    """Goes through the controls depth first, and reads them anew after each choice, since one narrows the others."""

    def __init__(self, read: Callable[[RenderTree], Awaitable[Picker | None]]):
        self._read = read
        self.variants: list[Variant] = []
        self.is_whole = self.has_asked = self.has_failed = False

    async def run(self, hand: Hand) -> None:
        self.variants, self.is_whole, self._hand = [], False, hand
        self._buttons: dict[str | None, bool] = {}  # by variant: whether it worked
        if (first := await self._read(await hand.snapshot())) and first.controls:
            self._first = first
            self.is_whole = await self._choose_from(first, [])
        self.has_asked, self.has_failed = hand.has_asked, hand.has_failed
        if any(self._buttons.values()):  # so one that is switched off does not just wait for a further field
            self.variants = [one if self._buttons.get(one.name) else _sold_out(one) for one in self.variants]

    async def _choose_from(self, state: Picker, path: list[Option]) -> bool:
        """Gives whether all its choices were seen."""
        is_whole = True
        for option in state.controls[len(path)].options:
            if len(self.variants) >= MOST_CHOICES or not self._hand.has_time:
                return False
            if not option.is_enabled:
                self._note_disabled(state, [*path, option])
            elif not (option.step and (now := await self._after(option, len(path), state))):
                is_whole = False
            elif len(now.controls) > len(path) + 1:
                is_whole &= await self._choose_from(now, [*path, option])
            elif now.is_made and now.has_chosen([*path, option]):
                self.variants.append(now.variant(state, [*path, option], self._first))
                self._buttons[self.variants[-1].name] = now.has_a_working_button
        return is_whole

    async def _after(self, option: Option, depth: int, state: Picker) -> Picker | None:
        """Later choices are taken back first, as they may narrow this one's."""
        resets = [control.reset for control in state.controls[depth + 1 :] if control.reset and self.variants]
        for step in resets:
            await self._hand.take(step)
        assert option.step
        return await self._read(await self._hand.snapshot()) if await self._hand.take(option.step) else None

    def _note_disabled(self, state: Picker, path: list[Option]) -> None:
        """Beside other controls, one that does not say "sold out" is a combination that was never made."""
        if len(path) == len(state.controls) and (len(path) == 1 or path[-1].stock_status == OUT_OF_STOCK):
            self.variants.append(with_status(state.named(path), OUT_OF_STOCK))


def _sold_out(variant: Variant) -> Variant:
    return variant if variant.availability == OUT_OF_STOCK else with_status(variant, OUT_OF_STOCK)


def merged(chosen: Sequence[Variant], listed: Sequence[Variant]) -> tuple[Variant, ...]:
    """What choosing has shown, with what else the page knew of each.

    A code that never changed is the product's. A price that never did leaves the surcharges in the labels to count.
    """
    by_name = {_parts(variant): variant for variant in listed}
    constant = {key for key in ("sku", "gtin", "price") if len({vars(one)[key] for one in chosen}) == 1 < len(chosen)}
    found = []
    for variant in chosen:
        known = by_name.get(_parts(variant), Variant())
        shown = {
            key: value for key, value in vars(variant).items() if value not in (None, {}, ()) and key != "selected"
        }
        kept = {key: vars(known)[key] for key in constant if key != "price" or known.price is not None}
        found.append(replace(known, **shown | kept))
    return tuple(found)


def _parts(variant: Variant) -> frozenset[str]:
    return frozenset(map(plain, (variant.name or "").split(" / ")))
