"""From a model's candidates to the fields of a result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pagesight.models import Candidate, ModelCard, Prediction
from pagesight.models.calibration import calibrated, view_of
from pagesight.products import price_rules, roles
from pagesight.products.fact import Fact
from pagesight.products.variants import variants
from pagesight.record.result import MIN_PROBABILITY, Field, Variant
from pagesight.tree import Flow, RenderTree
from pagesight.tree.address import selector, xpath
from pagesight.values import FieldType, Reading, controls, read_value
from pagesight.values.amounts import amount_in
from pagesight.values.ranges import range_from

_OVERRULED = 0.8  # the score of a value that a rule put in place of the model's


Choice = tuple[Reading, float] | None  # with its score


class Answer(NamedTuple):
    fields: dict[str, Field | None]
    variants: tuple[Variant, ...] = ()


def answer(tree: RenderTree, card: ModelCard, prediction: Prediction, *, raw: bool = False) -> Answer:
    """With `raw`, confidences are the scores that calibration starts from."""
    is_product = roles.is_product_model(card.fields)
    probability = 1 if prediction.probability is None else prediction.probability
    weights = {name: 1 if is_product and name in roles.SHOP_FIELDS else probability for name in card.fields}
    chosen = {
        name: _choose(tree, kind, prediction.candidates[name], card.thresholds[name])
        if weights[name] >= MIN_PROBABILITY
        else None
        for name, kind in card.fields.items()
    }
    if is_product and probability >= MIN_PROBABILITY:
        chosen |= _overruled(tree, chosen, prediction.candidates["price"])
    readings = {name: own[0] if own else None for name, own in chosen.items()}
    fields = {
        name: _field(tree, card.fields[name], own[0], own[1] * weights[name]) if own else None
        for name, own in chosen.items()
    }
    found = _as_product(tree, readings, fields, probability) if is_product else Answer(fields)
    if raw:
        return found
    curves = card.calibration.get(view_of(tree)) or card.calibration.get("browser", {})
    fields = {
        name: own and replace(own, confidence=calibrated(curves, name, own.confidence))
        for name, own in found.fields.items()
    }
    return Answer(fields, found.variants)


def best_field(tree: RenderTree, kind: FieldType, candidates: Sequence[Candidate]) -> Field | None:
    """One field's answer, however low its score."""
    chosen = _choose(tree, kind, candidates, 0)
    return chosen and _field(tree, kind, *chosen)


def _overruled(tree: RenderTree, chosen: Mapping[str, Choice], prices: Sequence[Candidate]) -> dict[str, Choice]:
    changes: dict[str, Choice] = {}
    ranked = [reading for own in prices if (reading := read_value(tree, FieldType.MONEY, own.node, own.span))]
    if better := price_rules.better_price(tree, ranked):
        changes["price"] = better, min(prices[0].score, _OVERRULED)
    for field in ("price", "regular_price", "add_to_cart"):
        name, own = chosen["name"], changes.get(field) or chosen.get(field)
        if name and own and price_rules.is_another_products(tree, name[0], own[0]):
            changes[field] = None
    return changes


def _as_product(
    tree: RenderTree, readings: dict[str, Reading | None], fields: dict[str, Field | None], probability: float
) -> Answer:
    if "regular_price" in fields and not roles.is_reduced(readings["price"], readings["regular_price"]):
        fields["regular_price"] = None
    facts: dict[str, Fact | None] = dict.fromkeys(roles.DERIVED)
    listed: tuple[Variant, ...] = ()
    if probability >= MIN_PROBABILITY:
        facts = roles.derive(tree, readings)
        listed, selected = variants(tree, readings["name"], readings["price"], readings.get("add_to_cart"))
        facts |= roles.of_selected_variant(facts, listed)
        if price := fields["price"]:
            fields["price"] = replace(price, variant=selected)
            if price.range and (before := fields.get("regular_price")) and before.value == price.range[1]:
                fields["regular_price"] = None
    fields = {name: _derived_field(tree, fact) if fact else None for name, fact in facts.items()} | fields
    return Answer({name: fields[name] for name in (*roles.ORDER, *fields) if name in fields}, listed)


def _choose(tree: RenderTree, kind: FieldType, candidates: Sequence[Candidate], threshold: float) -> Choice:
    """The best candidate that has a value of the field's type."""
    for candidate in candidates:
        if candidate.score >= threshold and (reading := read_value(tree, kind, candidate.node, candidate.span)):
            return reading, candidate.score
    return None


def _field(tree: RenderTree, kind: FieldType, reading: Reading, score: float) -> Field:
    more: dict[str, Any] = {}
    if kind == FieldType.ELEMENT:
        more = {"enabled": controls.is_enabled(tree, reading.node), "covered": controls.is_covered(tree, reading.node)}
    elif kind == FieldType.MONEY and (amount := amount_in(tree, reading.span)):
        more = {"range": range_from(tree, amount)}
    place = _place(tree, reading.node)
    return Field(value=reading.value, text=reading.text, confidence=score, origin="page", **place, **more)


def _derived_field(tree: RenderTree, fact: Fact) -> Field:
    place = {} if fact.node is None else {"text": Flow.of(tree).text_of(fact.node)[:200], **_place(tree, fact.node)}
    return Field(value=fact.value, confidence=fact.confidence, origin=fact.origin, **place)


def _place(tree: RenderTree, element: int) -> dict:
    box = tuple(map(round, tree.box[element].tolist())) if tree.has_layout else None
    return {"xpath": xpath(tree, element), "selector": selector(tree, element), "box": box}
