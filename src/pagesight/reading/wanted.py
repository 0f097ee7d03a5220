"""What to read from one page."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pagesight.layouts.corrections.file import Correction
from pagesight.layouts.guide import Guide
from pagesight.record.keys import Variant

VARIANTS, ITEMS, NEXT_PAGE, WARNINGS = "variants", "items", "next_page", "warnings"  # may be asked for like fields


class Wanted(NamedTuple):
    fields: Collection[str]
    checks_need_for_browser: bool = False
    is_crawled: bool = False  # also its leads, and its product's identities
    is_start: bool = False  # of a crawl, so also its platform's feed
    known_variants: tuple[Variant, ...] = ()  # which spare choosing them
    prior: float = 0  # log odds that it shows a product, from the link that led to it
    is_a_variant: bool = False  # the page shows one that has been chosen, and its picker is all that is wanted
    guide: Guide | None = None  # what its shop has taught
    corrections: Sequence[Correction] | None = None  # in place of the reader's
