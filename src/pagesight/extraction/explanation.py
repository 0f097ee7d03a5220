"""Why a model chose what it did."""

from dataclasses import asdict
from typing import Any

from pagesight.extraction.answers import answer
from pagesight.models import Model
from pagesight.products.roles import is_product_model
from pagesight.tree import RenderTree
from pagesight.tree.address import selector, xpath
from pagesight.values import read_value

_REASONS = 5  # for a candidate
_NOTICEABLE = 0.1  # log odds


def explain(model: Model, tree: RenderTree, count: int) -> dict[str, Any]:
    """Each field's best candidates. Only the default architecture can say what moved their scores."""
    prediction = model.predict(tree)
    chosen = answer(tree, model.card, prediction).fields
    evidence = model.evidence(tree) if hasattr(model, "evidence") else {}
    fields = {}
    for name, field in chosen.items():
        candidates = []
        for place, candidate in enumerate(prediction.candidates.get(name, [])[:count]):
            reading = read_value(tree, model.card.fields[name], candidate.node, candidate.span)
            element, reasons = tree.element_of(candidate.node), evidence[name][place] if evidence else []
            candidates.append(
                {
                    "value": reading and str(reading.value),
                    "score": round(candidate.score, 3),
                    "xpath": xpath(tree, element),
                    "selector": selector(tree, element),
                    "evidence": [
                        asdict(own) | {"weight": round(own.weight, 2)}
                        for own in reasons[:_REASONS]
                        if abs(own.weight) >= _NOTICEABLE
                    ],
                }
            )
        threshold = model.card.thresholds.get(name)
        fields[name] = {"answer": field and field.to_dict(), "threshold": threshold, "candidates": candidates}
    return {
        "model": model.card.label,
        "of_products": is_product_model(model.card.fields),
        "probability": prediction.probability,
        "fields": fields,
    }
