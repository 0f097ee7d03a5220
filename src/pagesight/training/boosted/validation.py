"""What each page's prediction by folds that never saw its shop says of the model: its scores and its calibration."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from pagesight.datasets import scoring
from pagesight.datasets.cache import View
from pagesight.extraction.answers import answer
from pagesight.models import ModelCard, Prediction
from pagesight.models.calibration import view_of
from pagesight.training.boosted.calibration import fit_curves
from pagesight.training.examples import Example

MADE_UP = "generated"  # a split whose pages are easier than real ones, and so would inflate confidence


class Judged(NamedTuple):
    example: Example
    view: str
    counts: dict[str, scoring.Counts]
    found: dict[str, tuple[str, float]]  # each value, and its score


def cross_validate(
    run: Callable[..., list[Any]], card: ModelCard, examples: Sequence[Example], predictions: Sequence[Prediction]
) -> list[Judged]:
    """Fills in the card."""
    chosen = [
        (example, predicted)
        for example, predicted in zip(examples, predictions, strict=True)
        if not example.is_copy or (example.view == View.PLAIN and example.markup and example.page.split != MADE_UP)
    ]
    judged: list[Judged] = run("Scoring", partial(_judge, card), *zip(*chosen, strict=True))
    groups: dict[str, list[dict[str, scoring.Counts]]] = {}
    for page in judged:
        name = "without a browser" if page.example.is_copy else page.example.page.split or "all pages"
        groups.setdefault(f"{name}, cross-validated by site", []).append(page.counts)
    card.scores = {name: scoring.report(scoring.total(own)) for name, own in groups.items()}

    real = [page for page in judged if page.example.page.split != MADE_UP]
    for view in {page.view for page in real}:
        trials: dict[str, list[tuple[float, bool]]] = {}
        for page in real:
            for name in page.counts.keys() & page.found.keys() if page.view == view else ():
                trials.setdefault(name, []).append((page.found[name][1], bool(page.counts[name].hits)))
        card.calibration[view], fared = fit_curves(dict(sorted(trials.items())))
        card.settings.setdefault("calibrated_on", {})[view] = fared
    return judged


def _judge(card: ModelCard, example: Example, predicted: Prediction) -> Judged:
    tree = example.tree()
    fields = answer(tree, card, predicted, raw=True).fields
    found = {name: (str(own.value), own.confidence) for name, own in fields.items() if own}
    return Judged(example, view_of(tree), scoring.score_page(example.page, fields, card.fields), found)
