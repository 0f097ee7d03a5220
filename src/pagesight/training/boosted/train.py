"""The stages of the default model, each trained on what the one before it gives for unseen shops."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.displayed import LONGEST_TEXT
from pagesight.models import ModelCard, Prediction
from pagesight.models.architectures import BOOSTED
from pagesight.models.boosted.features import FEATURE_VERSION
from pagesight.models.boosted.model import BoostedModel, prediction
from pagesight.models.boosted.relations import contrasts, relations
from pagesight.models.boosted.shortlist import LENGTH, Shortlists, describe, make_shortlists
from pagesight.models.forest import Forest, Table
from pagesight.models.ranking import standing
from pagesight.models.taught.field import TaughtField
from pagesight.models.taught.linear import LINEAR_SCORE, linear_scores
from pagesight.training import fitting
from pagesight.training.boosted.page_types import fit_page_types
from pagesight.training.boosted.targets import grade
from pagesight.training.boosted.taught import fit_taught
from pagesight.training.boosted.thresholds import fit_threshold
from pagesight.training.examples import Example
from pagesight.training.losses import IGNORED, RIGHT, WRONG, Grades
from pagesight.training.plan import Plan
from pagesight.training.runs import Run, sample_of
from pagesight.training.taught import absence_of, for_page, threshold_of
from pagesight.values import FieldType

_NEARLY_ALL = 0.95
_WRONG_CANDIDATES = 50  # of a page and field, that a shortlister learns from

Fields = Mapping[str, FieldType]
Taught = dict[str, TaughtField]


@dataclass(frozen=True)
class Shortlisted:
    """A training up to its rankers."""

    card: ModelCard
    shortlisters: dict[str, Forest]
    taught: Taught
    lists: Sequence[Shortlists]  # by example
    right: NDArray[np.int8]  # like all scores here, (fields, pages, candidates)


def train_boosted(
    run: Run, examples: Sequence[Example], plan: Plan, *, name: str, seed: int
) -> tuple[BoostedModel, list[Prediction]]:
    """Also gives each page's prediction by folds that never saw its shop."""
    return fit_rankers(run, examples, shortlist_examples(run, examples, plan, name=name, seed=seed))


def shortlist_examples(run: Run, examples: Sequence[Example], plan: Plan, *, name: str, seed: int) -> Shortlisted:
    card = ModelCard(name, BOOSTED, dict(plan.fields), {}, schema=plan.schema, details=list(plan.details))
    card.settings = {
        "feature_version": FEATURE_VERSION,
        "seed": seed,
        "pages": sum(not example.is_copy for example in examples),
        "longest_text": _longest_text(examples, plan.fields),
    }
    taught = fit_taught(run, card, examples, sample_of(examples, seed))
    shortlisters = _fit_shortlisters(run, card, taught, examples)
    shortlist = partial(_graded_shortlists, card, shortlisters, taught)
    lists, grades = zip(*run("Shortlisting", shortlist, examples), strict=True)
    return Shortlisted(card, shortlisters, taught, lists, np.stack(grades, axis=1))


def _fit_shortlisters(run: Run, card: ModelCard, taught: Taught, examples: Sequence[Example]) -> dict[str, Forest]:
    """A taught field's linear score is enough to shortlist by."""
    forests = dict.fromkeys(card.fields, Forest.from_lightgbm([{"leaf_value": 0.0}], [LINEAR_SCORE]))
    if fields := {name: kind for name, kind in card.fields.items() if name not in taught}:
        some = [example for index, example in enumerate(examples) if not example.is_copy or index % 3 == 0]
        found, tables, rights = (
            run("Describing pages", partial(_some_candidates, replace(card, fields=fields)), some),
            [],
            [],
        )
        for of_field in zip(*found, strict=True):
            tables.append(Table.joined([table for table, _ in of_field]))
            rights.append(np.concatenate([right for _, right in of_field]))
        fit = partial(fitting.fit_shortlister, seed=card.settings["seed"])
        forests.update(zip(fields, run("Learning to shortlist", fit, tables, rights), strict=True))
    return forests


def fit_rankers(
    run: Run, examples: Sequence[Example], shortlisted: Shortlisted
) -> tuple[BoostedModel, list[Prediction]]:
    card, taught, lists = shortlisted.card, shortlisted.taught, shortlisted.lists
    rows, sample = range(len(card.fields)), sample_of(examples, card.settings["seed"])
    is_wanted = np.array([example.page.is_wanted for example in examples])
    right = _given_the_kind(shortlisted.right, is_wanted)
    features = [Table.joined([page.features[row] for page in lists]) for row in rows]
    pages = np.arange(len(examples)).repeat(LENGTH)
    grades = [
        Grades(
            pages,
            right[row].ravel(),
            offset=linear_scores(features[row]),
            absence=absence_of(name, examples) * (name in taught),
        )
        for row, name in enumerate(card.fields)
    ]

    def fit(stage: str, learner: Callable[..., Any], inputs: Sequence[Any]) -> tuple[dict[str, Any], NDArray[Any]]:
        fitted = dict(zip(card.fields, run(stage, partial(learner, sample=sample), inputs, grades), strict=True))
        scores = np.reshape([scores for _, scores in fitted.values()], right.shape)
        return {name: learnt for name, (learnt, _) in fitted.items()}, scores

    rank = partial(fitting.fit_forest, settings=fitting.CORRECTOR if len(taught) == len(rows) else fitting.RANKER)
    contexts = [[words for page in lists for words in page.words[row]] for row in rows]
    words, by_words = fit("Weighing words", fitting.fit_words, contexts)

    worded = standing("words'", by_words, np.stack([page.present for page in lists], axis=1))
    contrasted = [contrasts(page) for page in lists]
    worded = worded.beside(Table(contrasted[0].columns, np.stack([page.rows for page in contrasted], axis=1)))
    tables = [features[row].beside(worded.take(row).flat) for row in rows]
    first_round, first = fit("Ranking", rank, tables)

    related = [relations(page, first[:, index]) for index, page in enumerate(lists)]
    tables = [tables[row].beside(Table.joined([page.take(row) for page in related])) for row in rows]
    second_round, second = fit("Ranking again", rank, tables)

    scores = ((first + second) / 2).swapaxes(0, 1)
    of_wanted = sample.weight * is_wanted  # the others get no fields anyway
    for row, name in enumerate(card.fields):
        groups = np.stack([page.groups[row] for page in lists])
        card.thresholds[name] = fit_threshold(scores[:, row], right[row], groups, of_wanted)
    card.thresholds |= {name: threshold_of(name, examples) for name in taught}
    page_scorers, log_odds = fit_page_types(run, examples, lists, scores, sample)
    model = BoostedModel(card, shortlisted.shortlisters, words, first_round, second_round, page_scorers, taught)
    return model, list(map(prediction, lists, scores, log_odds))


def _given_the_kind(right: NDArray[np.int8], is_wanted: NDArray[np.bool_]) -> NDArray[np.int8]:
    """Ignores pages of other kinds for a field that nearly every wanted page has, such as a name.

    Its ranker would otherwise learn to doubt the page, which the page's type already does.
    """
    is_present, is_known = (right[:, is_wanted] == RIGHT).any(axis=-1), (right[:, is_wanted] != IGNORED).any(axis=-1)
    is_usual = is_present.sum(axis=-1) >= _NEARLY_ALL * is_known.sum(axis=-1)
    is_absent_elsewhere = ~is_wanted & ~(right == RIGHT).any(axis=-1)
    return np.where((is_usual[:, None] & is_absent_elsewhere)[..., None], IGNORED, right).astype(np.int8)


def _some_candidates(card: ModelCard, example: Example) -> list[tuple[Table, NDArray[np.bool_]]]:
    """For each field, the right candidates and some of the wrong ones."""
    tree, random = example.tree(), np.random.default_rng(card.settings["seed"])
    samples = []
    for (name, kind), (candidates, table) in zip(card.fields.items(), describe(tree, card, {}), strict=True):
        grades = grade(example, tree, name, kind, candidates.nodes, candidates.spans)
        wrong = random.permutation(np.flatnonzero(grades == WRONG))[:_WRONG_CANDIDATES]
        kept = np.append(np.flatnonzero(grades == RIGHT), wrong)
        samples.append((table.take(kept), grades[kept] == RIGHT))
    return samples


def _graded_shortlists(
    card: ModelCard, shortlisters: Mapping[str, Forest], taught: Taught, example: Example
) -> tuple[Shortlists, NDArray[np.int8]]:
    tree = example.tree()
    lists = make_shortlists(tree, card, shortlisters, for_page(taught, example))
    grades = np.full(lists.present.shape, IGNORED, dtype=np.int8)
    for row, (name, kind) in enumerate(card.fields.items()):
        present = lists.present[row]
        grades[row, present] = grade(example, tree, name, kind, lists.nodes[row, present], lists.spans[row, present])
    return lists, grades


def _longest_text(examples: Sequence[Example], fields: Fields) -> int:
    texts = [name for name, kind in fields.items() if kind == FieldType.TEXT]
    labels = (example.page.fields.get(name) for example in examples for name in texts)
    lengths = [len(value) for truth in labels if truth for value in truth.values]
    return max(LONGEST_TEXT, 2 * int(np.percentile(lengths or [0], 95)))
