"""What travels with a page to the worker that reads it."""

from dataclasses import dataclass

from pagesight.layouts.checks.advice import Advice
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.rules import Rules, unpacked
from pagesight.record.keys import PageType


@dataclass(frozen=True)
class Guide:
    packed_layouts: tuple[str, ...] = ()  # the most used first
    advice: Advice = Advice()  # noqa: RUF009 (it is immutable)
    has_browser: bool = False
    needs_items: bool = True  # whether a listing's items become records, or only lead on
    knows_products: bool = False  # whether enough products' pages have been seen to tell an odd one
    sheets: tuple[str, ...] = ()  # without one of these, its pages would be misread
    idle_options: frozenset[tuple[str, str]] = frozenset()  # each layout, with the kinds that reveal nothing there
    card: Card | None = None
    needs_model: bool = False  # no layout may read this page
    is_audit: bool = False
    is_repeat: bool = False  # this run has fetched the page before
    starts_in_browser: bool = False  # it is likely to be of a layout that needs one

    @property
    def layouts(self) -> list[Rules]:
        return list(map(unpacked, self.packed_layouts))

    def layout(self, name: str) -> Rules | None:
        return next((rules for rules in self.layouts if rules.name == name), None)

    def minds_scripts(self, page_type: PageType) -> bool:
        """Whether a browser is to check the values of such pages."""
        return self.has_browser and page_type in (PageType.PRODUCT, PageType.LISTING)

    def may_use(self, rules: Rules) -> bool:
        """A page that a card has led to is seldom anything but a product's, so only the model may say otherwise."""
        if self.needs_model or (self.card and rules.page_type != PageType.PRODUCT):
            return False
        return not self.minds_scripts(rules.page_type) or (rules.is_checked and not rules.needs_browser)
