"""All that has been learnt of one shop: its layouts, and what follows from their pages' evidence."""

from dataclasses import dataclass, field

from pagesight.fetching.responses import now
from pagesight.layouts.checks.advice import Advice
from pagesight.layouts.layout import FIRST_PAGES, Layout
from pagesight.layouts.lesson import Lesson
from pagesight.record.keys import PageType

_MOST_LAYOUTS, _MOST_SHEETS = 40, 200
_FEWEST_PAGES = 3  # that show anything to be constant, where a run ends before there are more


@dataclass
class ShopLayouts:
    teacher: str  # stands for the model and the corrections that it was learnt from
    learnt_at: str = field(default_factory=now)
    layouts: dict[str, Layout] = field(default_factory=dict)
    neighbours: list[int] = field(default_factory=list)  # as in `Advice`, like the next
    listings: list[int] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # of its first pages without a product
    sheets: list[str] = field(default_factory=list)  # the addresses of those that its layouts were learnt with

    def learn(self, lesson: Lesson) -> bool:
        """Gives whether its layout's rules have changed."""
        layout = self._layout_for(lesson)
        layout.pages, layout.used_at = layout.pages + 1, now()
        self.titles = list(filter(None, [*self.titles, lesson.title]))[:_FEWEST_PAGES]
        self.sheets = list(dict.fromkeys([*lesson.sheets, *self.sheets]))[:_MOST_SHEETS]
        return layout.learn(lesson)

    @property
    def knows_products(self) -> bool:
        """Whether enough products' pages have been seen to tell an odd one."""
        return any(layout.witnessed >= FIRST_PAGES and layout.is_founded for layout in self.layouts.values())

    @property
    def is_mostly_rendered(self) -> bool:
        """Whether most of its products' pages need the browser."""
        products = [layout for layout in self.layouts.values() if layout.page_type == PageType.PRODUCT]
        in_html = sum(layout.pages for layout in products if not (layout.is_rendered or layout.needs_browser))
        return any(layout.needs_browser for layout in products) and in_html < sum(one.pages for one in products) / 2

    def for_plain_html(self) -> list[Layout]:
        """The most used first. Articles that pass for products are not to become a layout that vouches for more."""
        knows_products = self.knows_products
        usable = (one for one in self.layouts.values() if one.is_founded or not (one.witnessed and knows_products))
        return sorted((layout for layout in usable if not layout.is_rendered), key=lambda layout: -layout.pages)

    def advice(self, *, is_ending: bool) -> Advice:
        needed = _FEWEST_PAGES if is_ending else FIRST_PAGES
        known = [layout for layout in self.layouts.values() if layout.witnessed >= needed]
        # What the HTML has on every page may yet be shown on only some, where scripts decide that.
        as_shown = (layout for layout in known if not layout.needs_browser)
        idle = (path for layout in as_shown for path in self._idle_notices(layout, is_ending=is_ending))
        telling = (
            spot
            for one in self.layouts.values()
            for spot in one.overruled_notices
            if spot[0] not in one.constant_notices
        )
        names = (layout.constant_name for layout in known if self._has_an_idle_name(layout))
        return Advice(
            frozenset(idle),
            frozenset(map(tuple, telling)),
            frozenset(tuple(name) for name in names if name),
            frozenset(self.neighbours),
            frozenset(self.listings),
            prices=frozenset(
                path
                for one in known
                for path in one.overlooked_prices
                if one.overlooked_prices.count(path) >= _FEWEST_PAGES
            ),
            shows_no_prices=bool(known) and not any(layout.has_prices for layout in self.layouts.values()),
        )

    def _has_an_idle_name(self, layout: Layout) -> bool:
        """Products may truly share a name. It is then in their titles, and unlike a firm's, in no others."""
        if not layout.constant_name or len(layout.products) < _FEWEST_PAGES:
            return False
        is_the_firms = bool(self.titles) and all(layout.constant_name[1] in title for title in self.titles)
        return is_the_firms or not layout.is_name_in_titles

    def _idle_notices(self, layout: Layout, *, is_ending: bool) -> list[int]:
        """Where only the buttons speak against one, every layout must have it: sold-out pages may have their own."""
        if not layout.has_doubtful_notices:
            return []
        if layout.contradictions:
            return layout.constant_notices
        if layout.working_buttons < FIRST_PAGES or (layout.awaits_evidence and not is_ending):
            return []
        others = (other for other in self.layouts.values() if other.witnessed > 1)
        return layout.constant_notices if all(other.constant_notices for other in others) else []

    def _layout_for(self, lesson: Lesson) -> Layout:
        """A shop whose pages have no templates would add layouts without end, so the least used one makes room."""
        if lesson.layout not in self.layouts:
            if len(self.layouts) >= _MOST_LAYOUTS:
                del self.layouts[min(self.layouts.values(), key=lambda layout: layout.pages).name]
            self.layouts[lesson.layout] = Layout(lesson.layout, lesson.page_type, lesson.is_rendered)
        return self.layouts[lesson.layout]
