"""Why a model chose what it did."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import Evidence, Model
from pagesight.page import RenderTree
from pagesight.page.address import selector, xpath
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.decoders import one_of
from pagesight.reading.answers import answer, chance_of_its_kind, page_type, reading_of
from pagesight.reading.details import PageDetails, split_rating
from pagesight.record.keys import MIN_PROBABILITY

_REASONS = 5  # for a candidate
_NOTICEABLE = 0.1  # log odds


def explain(model: Model, details: Mapping[str, BoostedModel], tree: RenderTree, count: int) -> dict[str, Any]:
    """Each field's best candidates. Only the default architecture can say what moved their scores."""
    card, prediction = model.card, model.predict(tree)
    pointed, chance = answer(tree, card, prediction), chance_of_its_kind(prediction)
    page = PageDetails(tree, card, details, pointed, chance)
    evidence = model.evidence(tree) if isinstance(model, BoostedModel) else {}
    fields = {}
    for name, spec in card.schema.items():
        candidates = []
        for place, candidate in enumerate(prediction.candidates.get(name, [])[:count]):
            reading = reading_of(tree, card.fields[name], candidate)
            reasons = evidence[name][place] if evidence else []
            candidates.append(_described(tree, candidate, reading.value if reading else candidate.value, reasons))
        if name in details and not spec.has_members:
            choice = one_of(ranking := details[name].rank_fact(name, page.subject))
            for candidate, row in zip(choice.candidates[:count], choice.places, strict=False):
                reasons = details[name].fact_evidence(name, ranking, row)
                candidates.append(_described(tree, candidate, split_rating(candidate.value)["value"], reasons))
        field = page.field(name) if chance >= MIN_PROBABILITY else pointed.fields.get(name)
        fields[name] = {
            "answer": field and field.to_dict(),
            "threshold": card.thresholds.get(name),
            "candidates": candidates,
        }
    return {
        "model": card.label,
        "of_products": card.schema.is_product,
        "page_type": page_type(card, prediction),
        "probability": prediction.probability,
        "fields": fields,
    }


def _described(tree: RenderTree, candidate: Candidate, value: Any, reasons: Iterable[Evidence]) -> dict[str, Any]:
    element = None if candidate.node is None else tree.element_of(candidate.node)
    noticeable = [reason for reason in reasons if abs(reason.weight) >= _NOTICEABLE][:_REASONS]
    return {
        "value": None if value is None else str(value),
        "score": round(candidate.score, 3),
        "xpath": None if element is None else xpath(tree, element),
        "selector": None if element is None else selector(tree, element),
        "evidence": [asdict(reason) | {"weight": round(reason.weight, 2)} for reason in noticeable],
    }
