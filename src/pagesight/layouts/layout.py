"""One of a shop's templates, with all that the model has taught of it. It is plain data, and is stored as JSON."""

from dataclasses import dataclass, field
from typing import Any

from pagesight.layouts.checks.evidence import Evidence
from pagesight.layouts.checks.witnesses import WITNESSES
from pagesight.layouts.lesson import Lesson, Scripts
from pagesight.layouts.questions.cards import CARDS
from pagesight.layouts.rules import Rules
from pagesight.layouts.votes import NO, Tally, Verdict, Vote, count, verdict_of
from pagesight.record.keys import PageType

FIRST_PAGES, _FIRST_OTHER_PAGES = 5, 3  # that the model reads before a layout reads any: of products, and of the rest
BROWSER_CHECKS = 3  # of those, where they have scripts

# A page without a product may have or lack a few names. So may a product's, in a shop that keeps coining new ones.
_LEEWAY, _MOST_SURPRISES = 8, 12
_PAGES_FOR_BUTTONS = 12
_OFTEN = 8  # pages on which the model has overruled a card or the markup, after which that no longer surprises

_STRICT_SHARE = 0.85  # of the votes. Where the model wavers more, it decides for each page
_DESCRIPTION_SHARE = 0.75  # the model often drops a line of it, which is no reason to ask again
# On these, the model's slips are outvoted.
_BY_MAJORITY = ("image", "cart", "add_to_cart", "url", CARDS)
_MOST_PARTS, _MOST_QUESTIONS, _MOST_PLACES = 5000, 600, 30  # the last two for each field


@dataclass
class Layout:
    name: str
    page_type: str
    is_rendered: bool = False  # its pages came from a browser, so it has only their evidence
    lessons: int = 0
    pages: int = 0  # readings in all runs, by the model or by the layout
    used_at: str = ""
    probability: float = 0
    seen: list[int] = field(default_factory=list)
    common: list[int] = field(default_factory=list)
    surprises: int = 0  # pages that had a new part
    places: dict[str, list[int]] = field(default_factory=dict)
    tallies: dict[str, dict[str, Tally]] = field(default_factory=dict)  # by field and question
    looked_for: dict[str, int] = field(default_factory=dict)  # by field: on how many pages
    browser_checks: int = 0
    has_scripts: bool = False
    needs_browser: str | None = None  # what its scripts do
    idle_choices: dict[str, int] = field(default_factory=dict)  # by `Options`: pages where they revealed nothing
    revealing: list[str] = field(default_factory=list)  # those that have, on any page
    examples: dict[str, list[str]] = field(default_factory=dict)  # by field: a value, its place and its page
    # What all its products' pages have had in common.
    constant_notices: list[int] = field(default_factory=list)
    overruled_notices: list[Any] = field(default_factory=list)  # that some have had
    constant_name: list[Any] | None = None
    is_name_in_titles: bool = True
    products: list[str] = field(default_factory=list)  # a few that differ
    witnessed: int = 0  # pages whose evidence has been weighed
    contradictions: int = 0  # of those notices: pages that could be bought, and were said to be in stock
    working_buttons: int = 0
    overlooked_prices: list[int] = field(default_factory=list)  # a path for each of its first pages that had one
    has_prices: bool = False
    is_founded: bool = False  # whether any was for sale

    def learn(self, lesson: Lesson) -> bool:
        """Gives whether its rules have changed."""
        has_changed = lesson.is_from_the_model
        if lesson.is_from_the_model:
            self._learn_page(lesson)
        if lesson.evidence:
            self._weigh(lesson.evidence)
        if lesson.options:
            self._learn_options(*lesson.options)
        for name in lesson.fields:
            self.looked_for[name] = self.looked_for.get(name, 0) + 1
            has_changed |= self.looked_for[name] == FIRST_PAGES
        for vote in (vote for vote in lesson.votes if vote.weight):
            has_changed |= self._count(vote, is_corrected=vote.field in lesson.corrected)
        return has_changed

    def forget(self, fields: list[str] | None = None) -> None:
        """The answers for some fields, or for all. It then needs a few more pages before it reads any."""
        self.tallies = {name: tallies for name, tallies in self.tallies.items() if fields and name not in fields}
        self.lessons = min(self.lessons, self._first_pages - 2)

    def rules(self) -> Rules:
        verdicts = {
            name: {question: verdict for question, tally in tallies.items() if (verdict := self._verdict(name, tally))}
            for name, tallies in self.tallies.items()
        }
        return Rules(
            self.name,
            PageType(self.page_type),
            self.probability,
            set(self.seen),
            set(self.common),
            self.places,
            verdicts,
            [name for name, pages in self.looked_for.items() if pages >= FIRST_PAGES],
            leeway=_LEEWAY * (self.page_type != PageType.PRODUCT or self.surprises >= _MOST_SURPRISES),
            is_ready=self.lessons >= self._first_pages and not self.awaits_evidence,
            is_checked=not self.has_scripts or self.browser_checks >= BROWSER_CHECKS,
            needs_browser=bool(self.needs_browser),
        )

    @property
    def idle_options(self) -> list[str]:
        return [
            kind for kind, pages in self.idle_choices.items() if pages >= FIRST_PAGES and kind not in self.revealing
        ]

    @property
    def awaits_evidence(self) -> bool:
        """A button that works beside "sold out" may mean either, until enough pages have had both."""
        return self.has_doubtful_notices and not self.contradictions and self.working_buttons < _PAGES_FOR_BUTTONS

    @property
    def has_doubtful_notices(self) -> bool:
        do_buttons_work = self.working_buttons >= min(FIRST_PAGES, self.witnessed / 2)
        return bool(self.constant_notices) and (self.contradictions > 0 or do_buttons_work)

    @property
    def _first_pages(self) -> int:
        return FIRST_PAGES if self.page_type == PageType.PRODUCT else _FIRST_OTHER_PAGES

    def _count(self, vote: Vote, *, is_corrected: bool) -> bool:
        tallies, places = self.tallies.setdefault(vote.field, {}), self.places.setdefault(vote.field, [])
        is_new_place = vote.place is not None and vote.place not in places and len(places) < _MOST_PLACES
        if is_new_place and vote.place is not None:
            places.append(vote.place)
        if len(tallies) >= _MOST_QUESTIONS:  # most have been put only once
            kept = sorted(tallies, key=lambda question: -sum(sums[0] for sums in tallies[question].values()))
            tallies = self.tallies[vote.field] = {question: tallies[question] for question in kept[: len(kept) // 2]}
        tally = tallies.setdefault(vote.question, {})
        before = self._verdict(vote.field, tally)
        count(tally, vote, is_corrected=is_corrected)
        after = self._verdict(vote.field, tally)
        return is_new_place or (before and before.answer) != (after and after.answer)

    def _learn_options(self, kind: str, reveals: bool) -> None:
        self.idle_choices[kind] = self.idle_choices.get(kind, 0) + (not reveals)
        self.revealing += [kind] * (reveals and kind not in self.revealing)

    def _weigh(self, evidence: Evidence) -> None:
        is_first = not self.witnessed
        self.witnessed += 1
        self.constant_notices = sorted(evidence.notices if is_first else evidence.notices & set(self.constant_notices))
        self.overruled_notices = sorted({*map(tuple, self.overruled_notices), *evidence.overruled})[:_MOST_PLACES]
        if evidence.overlooked_price is not None and self.witnessed <= 2 * FIRST_PAGES:
            self.overlooked_prices.append(evidence.overlooked_price)
        self.has_prices |= evidence.has_a_price
        self.is_founded |= evidence.is_for_sale
        self.working_buttons += evidence.can_be_bought
        self.contradictions += evidence.can_be_bought and evidence.is_said_to_be_in_stock
        is_constant = not evidence.is_name_borne_out and (is_first or self.constant_name == list(evidence.name))
        self.constant_name = list(evidence.name) if is_constant else None
        self.is_name_in_titles &= evidence.is_name_in_title
        self.products = list(dict.fromkeys([*self.products, evidence.product[:200]]))[:FIRST_PAGES] * is_constant

    def _learn_page(self, lesson: Lesson) -> None:
        self.surprises += not lesson.parts.issubset(self.seen)
        self.common = sorted(lesson.parts.intersection(self.common) if self.seen else lesson.parts)
        self.seen = list(dict.fromkeys([*self.seen, *lesson.parts, 0]))[:_MOST_PARTS]
        self.lessons += 1
        self.probability += (lesson.probability - self.probability) / self.lessons
        self.has_scripts |= lesson.scripts != Scripts.NONE
        self.browser_checks += lesson.scripts not in (Scripts.NONE, Scripts.UNCHECKED)
        if lesson.scripts in (Scripts.CHANGE_VALUES, Scripts.ASK_THE_SHOP):
            self.needs_browser = lesson.scripts
        self.examples = {name: list(example) for name, example in lesson.examples.items()} | self.examples

    def _verdict(self, name: str, tally: Tally) -> Verdict | None:
        if name == WITNESSES and tally.get(NO, [0])[0] >= _OFTEN:
            return Verdict(NO, 0, False)
        if name in _BY_MAJORITY or (name == "name" and self.page_type == PageType.LISTING):
            return verdict_of(tally, 0.5)
        return verdict_of(tally, _DESCRIPTION_SHARE if name == "description" else _STRICT_SHARE)
