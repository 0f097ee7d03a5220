"""What the trainer needs to teach the fields that point at one value, and the page's type."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pagesight.fields.page_type import QUESTIONS, WANTED, Overview, overview_of, page_shortlist
from pagesight.fields.relations import second_round
from pagesight.models.boosted import BoostedModel, prediction
from pagesight.models.protocol import Prediction
from pagesight.models.weights_file import Key, Step
from pagesight.ranking.forest import Forest
from pagesight.ranking.linear import LINEAR_SCORE
from pagesight.ranking.ranker import Ranking, Shortlister
from pagesight.training.datasets.labels import LabelledPage
from pagesight.training.examples import Example
from pagesight.training.fitting import CORRECTOR, PRUNER, RANDOM_SPLITS, RANKER, SHORTLISTER, SMALL_STUDENT, STUDENT
from pagesight.training.grading import grade_parts
from pagesight.training.losses import IGNORED, RIGHT, WRONG
from pagesight.training.taught import absence_of, as_for_a_new_page, learn_pointed_fields, threshold_of
from pagesight.training.thresholds import fit_threshold
from pagesight.training.trainer import Graded, Lesson, Rows, Trainer, some_rows

_PRUNED = 26  # candidates of one type that get all their features
_MOST, _FEWEST, _FLOOR = 16, 4, -6  # of a shortlist, and the score that further candidates need
_NEARLY_ALL = 0.95
_OTHERS_WEIGHT = 1.7  # labels have few pages of other kinds, where a crawl meets many
_OF_ANOTHER_PAGE = 0.04  # how much such a page counts for the price and the button

_OF_MANY_PAGES = RANKER | RANDOM_SPLITS | {"num_iterations": 350, "feature_fraction": 0.2}
_OF_FEW_PAGE_TYPES = {
    "num_iterations": 200,
    "learning_rate": 0.07,
    "num_leaves": 10,
    "feature_fraction": 0.25,
    "lambda_l2": 3,
    "min_data_in_leaf": 10,
}
_OF_MANY_PAGE_TYPES = _OF_FEW_PAGE_TYPES | RANDOM_SPLITS | {"num_iterations": 300, "learning_rate": 0.1}


class Described(NamedTuple):
    """One page's shortlists, which are all that the rankers need of it."""

    graded: dict[Key, Graded]
    overview: Overview


def learn_pointed(trainer: Trainer) -> list[Prediction]:
    """Gives each example's prediction by folds that never saw its shop."""
    return learn_rounds(trainer, *describe_examples(trainer))


def describe_examples(trainer: Trainer) -> tuple[list[Described], dict[Key, Shortlister]]:
    model, examples = trainer.model, trainer.examples
    learn_pointed_fields(trainer)
    # A taught field's linear score is enough to shortlist by.
    nothing = Forest.from_lightgbm([{"leaf_value": 0.0}], [LINEAR_SCORE])
    shortlisters = {(Step.FIRST, name): Shortlister(nothing, _MOST, _MOST) for name in model.taught}
    if model.card.fields.keys() - model.taught.keys():
        if trainer.has_many_pages:
            forests = trainer.learn_forests("prune", PRUNER, partial(_rows_to_prune, model), examples)
            model.pruners |= {key: Shortlister(forest, _PRUNED, _PRUNED) for key, forest in forests.items()}
        forests = trainer.learn_forests("shortlist", SHORTLISTER, partial(_rows_to_shortlist, model), examples)
        fewest = _FEWEST if trainer.has_many_pages else _MOST
        shortlisters |= {key: Shortlister(forest, _MOST, fewest, _FLOOR) for key, forest in forests.items()}
    usual = [name for name in model.card.fields if _is_usual(name, examples)]
    return trainer.run("Shortlisting", partial(_described, model, shortlisters, usual), examples), shortlisters


def learn_rounds(
    trainer: Trainer, pages: Sequence[Described], shortlisters: Mapping[Key, Shortlister]
) -> list[Prediction]:
    model, examples = trainer.model, trainer.examples
    from_scratch = _OF_MANY_PAGES if trainer.has_many_pages else RANKER
    settings = CORRECTOR if model.taught.keys() >= model.card.fields.keys() else from_scratch
    absences = {name: absence_of(name, examples) for name in model.taught}

    def lesson_for(key: Key) -> Lesson:
        lesson = Lesson(settings, absence=absences.get(key[1], 0), student=SMALL_STUDENT)
        if model.card.schema[key[1]].role == "price" and trainer.has_many_pages:  # it has many rare kinds of rival
            return lesson._replace(second_opinions=[RANKER], student=STUDENT)
        return lesson

    first = trainer.learn_rankers(
        "Ranking", {index: page.graded for index, page in enumerate(pages)}, lesson_for, shortlisters
    )
    again = map(partial(_again, model.landmarks), pages, first.values())
    second = trainer.learn_rankers("Ranking again", dict(enumerate(again)), lesson_for)
    pointed = list(map(model.settled, first.values(), second.values()))

    weights = trainer.sample.weight * [example.page.is_wanted for example in examples]  # others get no fields anyway
    for name in model.card.fields:
        rankings, grades = [page[name] for page in pointed], [page.graded[Step.FIRST, name].right for page in pages]
        model.card.thresholds[name] = (
            threshold_of(name, examples) if name in model.taught else fit_threshold(rankings, grades, weights)
        )
    return list(map(prediction, pointed, _learn_page_types(trainer, pages, pointed)))


def _rows_to_prune(model: BoostedModel, example: Example) -> dict[Key, Rows]:
    """A candidate is to be kept if it is right for any field of its type."""
    tree, pools, grades = example.tree(), {}, defaultdict(list)
    for name, pool in model.pointed_pools(tree).items():
        if name not in model.taught:
            pools[pool.kind] = pool
            grades[pool.kind].append(grade_parts(example, tree, name, pool.kind, pool.parts))
    merged = {
        kind: np.where(np.max(of_fields, axis=0) == RIGHT, RIGHT, np.min(of_fields, axis=0))
        for kind, of_fields in grades.items()
    }
    return {(Step.FIRST, kind): some_rows(pool.quick_table(), merged[kind]) for kind, pool in pools.items()}


def _rows_to_shortlist(model: BoostedModel, example: Example) -> dict[Key, Rows]:
    tree = example.tree()
    return {
        (Step.FIRST, name): some_rows(pool.table, grade_parts(example, tree, name, pool.kind, pool.parts))
        for name, pool in model.pointed_pools(tree).items()
        if name not in model.taught
    }


def _described(
    model: BoostedModel, shortlisters: Mapping[Key, Shortlister], usual: Collection[str], example: Example
) -> Described:
    tree, graded = example.tree(), {}
    for name, pool in as_for_a_new_page(model, example).pointed_pools(tree).items():
        places = shortlisters[Step.FIRST, name](pool.table)
        right = grade_parts(example, tree, name, pool.kind, pool.parts.take(places))
        if name in usual and not example.page.is_wanted and not (right == RIGHT).any():
            right[:] = IGNORED  # or the ranker would learn to doubt the page, which the page's type already does
        graded[Step.FIRST, name] = Graded(pool.shortlist(places), right, _weight_of(model, name, example))
    return Described(graded, overview_of(tree))


def _weight_of(model: BoostedModel, name: str, example: Example) -> float:
    """A ranker that learns much from carts and listings doubts a product's only price, and gives none."""
    is_of_the_offer = model.card.schema[name].role in ("price", "add_to_cart")
    return _OF_ANOTHER_PAGE if is_of_the_offer and not example.page.is_wanted else 1


def _is_usual(name: str, examples: Sequence[Example]) -> bool:
    """Whether nearly every wanted page has the field, as it has a name."""
    labels = [
        example.page.fields[name] for example in examples if example.page.is_wanted and name in example.page.fields
    ]
    return sum(map(bool, labels)) >= _NEARLY_ALL * len(labels)


def _again(landmarks: Sequence[str], page: Described, first: Mapping[str, Ranking]) -> dict[Key, Graded]:
    shortlists = second_round(first, page.overview.outline, landmarks).items()
    return {(Step.SECOND, name): page.graded[Step.FIRST, name]._replace(shortlist=again) for name, again in shortlists}


def _learn_page_types(
    trainer: Trainer, pages: Sequence[Described], pointed: Sequence[Mapping[str, Ranking]]
) -> Iterable[dict[str, Ranking]]:
    """Each question that the labels answer both ways gets a ranker."""
    labelled = [example.page for example in trainer.examples]
    questions = [question for question in QUESTIONS if {RIGHT, WRONG} <= {_answer(page, question) for page in labelled}]
    graded = {}
    for index, (page, described, rankings) in enumerate(zip(labelled, pages, pointed, strict=True)):
        shortlist = page_shortlist({name: rankings[name] for name in trainer.model.landmarks}, described.overview)
        weight = 1 if page.is_wanted else _OTHERS_WEIGHT
        graded[index] = {
            (Step.PAGE, question): Graded(shortlist, np.array([_answer(page, question)]), weight)
            for question in questions
        }
    # With one row a page, a distilled forest would save little time, and it strays on unusual pages.
    settings = _OF_MANY_PAGE_TYPES if trainer.has_many_pages else _OF_FEW_PAGE_TYPES
    lesson = Lesson(settings, are_rivals=False, student=None)
    return trainer.learn_rankers("Telling pages apart", graded, lambda _: lesson).values()


def _answer(page: LabelledPage, question: str) -> int:
    if question == WANTED:
        return RIGHT if page.is_wanted else WRONG
    if page.is_wanted or not page.page_type:
        return IGNORED
    return RIGHT if page.page_type == question else WRONG
