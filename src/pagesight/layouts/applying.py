"""A page as a layout reads it, without features or forests. Whatever is unlike what was learnt raises `Misfit`."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from pagesight.fields.listing.choices import ListingChoices
from pagesight.fields.page_type import says_not_found
from pagesight.layouts.checks.witnesses import WITNESSES, Card, testimony
from pagesight.layouts.choices import Choices
from pagesight.layouts.corrections.applying import PageCorrections
from pagesight.layouts.guide import Guide
from pagesight.layouts.lesson import Lesson
from pagesight.layouts.parts import parts_of
from pagesight.layouts.questions.cards import recall_currency, recall_listing
from pagesight.layouts.questions.details import Unsettled, recall_detail
from pagesight.layouts.questions.elements import fields_by_element, recall_element
from pagesight.layouts.questions.prices import PRICES, recall_price
from pagesight.layouts.rules import Rules
from pagesight.layouts.teaching import votes_on_details
from pagesight.layouts.votes import NO, Misfit, Verdict
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.page import Flow, RenderTree, Span
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import PageType
from pagesight.record.result import Result
from pagesight.values import read_value
from pagesight.values.addresses import is_home


def layouts_alike(tree: RenderTree, guide: Guide, hidden: frozenset[int]) -> list[Rules]:
    """The nearest of those that know the page's parts. None, if they differ on what kind of page it is."""
    by_distance = defaultdict[int, list[Rules]](list)
    for rules in (rules for rules in guide.layouts if rules.is_ready and not is_home(tree.url or "")):
        parts = parts_of(
            tree, rules.places.get("description", ()), hidden, with_cards=rules.page_type != PageType.PRODUCT
        )
        if parts.signs <= rules.seen:
            distance = len(parts.names - rules.seen) + len(rules.common - parts.names - parts.signs)
            if distance <= rules.leeway:
                by_distance[distance].append(rules)
    nearest = by_distance[min(by_distance, default=0)]
    return nearest if len({rules.page_type for rules in nearest}) == 1 else []


class LayoutChoices(Choices):
    def __init__(self, tree: RenderTree, rules: Rules, card: ModelCard, corrections: PageCorrections, guide: Guide):
        self._rules, self._card, self._only_leads_on = rules, card, not guide.needs_items
        is_product, candidates = rules.page_type == PageType.PRODUCT, {name: list[Candidate]() for name in card.fields}
        other_types = {} if is_product else {rules.page_type.value: 1.0}
        super().__init__(tree, Prediction(candidates, rules.probability, other_types=other_types), corrections, guide)
        for field in fields_by_element(card, is_product=is_product):
            if found := recall_element(tree, field, card.fields[field], rules):
                candidates[field].append(self._candidate(field, found[0], Flow.of(tree).span(found[0]), found[1]))
        if not is_product:
            return
        if not candidates["name"] or says_not_found(Flow.of(tree).text_of(name := candidates["name"][0].place[0])):
            raise Misfit("no name")
        for field in (field for field in PRICES if field in card.fields):
            if priced := recall_price(tree, field, name, rules):
                candidates[field].append(self._candidate(field, priced[0].node, priced[0].span, priced[1]))

    def _choose(self, name: str, rank: Callable[[], Candidate | None]) -> Candidate | None:
        assert self.subject
        with suppress(Unsettled):
            return recall_detail(self.subject, name, self._card.schema[name], self._rules)
        return super()._choose(name, rank)

    def listing(self, rank: Callable[[RenderTree], ListingChoices]) -> ListingChoices:
        return recall_listing(self.tree, self._rules, only_leads_on=self._only_leads_on)

    def currency(self, mark: str, rank: Callable[[], Candidate | None]) -> Candidate | None:
        return recall_currency(mark, self._rules)

    def check(self, result: Result, card: Card | None) -> None:
        """A witness may disagree only where the model has often overruled it."""
        if result.error or result.page_type != self._rules.page_type:
            raise Misfit("another kind of page")
        for witness, agrees in testimony(self.tree, card, result.fields) if self.subject else ():
            if not agrees and not ((usual := self._rules.verdict(WITNESSES, witness)) and usual.answer == NO):
                raise Misfit(f"the {witness} disagrees")

    def lesson(self) -> Lesson:
        votes = list(votes_on_details(self, self._card, self._rules.places))
        return Lesson(self._rules.name, self._rules.page_type, False, votes=votes, fields=list(self.ranked))

    def _candidate(self, field: str, node: int, span: Span, verdict: Verdict) -> Candidate:
        if not read_value(self.tree, self._card.fields[field], node, span):
            raise Misfit(f"no value for {field}")
        if verdict.is_corrected:
            self.corrections.corrected.add(field)
        return Candidate(None, node, span, score=max(verdict.score, self._card.thresholds[field]))
