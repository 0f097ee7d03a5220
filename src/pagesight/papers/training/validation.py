"""How good a network is on held-out shops, and below which score it should give no answer."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from pagesight.common.errors import PagesightError
from pagesight.papers.experiments.entity_scores import precision_recall_f1, tally_page
from pagesight.papers.neural.model import NeuralModel
from pagesight.papers.neural.network import Encoded
from pagesight.papers.neural.page_decision import page_probability, signs
from pagesight.reading.answers import best_field
from pagesight.record.keys import MIN_PROBABILITY
from pagesight.record.product import SHOP_FIELDS
from pagesight.training.datasets import scoring
from pagesight.training.examples import Example

VALIDATION_SPLITS = ("dev", "validation", "val")

# Of those that score alike, the first is taken. Few held-out pages lack a field, so the lowest would often tie.
_THRESHOLDS = (0.1, 0.2, 0.03, 0.3, 0.01, 0.5, 0.001)
_FEWEST_OTHERS = 10  # held-out pages of other kinds, to learn the decision from
_PENALTY = 3.0  # on its weights


class Outcome(NamedTuple):
    answers: dict[str, tuple[float, bool, bool]]  # by field: the score, whether it is right, and whether one is due
    tokens: list[list[int]] | None  # of a tagger: each field's hits, found and present
    signs: NDArray[np.float64]  # for the decision about the page
    is_wanted: bool


def hold_out(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Pages to learn from and to validate on: the split named for that, or else a tenth of the shops."""
    held = {example.page.shop for example in examples if example.page.split in VALIDATION_SPLITS}
    shops = sorted({example.page.shop for example in examples})
    if len(shops) < 2:
        raise PagesightError(
            'A neural model needs pages of at least two shops, to validate on one. Name each page\'s "shop".'
        )
    if not held or len(held) == len(shops):
        held = set(np.random.default_rng(seed).permutation(shops)[: max(1, round(len(shops) / 10))].tolist())
    return [e for e in examples if e.page.shop not in held], [
        e for e in examples if e.page.shop in held and not e.is_copy
    ]


def outcome(model: NeuralModel, example: Example, page: Encoded) -> Outcome:
    tree, fields, found = example.tree(), model.card.fields, {}
    prediction = model.predict_encoded(tree, page)
    for name, kind in fields.items():
        if name in example.page.fields:
            truth, field = example.page.fields[name], best_field(tree, kind, prediction.candidates[name])
            found[name] = (
                field.confidence if field else 0,
                bool(field and truth and scoring.is_right(kind, field, truth)),
                bool(truth),
            )
    tokens = None
    if prediction.entities is not None:
        tokens = list(tally_page(example.page, tree, prediction.entities, fields)["token"].values())
    return Outcome(found, tokens, signs(prediction.candidates), example.page.is_wanted)


def summarise(outcomes: Iterable[Outcome], fields: Iterable[str]) -> dict[str, Any]:
    """Scores with each field at its best threshold, after the decision about the page."""
    outcomes, counts, thresholds = list(outcomes), {}, {}
    decision = _fit_decision(outcomes)
    for name in fields:
        pages = [_decided(page, name, decision) for page in outcomes if name in page.answers]
        options = {
            threshold: sum(
                (
                    scoring.Counts.of(found=score >= threshold, hit=hit and score >= threshold, present=due)
                    for score, hit, due in pages
                ),
                scoring.Counts(),
            )
            for threshold in _THRESHOLDS
        }
        thresholds[name] = max(options, key=lambda threshold: options[threshold].right)
        if pages:
            counts[name] = options[thresholds[name]]
    summary = {"thresholds": thresholds, "scores": scoring.report(counts), "page_decision": decision}
    tallies = [tally for page in outcomes for tally in page.tokens or ()]
    return summary | {"f1": float(precision_recall_f1(np.sum(tallies, axis=0))["f1"])} if tallies else summary


def _fit_decision(outcomes: Sequence[Outcome]) -> list[float]:
    """A logistic regression's weights, or none if too few pages are of either kind."""
    sides = np.array([1 if page.is_wanted else -1 for page in outcomes])
    if min((sides > 0).sum(), (sides < 0).sum()) < _FEWEST_OTHERS:
        return []
    signed = np.array([page.signs for page in outcomes]) * sides[:, None]

    def loss(weights: NDArray[np.float64]) -> float:
        return -special.log_expit(signed @ weights).sum() + _PENALTY * (weights[:-1] ** 2).sum()

    return optimize.minimize(loss, np.zeros(signed.shape[1])).x.round(4).tolist()


def _decided(page: Outcome, field: str, decision: Sequence[float]) -> tuple[float, bool, bool]:
    score, is_right, is_due = page.answers[field]
    is_rejected = (
        decision and field not in SHOP_FIELDS and (page_probability(decision, page.signs) or 0) < MIN_PROBABILITY
    )
    return 0 if is_rejected else score, is_right, is_due


def merit(summary: Mapping[str, Any]) -> float:
    """What picks the best epoch: a tagger's F1 by token, as in the MoEEF paper, and otherwise the mean accuracy."""
    return summary.get("f1", summary["scores"]["mean"])
