"""Whether a shop's crawl is complete, and if not, why."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode
from pagesight.crawling.frontier import Shop, State
from pagesight.crawling.visit import Kind
from pagesight.layouts.audits import told


@dataclass(frozen=True)
class ShopSummary:
    start: str
    pages: int
    products: int
    errors: Mapping[str, int]  # pages that failed, by their error's code
    gaps: tuple[str, ...]  # why products may be missing
    notes: tuple[str, ...]
    has_ended: bool  # it got in, and has nothing waiting
    ways: Mapping[str, int]  # pages by how they were read, and audits by how they went

    @property
    def is_complete(self) -> bool:
        return not self.gaps

    def __str__(self) -> str:
        verdict = "complete" if self.is_complete else "incomplete"
        headline = f"{self.start}: {_count(self.products, 'product')} from {_count(self.pages, 'page')}, {verdict}"
        return "\n  ".join([headline, *self.gaps, *self.notes, *([told(self.ways)] if self.ways else [])])


def summarise(
    start: str, shop: Shop, unread: Iterable[tuple[State, Kind, str | None, int, str]], max_pages: int | None
) -> ShopSummary:
    errors: Counter[str] = Counter()
    examples, notes, waiting, disallowed, left = {}, [], 0, 0, 0
    for state, kind, error, count, example in unread:
        if state == State.FAILED and not kind.is_page:
            notes.append(f"{_count(count, 'sitemap')} could not be read whole ({error}), such as {example}")
        elif state == State.FAILED:
            errors[str(error)] += count
            examples[str(error)] = example
        elif state != State.PASSED_OVER:
            waiting += count
        elif error == ErrorCode.DISALLOWED and kind in (Kind.IN_SITEMAP, Kind.ITEM, Kind.NEXT_PAGE):
            disallowed += count
        elif not error and kind > Kind.CATEGORY:
            left += count

    gaps = [
        f"{_count(count, 'page')} failed with {code}, such as {examples[code]}" for code, count in errors.most_common()
    ]
    if waiting:
        is_at_limit = max_pages and shop.pages >= max_pages
        cause = (
            f"at the limit of {_count(shop.pages, 'page')}"
            if is_at_limit
            else "as the shop refused"
            if errors
            else "early"
        )
        gaps.append(f"it stopped {cause}, with {waiting:,} waiting")
    if disallowed:
        gaps.append(f"robots.txt forbids {_count(disallowed, 'listed page')}")
    if shop.lists_cut_short:
        gaps.append(f"{_count(shop.lists_cut_short, 'list')} still grew at the limit of presses or time")
    if left:
        notes.append(f"{_count(left, 'link')} not followed, since others like them led to nothing new")
    return ShopSummary(
        without_credentials(start),
        shop.pages,
        shop.products,
        dict(errors),
        tuple(gaps),
        tuple(notes),
        bool(shop.sites) and not waiting,
        dict(shop.ways),
    )


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
