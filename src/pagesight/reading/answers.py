"""From a model's candidates to the fields that it points at."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from pagesight.fields.product.price import likeliest_with_a_caption, price_dispute, with_chosen_first
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.page import Flow, RenderTree
from pagesight.page.address import selector, xpath
from pagesight.products.neighbours import is_a_neighbours
from pagesight.ranking.calibration import calibrated, curves_for
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import MIN_PROBABILITY, Field, PageType, PageWarning
from pagesight.record.product import SHOP_FIELDS
from pagesight.values import FieldType, Reading, controls, read_value
from pagesight.values.amounts import amount_in, amounts_in
from pagesight.values.enumerations import enumerated_with
from pagesight.values.ranges import ends_a_range, range_from

_SURE = 0.8  # the chance that a page shows a product, from which it is expected to have a price


class Answer(NamedTuple):
    fields: dict[str, Field | None]
    readings: dict[str, Reading]  # of the fields that were found at a place
    warnings: tuple[PageWarning, ...] = ()


def answer(tree: RenderTree, card: ModelCard, prediction: Prediction, *, raw: bool = False) -> Answer:
    """With `raw`, confidences are the scores that calibration starts from."""
    fields: dict[str, Field | None] = dict.fromkeys(card.fields)
    readings: dict[str, Reading] = {}
    for name, kind in card.fields.items():
        weight = 1 if card.schema[name].role in SHOP_FIELDS else chance_of_its_kind(prediction)
        candidates = prediction.candidates[name]
        if card.schema[name].role == "price":
            candidates = with_chosen_first(tree, candidates)
        chosen = _choose(tree, kind, candidates, card.thresholds[name]) if weight >= MIN_PROBABILITY else None
        if chosen and card.schema[name].role == "add_to_cart" and _sells_another_product(tree, chosen[1], readings):
            continue
        if not chosen and card.schema[name].role == "price" and weight >= _SURE and "name" in readings:
            chosen = _choose(tree, kind, likeliest_with_a_caption(tree, candidates, readings["name"].node), 0)
        if chosen:
            candidate, reading = chosen
            fields[name] = found = _field(tree, kind, candidate.scored(candidate.score * weight), reading)
            if reading:
                readings[name] = reading
            if reading and card.schema[name].many:
                fields[name] = replace(found, value=enumerated_with(tree, reading))
    if card.schema.has_role("regular_price") and not _is_reduced(tree, fields, readings.get("regular_price")):
        fields["regular_price"] = None

    price = readings.get("price") if card.schema.has_role("price") else None
    if (
        price
        and (name_field := fields.get("name"))
        and (words := _without_the_price(tree, readings.get("name"), price))
    ):
        fields["name"] = replace(name_field, value=words, text=words)
    dispute = price and price_dispute(tree, Decimal(price.value))
    curves = curves_for(card.calibration, tree)
    for name, field in fields.items():
        if field and not raw:
            is_disputed = bool(dispute) and name == "price"
            fields[name] = replace(
                field, confidence=calibrated(curves, name, field.confidence, is_disputed=is_disputed)
            )
    return Answer(fields, readings, (dispute,) if dispute else ())


def chosen_candidates(
    prediction: Prediction, pointed: Answer, tree: RenderTree, card: ModelCard
) -> dict[str, Candidate | None]:
    """For each field, the candidate that gave its answer."""
    found: dict[str, Candidate | None] = dict.fromkeys(card.fields)
    for name, reading in pointed.readings.items():
        ranking = prediction.candidates[name] if pointed.fields[name] else ()
        meant = (one for one in ranking if reading_of(tree, card.fields[name], one) == reading)
        found[name] = next((one.scored(ranking[0].score) for one in meant), None)
    return found


def chance_of_its_kind(prediction: Prediction) -> float:
    """A model that never saw a page of another kind takes every page for one of its own."""
    return 1 if prediction.probability is None else prediction.probability


def page_type(card: ModelCard, prediction: Prediction) -> PageType | None:
    if prediction.probability is None or not card.schema.is_product:
        return None
    if prediction.probability >= MIN_PROBABILITY:
        return PageType.PRODUCT
    kind, chance = max(prediction.other_types.items(), key=lambda entry: entry[1], default=("", 0))
    return PageType(kind) if chance >= MIN_PROBABILITY else PageType.OTHER


def best_field(tree: RenderTree, kind: FieldType, candidates: Sequence[Candidate]) -> Field | None:
    """One field's answer, however low its score."""
    chosen = _choose(tree, kind, candidates, 0)
    return chosen and _field(tree, kind, *chosen)


def reading_of(tree: RenderTree, kind: FieldType, candidate: Candidate) -> Reading | None:
    return None if candidate.node is None else read_value(tree, kind, candidate.node, candidate.span)


def place_of(tree: RenderTree, element: int) -> dict[str, Any]:
    box = tuple(map(round, tree.box[element].tolist())) if tree.has_layout and tree.displayed[element] else None
    return {"xpath": xpath(tree, element), "selector": selector(tree, element), "box": box}


def _sells_another_product(tree: RenderTree, button: Reading | None, readings: Mapping[str, Reading]) -> bool:
    name = readings.get("name")
    return bool(button and name and is_a_neighbours(tree, button.node, name, readings.get("price")))


def _without_the_price(tree: RenderTree, name: Reading | None, price: Reading) -> str | None:
    """Of a name that begins or ends with its price, and perhaps with the former one."""
    if not name or not name.span[0] <= price.span[0] < name.span[1]:
        return None
    flow, spans = Flow.of(tree), [price.span, *(amount.span for amount in amounts_in(tree, name.span) if amount.mark)]
    before = flow.read((name.span[0], min(spans)[0]))
    after = flow.read((max(spans)[1], name.span[1]))
    return max(before, after, key=len).strip(" -–—|:,/·(") or None


def _is_reduced(tree: RenderTree, fields: Mapping[str, Field | None], former: Reading | None) -> bool:
    """The high end of a range is no former price."""
    now, before = fields["price"], fields["regular_price"]
    if not (now and before and isinstance(now.value, Decimal) and isinstance(before.value, Decimal)):
        return False
    is_a_high_end = (now.range and now.range[1] == before.value) or (
        former and ends_a_range(tree, former.span, before.value)
    )
    return before.value > now.value and not is_a_high_end


def _choose(
    tree: RenderTree, kind: FieldType, candidates: Sequence[Candidate], threshold: float
) -> tuple[Candidate, Reading | None] | None:
    """The best candidate that has a value. One with a place must show it there, in the field's type."""
    for candidate in (candidate for candidate in candidates if candidate.score >= threshold):
        if (reading := reading_of(tree, kind, candidate)) or (candidate.node is None and candidate.value is not None):
            return candidate, reading
    return None


def _field(tree: RenderTree, kind: FieldType, candidate: Candidate, reading: Reading | None) -> Field:
    if not reading:
        return Field(value=candidate.value, confidence=candidate.score, origin=candidate.origin)
    more = place_of(tree, reading.node)
    if kind == FieldType.ELEMENT:
        more |= {"enabled": controls.is_enabled(tree, reading.node), "covered": controls.is_covered(tree, reading.node)}
    elif kind == FieldType.MONEY and (amount := amount_in(tree, reading.span)):
        more["range"] = range_from(tree, amount)
    return Field(value=reading.value, text=reading.text, confidence=candidate.score, origin="page", **more)
