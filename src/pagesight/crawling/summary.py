"""Whether a shop's crawl is complete, and if not, why."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pagesight.common.errors import ErrorCode
from pagesight.crawling.frontier import State, Unread
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop import Shop
from pagesight.crawling.totals import Shortfall
from pagesight.crawling.visit import Kind
from pagesight.layouts.audits import told
from pagesight.record.keys import VARIANTS_FAILED, VARIANTS_INCOMPLETE

VERSION = 1  # of --summary

MOST_REFUSALS = 10  # in a row, after which a shop is left alone

_MOST_SHORTFALLS = 5  # that are told one by one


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

    @property
    def is_refused(self) -> bool:
        """So often that the shop is to be left alone."""
        return self.errors.get(ErrorCode.BLOCKED, 0) >= MOST_REFUSALS and self.errors[ErrorCode.BLOCKED] > self.products

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"is_complete": self.is_complete}

    def __str__(self) -> str:
        verdict = "complete" if self.is_complete else "incomplete"
        headline = f"{self.start}: {_count(self.products, 'product')} from {_count(self.pages, 'page')}, {verdict}"
        return "\n  ".join([headline, *self.gaps, *self.notes, *([told(self.ways)] if self.ways else [])])


def summarise(
    start: str, shop: Shop, unread: Sequence[Unread], shortfalls: Iterable[Shortfall], scope: Scope
) -> ShopSummary:
    waiting = sum(group.pages for group in unread if group.state in (State.WAITING, State.TAKEN))
    # Another edition has the same products, so what fails there is missed only if nothing else was found.
    counted = [group for group in unread if not (group.is_of_another_edition and shop.products)]
    failed = [group for group in counted if group.state == State.FAILED and group.kind.is_page]
    errors = Counter[str]()
    for group in (group for group in failed if group.error):
        errors[str(group.error)] += group.pages
    short = [] if waiting else list(shortfalls)
    gaps = [
        *_failures(failed, errors),
        *([f"it stopped {_cause(shop, scope, bool(errors))}, with {waiting:,} waiting"] if waiting else []),
        *_limits(shop, counted),
        *_warned(shop, VARIANTS_FAILED, "the shop failed to send the variants of"),
        *_some_of([shortfall.told for shortfall in short if not shortfall.excuse]),
    ]
    if not (shop.products or gaps):
        gaps.append(
            "it found no product" + " that --include and --exclude allow" * bool(scope.include or scope.exclude)
        )
    excused = [f"{one.told}; {one.excuse}" for one in short if one.excuse]
    unchecked = _warned(shop, VARIANTS_INCOMPLETE, "variants may be missing or unchecked for")
    notes = (*filter(None, [shop.feed_note]), *_notes(unread), *unchecked, *_some_of(excused))
    has_ended = bool(shop.sites) and not waiting
    return ShopSummary(start, shop.pages, shop.products, dict(errors), tuple(gaps), notes, has_ended, dict(shop.ways))


def _failures(failed: Sequence[Unread], errors: Counter[str]) -> Iterator[str]:
    examples = {group.error: group.example for group in failed}
    for code, count in errors.most_common():
        yield f"{_count(count, 'page')} failed with {code}, such as {examples[code]}"
    if blank := sum(group.pages for group in failed if not group.error):
        yield f"{_count(blank, 'card')} led to a page without a product, such as {examples[None]}"


def _cause(shop: Shop, scope: Scope, has_errors: bool) -> str:
    if scope.max_pages and shop.pages >= scope.max_pages:
        return f"at the limit of {_count(shop.pages, 'page')}"
    return "as the shop refused" if has_errors else "early"


def _limits(shop: Shop, unread: Sequence[Unread]) -> Iterator[str]:
    listed = (group for group in unread if group.kind in (Kind.IN_SITEMAP, Kind.ITEM, Kind.NEXT_PAGE))
    if disallowed := sum(
        group.pages for group in listed if group.error == ErrorCode.DISALLOWED and group.state == State.PASSED_OVER
    ):
        yield f"robots.txt forbids {_count(disallowed, 'listed page')}"
    if shop.lists_cut_short:
        yield f"{_count(shop.lists_cut_short, 'list')} failed in the browser, or still grew at its limits"


def _warned(shop: Shop, code: str, words: str) -> Iterator[str]:
    if code in shop.warned:
        count, example = shop.warned[code]
        yield f"{words} {_count(count, 'product')}, such as {example}"


def _notes(unread: Sequence[Unread]) -> Iterator[str]:
    for group in (group for group in unread if group.state == State.FAILED and not group.kind.is_page):
        yield f"{_count(group.pages, 'sitemap')} could not be read whole ({group.error}), such as {group.example}"
    left = [group for group in unread if group.state == State.PASSED_OVER and not group.error]
    if fruitless := sum(
        group.pages for group in left if group.kind > Kind.CATEGORY and not group.is_of_another_edition
    ):
        yield f"{_count(fruitless, 'link')} not followed, since others like them led to nothing new"
    if repeated := sum(group.pages for group in left if group.is_of_another_edition):
        yield f"{_count(repeated, 'link')} to other languages, currencies or branches not followed"


def _some_of(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_SHORTFALLS
    return lines if more <= 1 else [*lines[:_MOST_SHORTFALLS], f"and likewise {_count(more, 'further list')}"]


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
