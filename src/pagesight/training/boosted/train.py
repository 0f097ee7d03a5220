"""The stages of the default model, each trained on what the one before it gives for unseen shops."""

from collections.abc import Callable, Mapping, Sequence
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
from pagesight.training import fitting
from pagesight.training.boosted.page_types import fit_page_types
from pagesight.training.boosted.targets import grade
from pagesight.training.boosted.thresholds import fit_threshold
from pagesight.training.examples import Example
from pagesight.training.losses import IGNORED, RIGHT, WRONG, Grades
from pagesight.training.runs import Run, sample_of
from pagesight.values import FieldType

_NEARLY_ALL = 0.95
_WRONG_CANDIDATES = 50  # of a page and field, that a shortlister learns from

Fields = Mapping[str, FieldType]


def train_boosted(
    run: Run, examples: Sequence[Example], fields: Fields, *, name: str, seed: int
) -> tuple[BoostedModel, list[Prediction]]:
    """Also gives each page's prediction by folds that never saw its shop."""
    card = ModelCard(name, BOOSTED, dict(fields), {})
    card.settings = {
        "feature_version": FEATURE_VERSION,
        "seed": seed,
        "pages": sum(not example.is_copy for example in examples),
        "longest_text": _longest_text(examples, fields),
    }
    shortlisters = _fit_shortlisters(run, card, examples)
    lists, grades = zip(*run("Shortlisting", partial(_graded_shortlists, card, shortlisters), examples), strict=True)
    return _fit_rankers(run, card, shortlisters, examples, lists, np.stack(grades, axis=1))


def _fit_shortlisters(run: Run, card: ModelCard, examples: Sequence[Example]) -> dict[str, Forest]:
    some = [example for index, example in enumerate(examples) if not example.is_copy or index % 3 == 0]
    tables, rights = [], []
    for of_field in zip(*run("Describing pages", partial(_some_candidates, card), some), strict=True):
        tables.append(Table.joined([table for table, _ in of_field]))
        rights.append(np.concatenate([right for _, right in of_field]))
    forests = run("Learning to shortlist", partial(fitting.fit_shortlister, seed=card.settings["seed"]), tables, rights)
    return dict(zip(card.fields, forests, strict=True))


def _fit_rankers(
    run: Run,
    card: ModelCard,
    shortlisters: dict[str, Forest],
    examples: Sequence[Example],
    lists: Sequence[Shortlists],
    right: NDArray[np.int8],
) -> tuple[BoostedModel, list[Prediction]]:
    """`right`, like all scores here, is (fields, pages, candidates)."""
    rows, sample = range(len(card.fields)), sample_of(examples, card.settings["seed"])
    is_wanted = np.array([example.page.is_wanted for example in examples])
    right = _given_the_kind(right, is_wanted)
    grades = [Grades(np.arange(len(examples)).repeat(LENGTH), right[row].ravel()) for row in rows]

    def fit(stage: str, learner: Callable[..., Any], inputs: Sequence[Any]) -> tuple[dict[str, Any], NDArray[Any]]:
        fitted = dict(zip(card.fields, run(stage, partial(learner, sample=sample), inputs, grades), strict=True))
        scores = np.reshape([scores for _, scores in fitted.values()], right.shape)
        return {name: learnt for name, (learnt, _) in fitted.items()}, scores

    contexts = [[words for page in lists for words in page.words[row]] for row in rows]
    words, by_words = fit("Weighing words", fitting.fit_words, contexts)

    worded = standing("words'", by_words, np.stack([page.present for page in lists], axis=1))
    contrasted = [contrasts(page) for page in lists]
    worded = worded.beside(Table(contrasted[0].columns, np.stack([page.rows for page in contrasted], axis=1)))
    tables = [Table.joined([page.features[row] for page in lists]).beside(worded.take(row).flat) for row in rows]
    first_round, first = fit("Ranking", fitting.fit_forest, tables)

    related = [relations(page, first[:, index]) for index, page in enumerate(lists)]
    tables = [tables[row].beside(Table.joined([page.take(row) for page in related])) for row in rows]
    second_round, second = fit("Ranking again", fitting.fit_forest, tables)

    scores = ((first + second) / 2).swapaxes(0, 1)
    of_wanted = sample.weight * is_wanted  # the others get no fields anyway
    for row, name in enumerate(card.fields):
        groups = np.stack([page.groups[row] for page in lists])
        card.thresholds[name] = fit_threshold(scores[:, row], right[row], groups, of_wanted)
    page_scorers, log_odds = fit_page_types(run, examples, lists, scores, sample)
    model = BoostedModel(card, shortlisters, words, first_round, second_round, page_scorers)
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
    described, samples = describe(tree, card), []
    for name, kind in card.fields.items():
        candidates, table = described[kind]
        grades = grade(example, tree, name, kind, candidates.nodes, candidates.spans)
        wrong = random.permutation(np.flatnonzero(grades == WRONG))[:_WRONG_CANDIDATES]
        kept = np.append(np.flatnonzero(grades == RIGHT), wrong)
        samples.append((table.take(kept), grades[kept] == RIGHT))
    return samples


def _graded_shortlists(
    card: ModelCard, shortlisters: Mapping[str, Forest], example: Example
) -> tuple[Shortlists, NDArray[np.int8]]:
    tree = example.tree()
    lists = make_shortlists(tree, card, shortlisters)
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
