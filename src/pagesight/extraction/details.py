"""The fields that are read once a model has pointed at its own: lists, long texts, and a product's facts."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from pagesight.corrections.applying import CONFIDENCE, PageCorrections
from pagesight.extraction.answers import Answer, best_field, place_of
from pagesight.models import ModelCard
from pagesight.models.calibration import EVEN, calibrated, curves_for, from_markup
from pagesight.models.details import facts
from pagesight.models.details.assembly import Scored, assemble
from pagesight.models.details.lists import ListModel, Survey, anchors_of
from pagesight.models.details.store import Detail
from pagesight.products import disagreements, fallbacks
from pagesight.products.availability import announced_state
from pagesight.products.declared_details import declared_pictures
from pagesight.products.subject import Subject
from pagesight.record.keys import Field, PageWarning
from pagesight.record.schema import FieldType
from pagesight.tree import Flow, RenderTree
from pagesight.values import plain
from pagesight.values.barcodes import is_gtin
from pagesight.values.pictures import distinct_pictures, picture_key

# No labels cover these. One number in ten passes for a barcode by chance, and item numbers have 8 or 12 digits.
_SKU_IS_THE_BARCODE = {8: 0.3, 12: 0.6, 13: 0.9, 14: 0.9}
_CANONICAL_LINK, _SHARED_ADDRESS = 0.999, 0.85
_DOUBTFUL = 0.3  # a picture that is less likely than this gives way to another that the markup names
_LONGEST_TEXT = 200  # of a fact's element


class PageDetails:
    """One page's. Each is worked out only if it is asked for."""

    def __init__(
        self,
        tree: RenderTree,
        card: ModelCard,
        details: Mapping[str, Detail],
        pointed: Answer,
        chance: float,
        corrections: PageCorrections | None = None,
    ):
        """`chance` is that the page is of the model's kind."""
        self._tree, self._card, self._details, self._pointed, self._chance = tree, card, details, pointed, chance
        self.subject = Subject(
            tree, {name: found for name, found in pointed.readings.items() if card.schema[name].role}
        )
        self._corrections = corrections or PageCorrections(tree, ())
        self._fields: dict[str, Field | None] = {}

    def field(self, name: str) -> Field | None:
        if name not in self._fields:
            found = self._read(name)
            is_corrected = found and name in self._corrections.corrected
            self._fields[name] = (
                replace(found, corrected=True, confidence=CONFIDENCE) if found and is_corrected else found
            )
        return self._fields[name]

    def warnings(self, names: Collection[str]) -> tuple[PageWarning, ...]:
        """Those about these fields."""
        stock = self.field("availability") if "availability" in self._details.keys() & set(names) else None
        found = (
            *self._pointed.warnings,
            *self._corrections.warnings,
            stock and dispute_over(self.subject, "availability", stock.value),
        )
        return tuple(warning for warning in found if warning and warning.field in names)

    def _read(self, name: str) -> Field | None:
        role = self._card.schema[name].role
        found = self._pointed.fields[name] if name in self._card.fields else self._learnt(name)
        match role:
            case "price":
                return found and replace(found, variant=self.subject.variants.of_price)
            case "image" if found and found.confidence < _DOUBTFUL and name not in self._corrections.corrected:
                marked = self._from_markup(role)
                return marked if marked and picture_key(str(marked.value)) != picture_key(str(found.value)) else found
            case "gtin":
                return found or self._sku_as_gtin()
            case "images":
                return self._with_declared_pictures(found)
            case "canonical_url":
                return found or self._canonical_url()
        return found or (self._from_markup(name) if role in fallbacks.FROM_MARKUP else None)

    def ranking(self, name: str) -> list[Scored]:
        """A fact's options, the likeliest first, or a list as its only one."""
        if not (detail := self._details.get(name)):
            return []
        if not isinstance(detail.model, ListModel):
            return facts.rank(detail.model, facts.OPTIONS[name](self.subject))
        spec = self._card.schema[name]
        survey = Survey(self._tree, spec.type, anchors_of(detail.card, self._pointed.readings), detail.model.exemplars)
        return list(filter(None, [assemble(self._tree, spec, detail.model(survey), survey.members)]))

    def _learnt(self, name: str) -> Field | None:
        ranking = self.ranking(name)
        best = next(iter(ranking), None) if self._card.schema[name].has_members else facts.choose(name, ranking)
        if self._corrections.concerns(name):
            if shown := best_field(self._tree, FieldType.TEXT, self._corrections.elements(name, FieldType.TEXT, [])):
                return shown
            option = self._corrections.option(name, [scored.option for scored in ranking], best and best.option)
            best = Scored(option, best.score if best else 1) if option else None
        if not best:
            return None
        dispute = dispute_over(self.subject, name, best.option.value)
        curves = curves_for(self._details[name].card.calibration, self._tree)
        confidence = calibrated(curves, name, best.score * self._chance, is_disputed=bool(dispute))
        return as_field(self._tree, best, confidence)

    def _from_markup(self, role: str) -> Field | None:
        """A model that points at a picture takes the markup's only if it has measured how often that is right."""
        card = self._details[role].card if role in self._details else self._card
        curves = curves_for(card.calibration, self._tree)
        is_allowed = role in self._details or from_markup(role) in curves
        if not is_allowed or not (value := fallbacks.FROM_MARKUP[role](self._tree)):
            return None
        return Field(value=value, confidence=calibrated(curves, from_markup(role), EVEN), origin="markup")

    def _sku_as_gtin(self) -> Field | None:
        sku = self.field("sku")
        if not sku or not is_gtin(digits := plain(sku.value)) or sku.origin == "address":
            return None
        return replace(sku, value=digits, confidence=round(sku.confidence * _SKU_IS_THE_BARCODE[len(digits)], 3))

    def _with_declared_pictures(self, found: Field | None) -> Field | None:
        main = self.field("image") if self._card.schema.has_role("image") else None
        first = [str(main.value)] if main else []
        shown: Any = found.value if found else []
        pictures = distinct_pictures([*first, *shown, *declared_pictures(self._tree, next(iter(first), None))])
        if found or not pictures:
            return found and replace(found, value=pictures)
        if main:
            return replace(main, value=pictures, text=None, confidence=round(EVEN * main.confidence, 3))
        return Field(value=pictures, confidence=EVEN, origin="markup")

    def _canonical_url(self) -> Field | None:
        if address := fallbacks.canonical_link(self._tree):
            return Field(value=address, confidence=_CANONICAL_LINK, origin="markup")
        address = fallbacks.shared_address(self._tree)
        return Field(value=address, confidence=_SHARED_ADDRESS, origin="markup") if address else None


def dispute_over(subject: Subject, name: str, value: Any) -> PageWarning | None:
    if name != "availability" or not isinstance(value, str):
        return None
    return disagreements.about_stock(subject.tree, subject.price, value, announced_state(subject))


def as_field(tree: RenderTree, chosen: Scored, confidence: float) -> Field:
    option = chosen.option
    more = {} if option.node is None else place_of(tree, option.node)
    if option.node is not None:
        more["text"] = Flow.whole(tree).text_of(option.node)[:_LONGEST_TEXT]
    return Field(**split_rating(option.value), confidence=confidence, origin=option.origin, **more)


def split_rating(value: Any) -> dict[str, Any]:
    """An option's value as a field's keys: a rating comes with its scale."""
    return {"value": value[0], "best": value[1]} if isinstance(value, tuple) else {"value": value}
