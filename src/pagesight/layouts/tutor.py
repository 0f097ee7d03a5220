"""One shop in one run: it learns from each page, holds records back until they are borne out, and asks for audits.

It reads nothing itself. Whoever drives it sends each page with a `guide`, hands the reading to `note`, reads the pages
of `next_repeat` again, and calls `finish` whenever there is nothing else to do.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Generic, NamedTuple, TypeVar

from pagesight.layouts import audits
from pagesight.layouts.checks.neighbours import Neighbours, Suspicion
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.guide import Guide
from pagesight.layouts.layout import FIRST_PAGES
from pagesight.layouts.lesson import Lesson
from pagesight.layouts.shop import ShopLayouts
from pagesight.layouts.store import LayoutStore
from pagesight.record.keys import PageType
from pagesight.record.result import Result
from pagesight.values import plain
from pagesight.values.addresses import page_key

T = TypeVar("T")

_FIRST_GAP, _LONGEST_GAP = 8, 100  # pages of a layout from one audit to the next. The gap doubles with each that agrees
_MOST_HELD = 5000  # pages of all shops that wait for an audit. Each shop may hold a quarter of the longest gap
_MOST_HELD_ITEMS = 10_000  # on those pages, in all shops. A listing takes the room of many products
_SURE = 0.95  # the chance that a page shows a product
_MOST_REPEATS = 3  # of one page. The last is the model's, and stands


class Schooling(NamedTuple):
    """What all tutors of a run have in common."""

    teacher: str
    has_browser: bool
    needs_items: bool = True
    stores: Sequence[LayoutStore] = ()  # the first that knows a shop counts
    shops: int = 1  # that are read side by side, and share the memory


@dataclass(eq=False)
class Page(Generic[T]):
    key: Hashable
    guide: Guide
    repeats: int = 0
    result: Result | None = None
    layout: str = ""
    is_odd: bool = False  # as a product's page: it is doubtful, or has no button that works
    payload: T | None = None  # whatever its driver needs when it is released
    audited: "Sequence[Page[T]]" = ()  # those that wait for its audit


class Tutor(Generic[T]):
    def __init__(self, site: str, schooling: Schooling):
        self._site, self._schooling = site, schooling
        stored = (store.load(site, schooling.teacher) for store in schooling.stores)
        self.shop = next(filter(None, stored), None) or ShopLayouts(schooling.teacher)
        self.counts, self.trusts_validators = Counter[str](), True
        self._is_ending, self._neighbours = False, Neighbours(schooling.shops)
        self._longest_gap = min(_LONGEST_GAP, max(_LONGEST_GAP // 4, _MOST_HELD // schooling.shops))
        self._advice, self._reviewed = self.shop.advice(is_ending=False), object()
        self._packed: dict[str, str] = {}  # by layout, like the next three
        self._gaps = defaultdict[str, int](lambda: _FIRST_GAP)
        self._unaudited = defaultdict[str, list[Page[T]]](list)
        self._early = defaultdict[str, list[Page[T]]](list)  # that wait for their layout's evidence
        self._repeats = deque[Page[T]]()
        self._under_way: dict[Hashable, Page[T]] = {}
        self._released: list[T] = []

    @property
    def is_repeating(self) -> bool:
        return bool(self._repeats) or any(page.guide.is_repeat for page in self._under_way.values())

    @property
    def is_idle(self) -> bool:
        return not (self._repeats or self._under_way or any(self._early.values()) or any(self._unaudited.values()))

    def guide(self, key: Hashable, card: Card | None = None, *, is_likely_a_product: bool = False) -> Guide:
        """For a page that is read for the first time."""
        guide = replace(
            self._general_guide(), card=card, starts_in_browser=is_likely_a_product and self.shop.is_mostly_rendered
        )
        self._under_way[key] = Page(key, guide)
        return guide

    def _general_guide(self) -> Guide:
        ready = self.shop.for_plain_html()
        for layout in (layout for layout in ready if layout.name not in self._packed):
            self._packed[layout.name] = layout.rules().packed()
        packed = tuple(self._packed[layout.name] for layout in ready)
        return Guide(
            packed,
            self._advice,
            self._schooling.has_browser,
            self._schooling.needs_items,
            self.shop.knows_products,
            tuple(self.shop.sheets),
            frozenset((one.name, kind) for one in self.shop.layouts.values() for kind in one.idle_options),
        )

    def second_opinion(self) -> Guide:
        """For a page that the model is to read once more, with the shop's style sheets and advice."""
        return replace(self._general_guide(), needs_model=True)

    def next_repeat(self) -> tuple[T, Guide] | None:
        """A page to read again: the payload of its last reading, and its guide."""
        if not self._repeats:
            return None
        page = self._repeats.popleft()
        page.guide = replace(
            self._general_guide(),
            card=page.guide.card,
            needs_model=bool(page.audited) or page.repeats >= _MOST_REPEATS,
            is_audit=bool(page.audited),
            is_repeat=True,
            starts_in_browser=bool(page.result and page.result.read_with == "browser"),
        )
        self._under_way[page.key] = page
        assert page.payload is not None
        return page.payload, page.guide

    def note(self, key: Hashable, result: Result, lessons: Sequence[Lesson], payload: T) -> list[T]:
        """Gives the payloads of all pages that are now final. The last lesson is that of the result."""
        page = self._under_way.pop(key)
        if not (page.audited and self._is_borne_out(page, result)):
            page.result, page.payload, page.layout = result, payload, lessons[-1].layout if lessons else ""
            self._take(page, lessons)
        elif page.guide.advice == self._advice:
            self._learn(lessons, result)
        self._review()
        return self._take_released()

    def finish(self) -> list[T]:
        """Decides with the evidence that there is. It may ask for repeats, and must then be called again."""
        self._is_ending = True
        self._review()
        for name in list(self._unaudited):
            self._audit(name)
        if not self.is_repeating:
            for name in list(self._early):
                self._release(self._early.pop(name))
            self.save()
        return self._take_released()

    def distrust_validators(self) -> None:
        """The pages that the shop has called unchanged, and that are still held, are read again."""
        self.trusts_validators = False
        self._repeat(self._unaudited.pop(audits.UNCHANGED, []))

    def save(self) -> None:
        for store in self._schooling.stores if self.shop.layouts else ():
            store.save(self._site, self.shop)

    @property
    def _is_advice_provisional(self) -> bool:
        """A crawl may begin with one category that is sold out, or with the colours of one product."""
        products = sum(layout.pages for layout in self.shop.layouts.values() if layout.witnessed)
        return bool(self._advice.idle_notices or self._advice.idle_names) and products < _LONGEST_GAP

    def _take(self, page: Page[T], lessons: Sequence[Lesson]) -> None:
        assert page.result
        if page.result.http_status == audits.UNCHANGED_STATUS:  # the shop's word is audited like a layout's
            page.layout = audits.UNCHANGED
            self._unaudited[page.layout].append(page)
            return
        if not lessons:
            self._release([page])
            return
        evidence = lessons[-1].evidence
        page.is_odd = (page.result.probability or 1) < _SURE or bool(evidence and not evidence.can_be_bought)
        if self._is_outdated(page):
            self._repeat([page])
        else:
            self._learn(lessons, page.result)
            (self._unaudited if page.result.layout else self._early)[page.layout].append(page)

    def _learn(self, lessons: Sequence[Lesson], result: Result) -> None:
        for lesson in lessons:
            if self.shop.learn(lesson):
                self._packed.pop(lesson.layout, None)
            if evidence := lesson.evidence:
                for neighbour in evidence.neighbours:
                    self._neighbours.suspect(Suspicion(neighbour, lesson.layout, evidence.is_vouched_for))
        name = result.fields.get("name") if result.page_type == PageType.PRODUCT else None
        for address in {result.source, result.url or result.source} if lessons else ():
            self._neighbours.note_page(page_key(address), plain(name.value) if name else "", lessons[-1].layout)

    def _is_borne_out(self, page: Page[T], result: Result) -> bool:
        """Settles an audit. After a disagreement, the layout learns again, and reads the other pages again."""
        batch, page.audited = page.audited, ()
        assert page.result
        if result.error:
            self.counts[audits.FAILED] += 1
        elif differing := audits.differences(page.result, result, needs_items=self._schooling.needs_items):
            self.counts[audits.DISAGREED] += 1
            self.trusts_validators &= page.layout != audits.UNCHANGED
            self._gaps[page.layout] = _FIRST_GAP
            self._forget(page.layout, None if {"page_type", "items"} & set(differing) else differing)
            self._repeat([other for other in batch if other is not page])
            return False
        else:
            self.counts[audits.AGREED] += 1
            self._gaps[page.layout] = min(self._longest_gap, 2 * self._gaps[page.layout])
        self._repeat(list(filter(self._is_outdated, batch)))
        self._early[page.layout] += [other for other in batch if other not in self._repeats]
        self.save()
        return True

    def _review(self) -> None:
        """Acts on whatever the evidence now shows."""
        for path, is_listing in self._neighbours.confirmed():
            known = self.shop.listings if is_listing else self.shop.neighbours
            known += [path] * (path not in known)
        if (advice := self.shop.advice(is_ending=self._is_ending)) != self._advice:
            self._advice = advice
            for layout in self.shop.layouts.values():
                if layout.page_type == PageType.PRODUCT:
                    self._forget(layout.name, ["price", "regular_price", "add_to_cart", "availability"])
        rendered = [layout.name for layout in self.shop.layouts.values() if layout.needs_browser]
        if self._reviewed != (knowledge := (advice, rendered, self.shop.knows_products)):
            self._reviewed = knowledge
            for pages in (*self._early.values(), *self._unaudited.values()):
                outdated = list(filter(self._is_outdated, pages))
                pages[:] = filterfalse(self._is_outdated, pages)
                self._repeat(outdated)
        for name in list(filter(self._is_due_for_an_audit, self._unaudited)):
            self._audit(name)
        for name in [name for name in self._early if self._has_its_evidence(name)]:
            self._release(self._early.pop(name))

    def _is_due_for_an_audit(self, name: str) -> bool:
        pages = self._unaudited[name]
        items = sum(len(page.result.items) for page in pages if page.result)
        return len(pages) >= self._gaps[name] or items * self._schooling.shops > _MOST_HELD_ITEMS

    def _is_outdated(self, page: Page[T]) -> bool:
        """Whether what has been learnt since it was sent might change its record."""
        result, layout = page.result, self.shop.layouts.get(page.layout)
        if not result or page.repeats >= _MOST_REPEATS:
            return False
        if page.layout == audits.UNCHANGED and not self.trusts_validators:
            return True
        if layout and layout.needs_browser and result.read_with != "browser":
            return page.guide.minds_scripts(PageType(layout.page_type))
        if result.page_type != PageType.PRODUCT:
            return False
        # An odd page is judged again once there is a layout to compare it with.
        can_now_be_compared = page.is_odd and self.shop.knows_products and not page.guide.knows_products
        return page.guide.advice != self._advice or can_now_be_compared

    def _has_its_evidence(self, name: str) -> bool:
        layout = self.shop.layouts.get(name)
        if len(self._early[name]) >= _LONGEST_GAP:
            self._neighbours.acquit(name)
        elif layout and layout.page_type == PageType.PRODUCT:
            is_open = layout.awaits_evidence or self._neighbours.is_suspect(name) or self._is_advice_provisional
            return layout.witnessed >= FIRST_PAGES and not is_open
        return True

    def _audit(self, name: str) -> None:
        if batch := self._unaudited.pop(name):
            batch[-1].audited = batch
            self._repeats.append(batch[-1])

    def _repeat(self, pages: Sequence[Page[T]]) -> None:
        for page in pages:
            page.repeats += 1
        self._repeats += pages

    def _forget(self, name: str, fields: list[str] | None) -> None:
        if layout := self.shop.layouts.get(name):
            layout.forget(fields)
            self._packed.pop(name, None)

    def _release(self, pages: Sequence[Page[T]]) -> None:
        for page in pages:
            assert page.result and page.payload is not None
            self.counts[audits.way_of(page.result)] += not page.result.error
            self._released.append(page.payload)

    def _take_released(self) -> list[T]:
        released, self._released = self._released, []
        return released
