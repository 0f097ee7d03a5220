"""Why a model chose what it did."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from pagesight.extraction.answers import answer, chance_of_its_kind, page_type
from pagesight.extraction.details import PageDetails, split_rating
from pagesight.models import Model
from pagesight.models.details import facts
from pagesight.models.details.store import Detail
from pagesight.models.forest import Scorer
from pagesight.models.protocol import Evidence
from pagesight.record.keys import MIN_PROBABILITY
from pagesight.tree import RenderTree
from pagesight.tree.address import selector, xpath
from pagesight.values import read_value

_REASONS = 5  # for a candidate
_NOTICEABLE = 0.1  # log odds


def explain(model: Model, details: Mapping[str, Detail], tree: RenderTree, count: int) -> dict[str, Any]:
    """Each field's best candidates. Only the default architecture can say what moved their scores."""
    card, prediction = model.card, model.predict(tree)
    pointed, chance = answer(tree, card, prediction), chance_of_its_kind(prediction)
    page, evidence = (
        PageDetails(tree, card, details, pointed, chance),
        model.evidence(tree) if hasattr(model, "evidence") else {},
    )
    fields = {}
    for name in card.schema:
        candidates = []
        for place, candidate in enumerate(prediction.candidates.get(name, [])[:count]):
            reading = read_value(tree, card.fields[name], candidate.node, candidate.span)
            reasons = evidence[name][place] if evidence else []
            candidates.append(
                _candidate(tree, reading and reading.value, candidate.score, tree.element_of(candidate.node), reasons)
            )
        if name in details and isinstance(scorer := details[name].model, Scorer):
            for option, score in page.ranking(name)[:count]:
                value = split_rating(option.value)["value"]
                candidates.append(_candidate(tree, value, score, option.node, facts.evidence(scorer, option)))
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


def _candidate(
    tree: RenderTree, value: Any, score: float, element: int | None, reasons: Iterable[Evidence]
) -> dict[str, Any]:
    noticeable = [reason for reason in reasons if abs(reason.weight) >= _NOTICEABLE][:_REASONS]
    return {
        "value": None if value is None else str(value),
        "score": round(score, 3),
        "xpath": None if element is None else xpath(tree, element),
        "selector": None if element is None else selector(tree, element),
        "evidence": [asdict(reason) | {"weight": round(reason.weight, 2)} for reason in noticeable],
    }
