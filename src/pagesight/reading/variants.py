"""Completing a live product's variants, where its page does not tell all at once."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from pagesight.common.errors import ErrorCode, PageError
from pagesight.crawling.clues.risks import forbids
from pagesight.crawling.visit import Visit
from pagesight.layouts.guide import Guide
from pagesight.layouts.lesson import Options
from pagesight.page import RenderTree
from pagesight.page.rendering import Choosing, Handling
from pagesight.products.identity import variant_key
from pagesight.products.option_groups import without_the_name
from pagesight.products.picker import Picker
from pagesight.products.variant_offers import inheriting, with_stock_of_variants
from pagesight.reading.choosing import MOST_CHOICES, Chooser, merged
from pagesight.record.keys import VARIANTS_FAILED, VARIANTS_INCOMPLETE, PageWarning, Variant
from pagesight.record.result import Result
from pagesight.values import plain

_FAILED = PageWarning(VARIANTS_FAILED, "variants", "The shop did not answer when it was asked for one.")


def is_idle(visit: Visit, guide: Guide | None, options: Options) -> bool:
    """Whether such options have revealed nothing on the first pages of its layout. An audit tries them again."""
    return bool(
        guide and visit.lessons and not guide.is_audit and (visit.lessons[-1].layout, options) in guide.idle_options
    )


def as_it_stands(visit: Visit) -> Visit:
    """For options whose choice changes nothing."""
    assert visit.picker
    return _with_variants(visit, inheriting(visit.result.variants, visit.picker.price, visit.picker.stock_status))


def from_the_feed(visit: Visit, variants: Sequence[Variant]) -> Visit:
    """Only the page knows their steps."""
    steps = {variant_key(" / ".join(one.options.values()), None): one.steps for one in visit.result.variants}
    chosen = (steps.get(variant_key(" / ".join(one.options.values()), None), ()) for one in variants)
    return _with_variants(
        visit, [replace(one, steps=its_steps) for one, its_steps in zip(variants, chosen, strict=True)]
    )


async def by_choosing(
    visit: Visit, load: Callable[[Handling], Awaitable[object]], read: Callable[[RenderTree], Awaitable[Picker | None]]
) -> Visit:
    """Whatever goes wrong in the browser, the page keeps what it had."""
    chooser, unchanged = Chooser(read), as_it_stands(visit)
    is_answered = await _is_answered(chooser, load) or await _is_answered(chooser, load)  # a failure may pass
    chosen = merged(chooser.variants, visit.result.variants)
    if not chooser.is_whole:
        return _cut_off(_with_variants(visit, chosen) if chosen else visit, len(chosen), has_failed=not is_answered)
    reveals = chooser.has_asked or _offers(chosen) != _offers(unchanged.result.variants)
    return (_with_variants(visit, chosen) if reveals else unchanged).teaching(Options.CONTROLS, reveals=reveals)


async def _is_answered(chooser: Chooser, load: Callable[[Handling], Awaitable[object]]) -> bool:
    """Running out of time is no failure of the shop's."""
    try:
        await load(Handling(choosing=Choosing(chooser.run, forbids)))
    except PageError as error:
        return error.code == ErrorCode.TIMEOUT
    return not chooser.has_failed


async def by_their_pages(visit: Visit, read: Callable[[str], Awaitable[Visit]]) -> Visit:
    """The links may lead to other products instead, as a colour's often does."""
    assert visit.picker
    variants, here = visit.result.variants, visit.picker
    linked = [variant for variant in variants if variant.url not in (None, here.url)][:MOST_CHOICES]
    pages = [await read(str(variant.url)) for variant in linked[:1]]
    if pages and pages[0].picker and not _is_a_variant(pages[0].picker.name, here.name, linked[0]):
        return visit.without_linked_variants()
    pages += await asyncio.gather(*(read(str(variant.url)) for variant in linked[1:]))
    offers = {variant.url: page.picker for variant, page in zip(linked, pages, strict=True)}
    offers |= dict.fromkeys((None, here.url), here)
    found = [offer.filling(variant) for variant in variants if (offer := offers.get(variant.url))]
    visit = replace(_with_variants(visit, found), variant_pages=tuple(str(variant.url) for variant in linked))
    if len(found) < len(variants):
        has_failed = any(_has_failed(page.result) for page in pages)
        visit = _cut_off(visit, len(found), has_failed=has_failed)
    return visit.teaching(Options.LINKS, reveals=True)


def _has_failed(result: Result) -> bool:
    return bool(result.error and result.error.code != ErrorCode.DISALLOWED and result.http_status not in (404, 410))


def _is_a_variant(its_name: str, products: str, variant: Variant) -> bool:
    is_longer = without_the_name(its_name, products) != its_name
    return is_longer or plain(its_name) in (plain(products), plain(f"{products}{variant.name}"))


def _with_variants(visit: Visit, variants: Sequence[Variant]) -> Visit:
    warnings = tuple(warning for warning in visit.result.warnings if warning.code != VARIANTS_INCOMPLETE)
    result = replace(visit.result, variants=tuple(variants), warnings=warnings)
    is_selected = visit.picker and visit.picker.is_selected_by_address
    return replace(visit, result=result if is_selected else with_stock_of_variants(result, variants))


def _cut_off(visit: Visit, count: int, *, has_failed: bool) -> Visit:
    limits = "" if has_failed else f" within the time limit and the limit of {MOST_CHOICES}"
    message = f"Only {count} could be read{limits}. There may be more."
    others = (warning for warning in visit.result.warnings if warning.code != VARIANTS_INCOMPLETE)
    warnings = (*others, PageWarning(VARIANTS_INCOMPLETE, "variants", message), *[_FAILED] * has_failed)
    return replace(visit, result=replace(visit.result, warnings=warnings))


def _offers(variants: Sequence[Variant]) -> set[object]:
    return {(variant.name, variant.price, variant.availability, variant.sku) for variant in variants}
