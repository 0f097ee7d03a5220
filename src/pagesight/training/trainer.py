"""The one trainer. Each ranker learns from what the rankers before it give for shops that they have not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted import BoostedModel
from pagesight.models.weights_file import Key
from pagesight.ranking.candidates import Shortlist
from pagesight.ranking.chances import standing
from pagesight.ranking.forest import Forest
from pagesight.ranking.linear import linear_scores
from pagesight.ranking.ranker import WORDS, Ranker, Ranking, Shortlister
from pagesight.ranking.table import Table, common_columns, table_of_sparse
from pagesight.ranking.words import Words
from pagesight.training.examples import Example
from pagesight.training.fitting import MANY_PAGES, STUDENT, Sample, Settings, fit_forest, fit_small_forest, fit_words
from pagesight.training.losses import WRONG, Grades
from pagesight.training.runs import Run, sample_of

_POOR, _POOR_ROWS = 0.1, 60  # a grade below this is poor, and a shortlister learns from so many of a page's

Rows = tuple[Table, NDArray[Any]]  # with their grades


class Graded(NamedTuple):
    """One page's candidates for one ranker."""

    shortlist: Shortlist
    right: NDArray[Any]  # from WRONG to RIGHT, or IGNORED
    weight: Any = 1.0


class Lesson(NamedTuple):
    """How one ranker is to learn."""

    settings: Settings
    are_rivals: bool = True  # whether one of the candidates is to be chosen, or each is judged alone
    absence: float = 0  # how much each page also counts as one that lacks the field
    word_penalty: float = 6  # on the squares of the words' weights
    second_opinions: Sequence[Settings] = ()  # further learners, whose scores are averaged with the first one's
    student: Settings | None = STUDENT  # None keeps the folds' forests


class Trainer:
    def __init__(self, run: Run, model: BoostedModel, examples: Sequence[Example]):
        """It adds to the model."""
        self.run, self.model, self.examples = run, model, examples
        self.sample = sample_of(examples, model.card.settings["seed"])
        self.has_many_pages = len(examples) >= MANY_PAGES

    def learn_forests(
        self, stage: str, settings: Settings, describe: Callable[[Any], Mapping[Key, Rows]], pages: Sequence[Any]
    ) -> dict[Key, Forest]:
        """Pruners' or shortlisters'. They are small, so of many pages a half will do."""
        if len(pages) > 2 * MANY_PAGES:
            half = np.random.default_rng([self.sample.seed, len(stage)]).permutation(len(pages))[::2]
            pages = [pages[place] for place in np.sort(half)]
        by_key = _by_key(dict(enumerate(self.run(f"Describing pages to {stage}", describe, pages))))
        tables = [Table.joined([table for table, _ in rows.values()]) for rows in by_key.values()]
        rights = [np.concatenate([right for _, right in rows.values()]) for rows in by_key.values()]
        fit = partial(fit_small_forest, settings, seed=self.sample.seed)
        return dict(zip(by_key, self.run(f"Learning to {stage}", fit, tables, rights), strict=True))

    def learn_rankers(
        self,
        stage: str,
        pages: Mapping[int, Mapping[Key, Graded]],
        lesson_for: Callable[[Key], Lesson],
        shortlisters: Mapping[Key, Shortlister] = {},
    ) -> dict[int, dict[str, Ranking]]:
        """By example, like `pages`: each one's rankings by folds that never saw its shop, under their keys' names."""
        by_key, rankings = _by_key(pages), {index: dict[str, Ranking]() for index in pages}
        lessons = list(map(lesson_for, by_key))
        inputs = list(map(_joined, by_key.values(), lessons))
        fitted = self.run(stage, partial(_fit, self.sample), inputs, lessons)
        for (key, graded), (ranker, of_words, scores) in zip(by_key.items(), fitted, strict=True):
            self.model.rankers[key], start = replace(ranker, shortlister=shortlisters.get(key)), 0
            for index, (shortlist, _, _) in graded.items():
                rows = slice(start, start := start + len(shortlist))
                table = Table(of_words.columns, of_words.rows[rows])
                table = shortlist.table.beside(table) if shortlist.table else table
                rankings[index][key[1]] = Ranking(shortlist, table, scores[rows])
        return rankings


def some_rows(table: Table, grades: NDArray[Any], tempting: Any = ()) -> Rows:
    """What a pruner or shortlister learns from: the good candidates, some poor ones, and any tempting ones."""
    poor = np.random.default_rng(len(grades)).permutation(np.flatnonzero((grades >= WRONG) & (grades < _POOR)))
    kept = np.union1d(np.flatnonzero(grades >= _POOR), [*poor[:_POOR_ROWS], *tempting]).astype(np.intp)
    return table.take(kept), grades[kept]


def _by_key(pages: Mapping[int, Mapping[Key, Any]]) -> dict[Key, dict[int, Any]]:
    by_key: dict[Key, dict[int, Any]] = {}
    for index, of_page in pages.items():
        for key, entry in of_page.items():
            by_key.setdefault(key, {})[index] = entry
    return by_key


class _Inputs(NamedTuple):
    table: Table
    words: list[Words]
    contests: NDArray[np.intp]
    grades: Grades


def _joined(pages: Mapping[int, Graded], lesson: Lesson) -> _Inputs:
    shortlists = [graded.shortlist for graded in pages.values()]
    if tables := [shortlist.table for shortlist in shortlists if shortlist.table]:
        table = Table.joined(tables)
    else:
        features = [given for shortlist in shortlists for given in shortlist.features]
        table = table_of_sparse(features, common_columns(features))
    page = np.repeat(list(pages), list(map(len, shortlists)))
    on_page = np.concatenate([shortlist.contest_numbers for shortlist in shortlists])
    contests = np.unique(page * (on_page.max(initial=0) + 1) + on_page, return_inverse=True)[1]
    grades = Grades(
        page,
        np.concatenate([graded.right for graded in pages.values()]),
        contests if lesson.are_rivals else None,
        np.concatenate([np.broadcast_to(graded.weight, len(graded.right)) for graded in pages.values()]),
        linear_scores(table),
        lesson.absence,
    )
    return _Inputs(table, [words for shortlist in shortlists for words in shortlist.words], contests, grades)


def _fit(sample: Sample, inputs: _Inputs, lesson: Lesson) -> tuple[Ranker, Table, NDArray[Any]]:
    """With each row's features of its words, and its score."""
    (table, words, contests, grades), weights = inputs, None
    of_words = Table((), np.zeros((len(table.rows), 0), dtype=np.float32))
    if words:
        weights, by_words = fit_words(words, grades, sample, lesson.word_penalty)
        of_words = standing(WORDS, by_words, contests)
    table = Table(table.columns + of_words.columns, np.hstack([table.rows, of_words.rows]))
    forest, scores = fit_forest(table, grades, sample, lesson.settings, *lesson.second_opinions, student=lesson.student)
    return Ranker(forest, weights), of_words, scores
