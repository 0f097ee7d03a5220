"""Learning whether a page is of the model's kind, and if it is not, of which other."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.datasets.labels import LabelledPage
from pagesight.models.boosted.model import QUESTIONS, WANTED
from pagesight.models.boosted.relations import summary
from pagesight.models.boosted.shortlist import Shortlists
from pagesight.models.forest import Scorer, Table
from pagesight.training.examples import Example
from pagesight.training.fitting import Sample, fit_scorer
from pagesight.training.losses import IGNORED, RIGHT, WRONG, Grades
from pagesight.training.runs import Run

_OTHERS_WEIGHT = 1.7  # labels have few pages of other kinds, where a crawl meets many
_SETTINGS = {
    "num_iterations": 200,
    "learning_rate": 0.07,
    "num_leaves": 10,
    "feature_fraction": 0.25,
    "lambda_l2": 3,
    "min_data_in_leaf": 10,
}


def fit_page_types(
    run: Run, examples: Sequence[Example], lists: Sequence[Shortlists], scores: NDArray[Any], sample: Sample
) -> tuple[dict[str, Scorer], list[dict[str, float]]]:
    """A scorer for each question that the labels answer both ways, and each page's log odds for them."""
    answers = {question: [_answer(example.page, question) for example in examples] for question in QUESTIONS}
    answers = {question: given for question, given in answers.items() if {RIGHT, WRONG} <= set(given)}
    table = Table.joined([summary(*page).take(None) for page in zip(lists, scores, strict=True)])
    fit = partial(fit_scorer, table, [page.page_words for page in lists], sample=sample, settings=_SETTINGS)
    pages, weight = (
        np.arange(len(examples)),
        np.where([example.page.is_wanted for example in examples], 1, _OTHERS_WEIGHT),
    )
    grades = [Grades(pages, np.array(given), are_rivals=False, weight=weight) for given in answers.values()]
    fitted = dict(zip(answers, run("Telling pages apart", fit, grades), strict=True))
    log_odds = [{question: fitted[question][1][page] for question in fitted} for page in range(len(examples))]
    return {question: scorer for question, (scorer, _) in fitted.items()}, log_odds


def _answer(page: LabelledPage, question: str) -> int:
    if question == WANTED:
        return RIGHT if page.is_wanted else WRONG
    if page.is_wanted or not page.page_type:
        return IGNORED
    return RIGHT if page.page_type == question else WRONG
