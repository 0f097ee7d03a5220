"""A host's corrections on one page, on top of what the model found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pagesight.fields.types.value_type import Search, find_parts
from pagesight.layouts.checks.advice import Advice
from pagesight.layouts.corrections.file import PAGE_TYPE, SOLD_OUT, Correction, steps_in
from pagesight.layouts.corrections.traits import Traits, element_traits, fits, option_traits
from pagesight.layouts.parts import parts_of
from pagesight.layouts.paths import Paths, wording
from pagesight.models.protocol import Prediction
from pagesight.page import Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.page.css import struck_through
from pagesight.page.markup import site_of
from pagesight.page.tree import per_tree
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import PageWarning
from pagesight.record.schema import FieldType
from pagesight.values import read_value

CONFIDENCE = 0.95  # an estimate
BY_VALUE = ("currency", "availability")  # their value is the same from page to page

_FITS, _FITS_CLOSELY = 0.5, 0.8  # the share of a correction's traits
_SAME_MISTAKE = 0.65  # likewise, of the wrong choice's
_ALIKE, _MUCH_ALIKE = 0.6, 0.85  # the share of two pages' named parts that both have
_SURE = 0.5  # the model's score
_AS_GOOD = 0.12  # a fit this near the best is one too, and the model decides between them
_OFFER = ("name", "price", "add_to_cart")
_NEAR, _MORE_WORDS = (
    700,
    40,
)  # characters: from the offer to a notice, and that a notice may have besides the given ones
_OPTIONAL = ("regular_price", "gtin", "mpn", "rating", "review_count", "availability")  # many pages have none


@per_tree
def described_candidates(tree: RenderTree, kind: FieldType) -> list[tuple[Candidate, Traits]]:
    candidates = [Candidate(None, *place, score=CONFIDENCE) for place in find_parts(tree, kind, Search()).places()]
    return [(candidate, traits_of(tree, kind, candidate)) for candidate in candidates]


def traits_of(tree: RenderTree, kind: FieldType, candidate: Candidate) -> Traits:
    return element_traits(tree, candidate.node or 0, candidate.span or (0, 0), is_labelled=kind == FieldType.ELEMENT)


def template_of(tree: RenderTree) -> str:
    return " ".join(f"{step:x}" for step in sorted(parts_of(tree, (), ()).names))


def offer_paths(tree: RenderTree, prediction: Prediction) -> dict[str, int]:
    """Those of the name, price and button that the model is sure of."""
    best = {field: ranking[0] for field in _OFFER if (ranking := prediction.candidates.get(field))}
    return {field: path_of(tree, one) for field, one in best.items() if one.score >= _SURE or field == "name"}


def path_of(tree: RenderTree, candidate: Candidate) -> int:
    return Paths.of(tree)[tree.element_of(candidate.node or 0)]


def notice_saying(subject: Subject, text: str) -> int | None:
    """The displayed element near the product that has these words, unless it is on another product's card."""
    tree, flow, said = subject.tree, Flow.of(subject.tree), wording(text)
    if not (said and (spans := [subject.readings[role].span for role in _OFFER if role in subject.readings])):
        return None
    start, stop = min(spans)[0] - _NEAR, max(spans)[1] + _NEAR
    for node in map(tree.element_of, flow.pieces[slice(*np.searchsorted(flow.piece_starts, [start, stop]))]):
        is_on_a_card = in_linked_cards(tree)[node] > in_linked_cards(tree)[flow.node_at(min(spans)[0])]
        shown = wording(flow.text_of(node)[:_NEAR])
        if f" {said} " in f" {shown} " and len(shown) <= len(said) + _MORE_WORDS and not is_on_a_card:
            return node
    return None


class PageCorrections:
    def __init__(self, tree: RenderTree, corrections: Sequence[Correction]):
        host = site_of(tree) if corrections else None
        self._tree, self._corrections = tree, [correction for correction in corrections if correction.host == host]
        self.corrected: set[str] = set()
        self.warnings: list[PageWarning] = []

    def concerns(self, field: str) -> bool:
        return any(correction.field == field for correction in self._corrections)

    def on_advice(self, advice: Advice) -> Advice:
        """The user's word outranks what the shop's pages seem to show."""
        if self.concerns("name"):
            advice = replace(advice, idle_names=frozenset())
        if self.concerns(SOLD_OUT) or self.concerns("availability"):
            advice = replace(advice, idle_notices=frozenset())
        return advice

    def on_prediction(self, fields: Mapping[str, FieldType], prediction: Prediction) -> Prediction:
        if page_type := self._page_type(prediction):
            return replace(prediction, probability=0, other_types={page_type: 1})
        candidates = dict(prediction.candidates)
        for field in filter(self.concerns, fields):
            candidates[field] = self.elements(field, fields[field], candidates[field])
        return replace(prediction, candidates=candidates)

    def sold_out(self, subject: Subject) -> Candidate | None:
        """By a text that the user has said to mean so."""
        for correction in (one for one in self._corrections if one.field == SOLD_OUT):
            if (node := notice_saying(subject, correction.value or "")) is not None:
                self.corrected.add("availability")
                return Candidate(OUT_OF_STOCK, node, score=CONFIDENCE)
        return None

    def elements(self, field: str, kind: FieldType, ranking: Sequence[Candidate]) -> Sequence[Candidate]:
        """The model's ranking, with the correction's like in its place, or without what is like a wrong choice."""
        tree, wanted = self._tree, self._of(field, is_element=True, has_value=True)
        if wanted and (chosen := self._like(field, kind, wanted, ranking)):
            self.corrected.add(field)
            return [chosen]
        if unwanted := self._of(field, is_element=True, has_value=False):
            likeness = self._fit(unwanted, [traits_of(tree, kind, candidate) for candidate in ranking])
            if likeness and likeness[0] >= _FITS_CLOSELY:
                return []  # the model's next choices were worse than a wrong one
        elif wanted:
            self._warn(field)
        return ranking

    def option(self, field: str, options: Sequence[Candidate], chosen: Candidate | None) -> Candidate | None:
        """For a fact, in place of the one that the model has chosen."""
        traits = [option_traits(option, with_value=field in BY_VALUE) for option in options]
        if wanted := self._of(field, is_element=False, has_value=True):
            if field == "currency":  # a shop that is misread has one currency, under a sign that others share
                fitting = [option for option in options if option.value == wanted[-1].value]
                fixed = fitting[0] if fitting else None if wanted[-1].traits else Candidate(wanted[-1].value)
            else:
                likeness = self._fit(wanted, traits)
                needed = 0.97 if field in BY_VALUE else _FITS
                fixed = options[likeness.index(max(likeness))] if max(likeness, default=0) >= needed else None
            if fixed:
                self.corrected.add(field)
                return fixed
            self._warn(field)
        unwanted = self._of(field, is_element=False, has_value=False)
        is_unwanted = chosen and unwanted and self._fit(unwanted, [traits[options.index(chosen)]])[0] >= _FITS_CLOSELY
        return None if is_unwanted else chosen

    def _like(
        self, field: str, kind: FieldType, wanted: Sequence[Correction], ranking: Sequence[Candidate]
    ) -> Candidate | None:
        tree, described = self._tree, described_candidates(self._tree, kind)
        if (
            kind in (FieldType.MONEY, FieldType.NUMBER) and field != "regular_price"
        ):  # in a sale, the usual place may hold the former price
            described = [pair for pair in described if not struck_through(tree)[pair[0].place[0]]]
        likeness = self._fit(wanted, [traits for _, traits in described])
        here = [correction for correction in wanted if self._is_of_this_layout(correction)]
        is_sure_of_another = self._is_sure_of_something_else(kind, wanted, ranking)
        if placed := next(filter(None, (self._in_its_place(one, described, likeness) for one in here[::-1])), None):
            return placed if read_value(tree, kind, *placed.place) else None
        if is_sure_of_another and not here:
            return None
        is_needed_closely = field in _OPTIONAL or is_sure_of_another or not here
        needed = max(_FITS_CLOSELY if is_needed_closely else _FITS, max(likeness, default=0) - _AS_GOOD)
        scores = {(candidate.node, candidate.span): candidate.score for candidate in ranking}
        alike = [
            (fit + _AS_GOOD / 2 * scores.get((candidate.node, candidate.span), 0), -place, candidate)
            for place, ((candidate, _), fit) in enumerate(zip(described, likeness, strict=True))
            if fit >= needed and read_value(tree, kind, *candidate.place)
        ]
        return max(alike)[2] if alike else None

    def _in_its_place(
        self, correction: Correction, described: Sequence[tuple[Candidate, Traits]], likeness: Sequence[float]
    ) -> Candidate | None:
        """At the very path of the corrected element, after as many others. Its traits tell it from a new neighbour."""
        tree, path = self._tree, correction.paths.get(correction.field)
        shown = [node for node in Paths.of(tree).at(path) if tree.displayed[node]] if path is not None else []
        meant = shown[correction.earlier : correction.earlier + 1]
        fitting = [
            (fit, -place, candidate)
            for place, ((candidate, _), fit) in enumerate(zip(described, likeness, strict=True))
            if tree.element_of(candidate.place[0]) in meant and fit >= max(_FITS, max(likeness) - _AS_GOOD)
        ]
        return max(fitting)[2] if fitting else None

    def _is_of_this_layout(self, correction: Correction) -> bool:
        if "name" not in correction.paths:
            return True
        return bool(Paths.of(self._tree).at(correction.paths["name"])) or self._likeness_to(correction) >= _ALIKE

    def _likeness_to(self, correction: Correction) -> float:
        steps, others = parts_of(self._tree, (), ()).names, steps_in(correction.template)
        return len(steps & others) / len(steps | others) if steps | others else 1

    def _page_type(self, prediction: Prediction) -> str | None:
        """That of a corrected page which is made like this one, and misled the model in the same places."""
        for correction in (one for one in self._corrections if one.field == PAGE_TYPE):
            if correction.paths == offer_paths(self._tree, prediction) and self._likeness_to(correction) >= _MUCH_ALIKE:
                return correction.value
        return None

    def _is_sure_of_something_else(
        self, kind: FieldType, wanted: Sequence[Correction], ranking: Sequence[Candidate]
    ) -> bool:
        """Then the model is not making the corrected mistake, and this page may have another layout."""
        if not ranking or ranking[0].score < _SURE:
            return False
        chosen = [traits_of(self._tree, kind, ranking[0])]
        return all(fits(self._tree, one.instead_of, chosen)[0] < _SAME_MISTAKE for one in wanted)

    def _of(self, field: str, *, is_element: bool, has_value: bool) -> list[Correction]:
        kind = (field, is_element, has_value)
        return [one for one in self._corrections if (one.field, one.is_element, one.value is not None) == kind]

    def _fit(self, corrections: Sequence[Correction], candidates: Sequence[Traits]) -> list[float]:
        """A shop with several layouts may have a correction for each."""
        return list(map(max, zip(*(fits(self._tree, one.traits, candidates) for one in corrections), strict=True)))

    def _warn(self, field: str) -> None:
        if field not in _OPTIONAL:
            message = f"The correction of {field} does not fit this page, so this is the model's value."
            self.warnings.append(PageWarning("correction_does_not_fit", field, message))
