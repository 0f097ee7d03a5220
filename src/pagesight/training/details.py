"""What the trainer needs to teach facts, lists and long texts, beside what was pointed at on unseen shops."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.common.errors import PagesightError
from pagesight.fields.assembly import assemble, size_of
from pagesight.fields.facts import fact_shortlist
from pagesight.fields.lists import ListPool, possible_regions
from pagesight.fields.product.declaration import product_field
from pagesight.fields.taught.exemplars import Exemplars
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.models.weights_file import Key, Step
from pagesight.products.subject import Subject
from pagesight.ranking.calibration import EVEN, from_markup, view_of
from pagesight.ranking.candidates import Shortlist
from pagesight.ranking.decoders import one_of
from pagesight.ranking.ranker import Ranking, Shortlister
from pagesight.ranking.table import Table
from pagesight.reading.answers import answer
from pagesight.reading.details import split_rating
from pagesight.record.keys import Field
from pagesight.training.calibration import Trial
from pagesight.training.datasets import scoring
from pagesight.training.datasets.cache import View
from pagesight.training.datasets.labels import Truth
from pagesight.training.examples import Example
from pagesight.training.fitting import MANY_PAGES, PRUNER, RANDOM_SPLITS, RANKER, SHORTLISTER
from pagesight.training.grading import container_grades, member_grades
from pagesight.training.losses import RIGHT
from pagesight.training.taught import Sighting, as_for_a_new_page, learn_exemplars, sight
from pagesight.training.trainer import Graded, Lesson, Rows, Trainer, some_rows
from pagesight.training.validation import Outcome, is_scored

_REGIONS = (24, 4, -3.5)  # at most, at least, and the score that further ones need
_CONTAINERS = (12, 3, -4)  # likewise
_LARGEST = 15  # regions of each page that a pruner learns from, since one that it wrongly keeps costs much time
_FACTS_TREES = RANKER | {"num_leaves": 10, "feature_fraction": 0.3, "min_sum_hessian_in_leaf": 0.3, "lambda_l2": 3}
_LISTS_TREES = {"num_iterations": 200, "learning_rate": 0.08, "num_leaves": 14, "min_sum_hessian_in_leaf": 1}
_OF_FACTS = Lesson(
    _FACTS_TREES | {"num_iterations": 150},
    word_penalty=3,
    second_opinions=[_FACTS_TREES | RANDOM_SPLITS | {"num_iterations": 300}],
)
_OF_FEW_LISTS = Lesson(RANKER | _LISTS_TREES, are_rivals=False)
_OF_MANY_LISTS = _OF_FEW_LISTS._replace(
    second_opinions=[RANKER | _LISTS_TREES | RANDOM_SPLITS | {"num_iterations": 300, "learning_rate": 0.1}]
)


@dataclass(frozen=True)
class PointedPage:
    """A labelled page, with what a model that never saw its shop has pointed at."""

    example: Example
    prediction: Prediction
    facts: Sequence[str]  # that it teaches, like the next
    lists: Sequence[str]

    def truth(self, name: str) -> Truth | None:
        return self.example.page.fields[name]

    def subject(self, card: ModelCard) -> Subject:
        """As if the page had been taken for one of its kind, which it is."""
        tree = self.example.tree()
        return Subject(tree, answer(tree, card, replace(self.prediction, probability=None), raw=True).readings)

    def pools(self, model: BoostedModel, subject: Subject | None = None) -> dict[str, ListPool]:
        subject, model = subject or self.subject(model.card), as_for_a_new_page(model, self.example)
        return {name: model.list_pool(name, subject.tree, subject.readings) for name in self.lists}


def learn_details(trainer: Trainer, predictions: Sequence[Prediction]) -> list[Outcome]:
    model, pages = trainer.model, _teaching_pages(trainer.model.card, trainer.examples, predictions)
    with_lists = {index: page for index, page in pages.items() if page.lists}
    shortlisters = _learn_to_shortlist(trainer, list(with_lists.values())) if with_lists else {}
    of_lists = _OF_MANY_LISTS if len(with_lists) >= MANY_PAGES else _OF_FEW_LISTS

    graded = dict(
        zip(
            pages,
            trainer.run("Describing details", partial(_graded, model, shortlisters), list(pages.values())),
            strict=True,
        )
    )
    shown = {key[1] for page in graded.values() for key, one in page.items() if one.right.any()}
    if unseen := {name for _, name in shortlisters} - shown:
        raise PagesightError(f"No page shows any of the members that its label gives {min(unseen)}.")
    rankings = trainer.learn_rankers(
        "Ranking details", graded, lambda key: _OF_FACTS if key[0] == Step.FACT else of_lists, shortlisters
    )
    outcomes = [
        _fact_outcome(page, name, rankings[index][name], graded[index][Step.FACT, name].right)
        for index, page in pages.items()
        for name in page.facts
        if is_scored(page.example)
    ]

    containers = [{name: _bare(rankings[index][name]) for name in page.lists} for index, page in with_lists.items()]
    found = trainer.run("Describing members", partial(_graded_members, model), list(with_lists.values()), containers)
    rankings = trainer.learn_rankers("Ranking members", dict(zip(with_lists, found, strict=True)), lambda _: of_lists)
    scored = {index: page for index, page in with_lists.items() if _scored_lists(page)}
    members = [{name: _bare(rankings[index][name]) for name in _scored_lists(page)} for index, page in scored.items()]
    return outcomes + trainer.run("Scoring lists", partial(_list_outcome, model), list(scored.values()), members)


def _teaching_pages(
    card: ModelCard, examples: Sequence[Example], predictions: Sequence[Prediction]
) -> dict[int, PointedPage]:
    """By example. Details lean little on layout, so a phone's view adds nothing."""
    pages, untaught = {}, set(card.details)
    for index, (example, prediction) in enumerate(zip(examples, predictions, strict=True)):
        labels = {name: example.page.fields[name] for name in card.details if name in example.page.fields}
        names = [name for name, truth in labels.items() if not (truth and truth.hide_markup and example.has_markup)]
        if names and example.page.is_wanted and example.view != View.PHONE:
            lists = [name for name in names if card.schema[name].has_members]
            pages[index] = PointedPage(example, prediction, [name for name in names if name not in lists], lists)
            untaught -= {name for name in names if labels[name]}
    if untaught:
        raise PagesightError(f"No page teaches {min(untaught)}. Labels that hide the markup need --augment.")
    return pages


def _learn_to_shortlist(trainer: Trainer, pages: Sequence[PointedPage]) -> dict[Key, Shortlister]:
    model, card = trainer.model, trainer.model.card
    if taught := [name for name in card.details if not card.schema[name].role]:
        learn_exemplars(trainer, partial(_sightings, card, taught), pages)
    if has_many := len(pages) >= MANY_PAGES:
        forests = trainer.learn_forests("prune lists", PRUNER, partial(_rows_to_prune, model), pages)
        model.pruners |= {key: Shortlister(forest, *_REGIONS) for key, forest in forests.items()}
    forests = trainer.learn_forests("shortlist containers", SHORTLISTER, partial(_rows_to_shortlist, model), pages)
    most, fewest, floor = _CONTAINERS
    return {key: Shortlister(forest, most, fewest if has_many else most, floor) for key, forest in forests.items()}


def _sightings(card: ModelCard, names: Collection[str], page: PointedPage) -> dict[str, Sighting]:
    tree, found = page.example.tree(), {}
    for name in (name for name in page.lists if name in names):
        pool = ListPool(tree, card.schema[name].type, (), Exemplars.none())
        found[name] = sight(page.example, pool.views(), member_grades(pool, page.truth(name)) == RIGHT)
    return found


def _rows_to_prune(model: BoostedModel, page: PointedPage) -> dict[Key, Rows]:
    """A taught list is not pruned, since likeness to its exemplars is no quick feature."""
    rows = {}
    for name, pool in page.pools(model).items():
        if name not in model.taught:
            regions = possible_regions(pool.tree)
            largest = np.argsort(regions - pool.tree.end[regions])[:_LARGEST]
            grades = container_grades(pool, regions, page.truth(name))
            rows[Step.CONTAINERS, name] = some_rows(pool.quick_table(), grades, largest)
    return rows


def _rows_to_shortlist(model: BoostedModel, page: PointedPage) -> dict[Key, Rows]:
    return {
        (Step.CONTAINERS, name): some_rows(pool.table, container_grades(pool, pool.containers, page.truth(name)))
        for name, pool in page.pools(model).items()
    }


def _graded(model: BoostedModel, shortlisters: Mapping[Key, Shortlister], page: PointedPage) -> dict[Key, Graded]:
    subject = page.subject(model.card)
    graded = {(Step.FACT, name): _graded_fact(model.card, subject, name, page.truth(name)) for name in page.facts}
    for name, pool in page.pools(model, subject).items():
        places = shortlisters[Step.CONTAINERS, name](pool.table)
        right = container_grades(pool, pool.containers[places], page.truth(name))
        graded[Step.CONTAINERS, name] = Graded(pool.shortlist(places), right)
    return graded


def _graded_fact(card: ModelCard, subject: Subject, name: str, truth: Truth | None) -> Graded:
    """Its context is what calibration needs: the page's view, and whether each candidate is disputed."""
    declaration = product_field(name)
    candidates, dispute = declaration.candidates(subject) if declaration.candidates else [], declaration.dispute
    fields = [Field(**split_rating(one.value), confidence=1, origin=one.origin) for one in candidates]
    right = [bool(truth and scoring.agreement(card.schema[name].type, field, truth)) for field in fields]
    context = view_of(subject.tree), [bool(dispute and dispute(subject, one.value)) for one in candidates]
    return Graded(replace(fact_shortlist(candidates), context=context), np.array(right, dtype=float))


def _graded_members(model: BoostedModel, page: PointedPage, containers: Mapping[str, Ranking]) -> dict[Key, Graded]:
    graded = {}
    for name, pool in page.pools(model).items():
        members = pool.likely_members(containers[name])
        # A page counts the same however many members it has, and a line of a long text by its length.
        sizes = np.sqrt([size_of(pool.kind, member.value) for member in members.candidates])
        weight = sizes / max(1, sizes.sum()) * min(len(members), 10)
        graded[Step.MEMBERS, name] = Graded(members, member_grades(pool, page.truth(name))[members.context], weight)
    return graded


def _bare(ranking: Ranking) -> Ranking:
    """Without its features and words, which need not travel to a worker again."""
    return Ranking(
        Shortlist(ranking.shortlist.candidates, None), Table((), np.zeros((0, 0), np.float32)), ranking.scores
    )


def _scored_lists(page: PointedPage) -> list[str]:
    """Labels from markup can be scored only on a view that hides it."""
    return [
        name for name in page.lists if is_scored(page.example) or ((truth := page.truth(name)) and truth.hide_markup)
    ]


def _fact_outcome(page: PointedPage, name: str, ranking: Ranking, right: NDArray[Any]) -> Outcome:
    choice, (view, are_disputed) = one_of(ranking), ranking.shortlist.context
    if not (best := choice.best(product_field(name).needed)):
        return Outcome(
            page.example, {name: scoring.Counts.of(found=False, hit=0, present=bool(page.truth(name)))}, [], {}
        )
    is_right = bool(right[choice.places[0]])
    counts = scoring.Counts.of(found=True, hit=is_right, present=bool(page.truth(name)))
    trial = Trial(name, view, best.score, is_right, are_disputed[choice.places[0]])
    return Outcome(page.example, {name: counts}, [trial], {name: str(best.value)})


def _list_outcome(model: BoostedModel, page: PointedPage, members: Mapping[str, Ranking]) -> Outcome:
    outcome, pools = Outcome(page.example, {}, [], {}), page.pools(model)
    for name, ranking in members.items():
        pool, truth, read_markup = pools[name], page.truth(name), product_field(model.card.schema[name].role).declared
        found, view = assemble(pool, ranking), view_of(pool.tree)
        f1 = scoring.member_f1(pool.kind, found.value, truth) if found and truth else 0
        outcome.counts[name] = scoring.Counts.of(found=bool(found), hit=f1, present=bool(truth))
        if found:
            outcome.trials.append(Trial(name, view, found.score, f1 >= scoring.RIGHT_ENOUGH))
            outcome.found[name] = str(found.value)
        if truth and read_markup and (marked := read_markup(pool.tree)):
            is_right = scoring.member_f1(pool.kind, marked, truth) >= scoring.RIGHT_ENOUGH
            outcome.trials.append(Trial(from_markup(name), view, EVEN, is_right))
    return outcome
