"""Learning to choose a product's facts among their options."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pagesight.candidates.options import Option
from pagesight.datasets import scoring
from pagesight.extraction.details import dispute_over, split_rating
from pagesight.models import ModelCard
from pagesight.models.calibration import view_of
from pagesight.models.details import facts
from pagesight.models.forest import Scorer
from pagesight.products.subject import Subject
from pagesight.record.keys import Field
from pagesight.training.boosted.validation import Outcome, is_scored
from pagesight.training.calibration import Trial
from pagesight.training.details.pages import PointedPage
from pagesight.training.fitting import RANKER, Sample, fit_scorer
from pagesight.training.losses import Grades
from pagesight.training.runs import Run

_SETTINGS = RANKER | {
    "num_iterations": 150,
    "num_leaves": 10,
    "feature_fraction": 0.3,
    "min_sum_hessian_in_leaf": 0.3,
    "lambda_l2": 3,
}
_FEWEST_OPTIONS = 10  # that have a feature, for it to become a column


class Graded(NamedTuple):
    """One page's options for one field."""

    page: PointedPage
    view: str
    options: list[Option]
    right: list[bool]
    disputed: list[bool]


def train_facts(
    run: Run, card: ModelCard, names: Sequence[str], pages: Sequence[PointedPage], sample: Sample
) -> tuple[dict[str, Scorer], list[Outcome]]:
    pages = [page for page in pages if any(map(page.teaches, names))]
    found = run("Finding options", partial(_graded, card, names), pages)
    by_field = [[page[name] for page in found if name in page] for name in names]
    scorers, outcomes = zip(*run("Ranking options", partial(_fit, sample), names, by_field), strict=True)
    return dict(zip(names, scorers, strict=True)), [outcome for of_field in outcomes for outcome in of_field]


def _graded(card: ModelCard, names: Sequence[str], page: PointedPage) -> dict[str, Graded]:
    tree, readings = page.read(card)
    subject, graded = Subject(tree, readings), {}
    for name in filter(page.teaches, names):
        options, truth = facts.OPTIONS[name](subject), page.truth(name)
        fields = [Field(**split_rating(option.value), confidence=1, origin=option.origin) for option in options]
        right = [bool(truth and scoring.agreement(card.schema[name].type, field, truth)) for field in fields]
        disputed = [bool(dispute_over(subject, name, option.value)) for option in options]
        graded[name] = Graded(page, view_of(tree), options, right, disputed)
    return graded


def _fit(sample: Sample, name: str, pages: Sequence[Graded]) -> tuple[Scorer, list[Outcome]]:
    options = [option for page in pages for option in page.options]
    used = Counter(feature for option in options for feature, amount in option.features.items() if amount)
    columns = sorted(feature for feature, count in used.items() if count >= _FEWEST_OPTIONS) or ["generators"]
    sizes = [len(page.options) for page in pages]
    right = np.array([is_right for page in pages for is_right in page.right], dtype=float)
    grades = Grades(np.repeat([page.page.index for page in pages], sizes), right)
    scorer, scores = fit_scorer(*facts.inputs(options, columns), grades, sample, _SETTINGS)
    by_page = zip(pages, np.split(scores, np.cumsum(sizes)[:-1]), strict=True)
    return scorer, [_outcome(name, page, of_page) for page, of_page in by_page if is_scored(page.page.example)]


def _outcome(name: str, page: Graded, scores: np.ndarray) -> Outcome:
    chosen, place = facts.choose(name, facts.ranked(page.options, scores)), int(scores.argmax()) if len(scores) else 0
    counts = scoring.Counts.of(
        found=bool(chosen), hit=bool(chosen and page.right[place]), present=bool(page.page.truth(name))
    )
    trials = [Trial(name, page.view, chosen.score, page.right[place], page.disputed[place])] if chosen else []
    return Outcome(page.page.example, {name: counts}, trials, {name: str(chosen.option.value)} if chosen else {})
