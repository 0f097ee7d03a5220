"""The fields that are read once a model has pointed at its own: lists, long texts, and a product's facts."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pagesight.fields.product.declaration import ProductField, product_field
from pagesight.layouts.choices import Choices
from pagesight.layouts.corrections.applying import CONFIDENCE, PageCorrections
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.page import Flow, RenderTree
from pagesight.products.subject import Subject
from pagesight.ranking.calibration import EVEN, calibrated, curves_for, from_markup
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.decoders import one_of
from pagesight.reading.answers import Answer, best_field, place_of
from pagesight.record.keys import Field, PageWarning
from pagesight.values import FieldType

_LONGEST_TEXT = 200  # of a fact's element


class PageDetails:
    """One page's. Each is worked out only if it is asked for."""

    def __init__(
        self,
        tree: RenderTree,
        card: ModelCard,
        models: Mapping[str, BoostedModel],
        pointed: Answer,
        chance: float,
        choices: Choices | None = None,
    ):
        """`models` has the one that has learnt each detail. `chance` is that the page is of the model's kind."""
        self._tree, self._card, self._models, self._pointed, self._chance = tree, card, models, pointed, chance
        self.subject = Subject(
            tree, {name: found for name, found in pointed.readings.items() if card.schema[name].role}
        )
        self._choices = choices or Choices(tree, Prediction({}), PageCorrections(tree, ()))
        self._choices.subject, self._corrections = self.subject, self._choices.corrections
        self._fields: dict[str, Field | None] = {}

    def field(self, name: str) -> Field | None:
        if name not in self._fields:
            self._fields[name] = self._read(name) if name in self._card.schema else None
        return self._fields[name]

    def from_markup(self, name: str) -> Field | None:
        """A model that points at a field takes the markup's value only if it has measured how often that is right."""
        read, card = self._declaration(name).declared, self._models[name].card if name in self._models else self._card
        curves = curves_for(card.calibration, self._tree)
        is_allowed = name not in self._card.fields or from_markup(name) in curves
        if not (read and is_allowed and (value := read(self._tree))):
            return None
        return Field(value=value, confidence=calibrated(curves, from_markup(name), EVEN), origin="markup")

    def warnings(self, names: Collection[str]) -> tuple[PageWarning, ...]:
        """Those about these fields."""
        disputed = (name for name in names if self._declaration(name).dispute)
        disputes = [self._dispute(name, found.value) for name in disputed if (found := self.field(name))]
        warnings = (*self._pointed.warnings, *self._corrections.warnings, *disputes)
        return tuple(warning for warning in warnings if warning and warning.field in names)

    def _read(self, name: str) -> Field | None:
        found = self._pointed.fields[name] if name in self._card.fields else self._learnt(name)
        if found and name in self._corrections.corrected:
            found = replace(found, corrected=True, confidence=CONFIDENCE)
        declaration, found = self._declaration(name), found or self.from_markup(name)
        if not (found or self._corrections.concerns(name)):
            found = declaration.implied(self)
        return declaration.finish(found, self)

    def _learnt(self, name: str) -> Field | None:
        if not (model := self._models.get(name)):
            return None
        if name == "availability" and (notice := self._corrections.sold_out(self.subject)):
            return replace(as_field(self._tree, notice, CONFIDENCE), corrected=True)
        if self._corrections.concerns(name) and not self._card.schema[name].has_members:
            if shown := best_field(self._tree, FieldType.TEXT, self._corrections.elements(name, FieldType.TEXT, [])):
                return shown
            choice = one_of(model.rank_fact(name, self.subject))
            best = self._corrections.option(name, choice.candidates, choice.best(self._declaration(name).needed))
        else:
            best = self._choices.detail(name, partial(self._rank, model, name))
        if not best:
            return None
        curves, is_disputed = curves_for(model.card.calibration, self._tree), bool(self._dispute(name, best.value))
        return as_field(self._tree, best, calibrated(curves, name, best.score * self._chance, is_disputed=is_disputed))

    def _rank(self, model: BoostedModel, name: str) -> Candidate | None:
        if self._card.schema[name].has_members:
            return model.gather(name, self._tree, self._pointed.readings)
        return one_of(model.rank_fact(name, self.subject)).best(self._declaration(name).needed)

    def _declaration(self, name: str) -> ProductField:
        return product_field(self._card.schema[name].role)

    def _dispute(self, name: str, value: Any) -> PageWarning | None:
        dispute = self._declaration(name).dispute
        return dispute(self.subject, value) if dispute else None


def as_field(tree: RenderTree, chosen: Candidate, confidence: float) -> Field:
    place: dict[str, Any] = {}
    if chosen.node is not None:
        place = place_of(tree, chosen.node) | {"text": Flow.whole(tree).text_of(chosen.node)[:_LONGEST_TEXT]}
    return Field(**split_rating(chosen.value), confidence=confidence, origin=chosen.origin, **place)


def split_rating(value: Any) -> dict[str, Any]:
    """A candidate's value as a field's keys: a rating comes with its scale."""
    return {"value": value[0], "best": value[1]} if isinstance(value, tuple) else {"value": value}
