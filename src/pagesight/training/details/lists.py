"""Learning lists and long texts: which containers to shortlist, which are right, and which of their members."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagesight.common.errors import PagesightError
from pagesight.datasets import scoring
from pagesight.models import ModelCard
from pagesight.models.calibration import EVEN, from_markup, view_of
from pagesight.models.details.assembly import assemble, size_of
from pagesight.models.details.lists import ListModel, Survey, Words, anchors_of
from pagesight.models.forest import Forest, Scorer, Table
from pagesight.models.ranking import logistic
from pagesight.models.taught.exemplars import Exemplars
from pagesight.products.fallbacks import FROM_MARKUP
from pagesight.training.boosted.validation import Outcome, is_scored
from pagesight.training.calibration import Trial
from pagesight.training.details.pages import PointedPage
from pagesight.training.details.targets import container_grades, member_grades
from pagesight.training.fitting import RANKER, Sample, fit_scorer, fit_shortlister
from pagesight.training.losses import RIGHT, Grades
from pagesight.training.runs import Run
from pagesight.training.taught import Sighting, exemplars_of, origin_of, sight

_SETTINGS = RANKER | {"num_iterations": 200, "learning_rate": 0.08, "num_leaves": 14, "min_sum_hessian_in_leaf": 1}
_SOME_CONTAINERS = 80  # of a page's poor ones, that a shortlister learns from

ByField = dict[str, Any]


class Rows(NamedTuple):
    """One page's containers or members, for one field."""

    places: NDArray[np.intp]  # in its survey
    table: Table
    words: Words
    right: NDArray[Any]
    weight: NDArray[Any]


def train_lists(
    run: Run, card: ModelCard, names: Sequence[str], pages: Sequence[PointedPage], sample: Sample
) -> tuple[dict[str, ListModel], list[Outcome]]:
    pages = [page for page in pages if any(map(page.teaches, names))]
    exemplars = _exemplars(run, card, [name for name in names if not card.schema[name].role], pages)
    pages = [replace(page, exemplars=exemplars) for page in pages]

    shortlisters = _fit_shortlisters(run, card, names, pages, sample.seed)
    found = run("Shortlisting containers", partial(_containers, card, shortlisters), pages)
    containers, chances = _fit_stage(run, "Scoring containers", names, pages, found, sample)
    found = run("Describing members", partial(_members, card), pages, chances)
    members, chances = _fit_stage(run, "Scoring members", names, pages, found, sample)

    scored = [pair for pair in zip(pages, chances, strict=True) if _is_scored(pair[0], names)]
    outcomes = run("Scoring lists", partial(_outcome, card), *zip(*scored, strict=True))
    models = {
        name: ListModel(shortlisters[name], containers[name], members[name], exemplars.get(name)) for name in names
    }
    return models, outcomes


def _exemplars(run: Run, card: ModelCard, names: Sequence[str], pages: Sequence[PointedPage]) -> dict[str, Exemplars]:
    found = run("Finding exemplars", partial(_sightings, card, names), pages) if names else []
    return {name: exemplars_of(name, [page[name] for page in found if name in page]) for name in names}


def _sightings(card: ModelCard, names: Sequence[str], page: PointedPage) -> dict[str, Sighting]:
    tree, found = page.example.tree(), {}
    for name in filter(page.teaches, names):
        survey = Survey(tree, card.schema[name].type, {}, Exemplars.none())
        found[name] = sight(page.example, survey.views(), member_grades(survey, page.truth(name)) == RIGHT)
    return found


def _fit_shortlisters(
    run: Run, card: ModelCard, names: Sequence[str], pages: Sequence[PointedPage], seed: int
) -> dict[str, Forest]:
    some = run("Describing containers", partial(_some_containers, card, names, seed), pages)
    tables = [Table.joined([page[name][0] for page in some if name in page]) for name in names]
    rights = [np.concatenate([page[name][1] for page in some if name in page]) for name in names]
    if unmatched := [name for name, right in zip(names, rights, strict=True) if not right.any()]:
        raise PagesightError(f"No page shows any of the members that its label gives {unmatched[0]}.")
    forests = run("Learning to shortlist", partial(fit_shortlister, seed=seed), tables, rights)
    return dict(zip(names, forests, strict=True))


def _fit_stage(
    run: Run,
    stage: str,
    names: Sequence[str],
    pages: Sequence[PointedPage],
    found: Sequence[Mapping[str, Rows]],
    sample: Sample,
) -> tuple[dict[str, Scorer], list[ByField]]:
    """Each field's scorer, and for each page and field, its rows' places and chances."""
    by_page = {page.index: rows for page, rows in zip(pages, found, strict=True)}
    by_field = [{index: rows[name] for index, rows in by_page.items() if name in rows} for name in names]
    fitted = dict(zip(names, run(stage, partial(_fit, sample), by_field), strict=True))
    chances = [{name: fitted[name][1][index] for name in rows} for index, rows in by_page.items()]
    return {name: scorer for name, (scorer, _) in fitted.items()}, chances


def _is_scored(page: PointedPage, names: Sequence[str]) -> bool:
    """Labels from markup can be scored only on a view that hides it."""
    return is_scored(page.example) or any(page.teaches(name) and page.is_labelled_from_markup(name) for name in names)


def _surveys(card: ModelCard, names: Iterable[str], page: PointedPage) -> Iterator[tuple[str, Survey]]:
    tree, readings = page.read(card)
    for name in filter(page.teaches, names):
        exemplars = page.exemplars[name].without(origin_of(page.example)) if name in page.exemplars else None
        yield name, Survey(tree, card.schema[name].type, anchors_of(card, readings), exemplars)


def _some_containers(card: ModelCard, names: Sequence[str], seed: int, page: PointedPage) -> ByField:
    found = {}
    for name, survey in _surveys(card, names, page):
        grades = container_grades(survey, page.truth(name))
        poor = np.random.default_rng(seed).permutation(np.flatnonzero(grades < 0.1))[:_SOME_CONTAINERS]
        kept = np.append(np.flatnonzero(grades >= 0.1), poor)
        found[name] = survey.container_table().take(kept), grades[kept]
    return found


def _containers(card: ModelCard, shortlisters: Mapping[str, Forest], page: PointedPage) -> dict[str, Rows]:
    found = {}
    for name, survey in _surveys(card, shortlisters, page):
        places, table, words = survey.shortlist(shortlisters[name])
        found[name] = Rows(
            places, table, words, container_grades(survey, page.truth(name))[places], np.ones(len(places))
        )
    return found


def _members(card: ModelCard, page: PointedPage, containers: ByField) -> dict[str, Rows]:
    found = {}
    for name, survey in _surveys(card, containers, page):
        places, table, words = survey.likely_members(*containers[name])
        # A page counts the same however many members it has, and a line of a long text by its length.
        sizes = np.sqrt([size_of(survey.kind, survey.members[place].value) for place in places])
        weight = sizes / max(1, sizes.sum()) * min(len(places), 10)
        found[name] = Rows(places, table, words, member_grades(survey, page.truth(name))[places], weight)
    return found


def _fit(sample: Sample, pages: Mapping[int, Rows]) -> tuple[Scorer, dict[int, tuple[Any, Any]]]:
    places, tables, words, rights, weights = zip(*pages.values(), strict=True)
    sizes = list(map(len, places))
    grades = Grades(
        np.repeat(list(pages), sizes), np.concatenate(rights), are_rivals=False, weight=np.concatenate(weights)
    )
    scorer, scores = fit_scorer(
        Table.joined(tables), [row for page in words for row in page], grades, sample, _SETTINGS
    )
    chances = np.split(logistic(scores), np.cumsum(sizes)[:-1])
    return scorer, dict(zip(pages, zip(places, chances, strict=True), strict=True))


def _outcome(card: ModelCard, page: PointedPage, members: ByField) -> Outcome:
    outcome = Outcome(page.example, {}, [], {})
    names = [name for name in members if is_scored(page.example) or page.is_labelled_from_markup(name)]
    for name, survey in _surveys(card, names, page):
        (places, chances), spec, truth, view = members[name], card.schema[name], page.truth(name), view_of(survey.tree)
        found = assemble(
            survey.tree,
            spec,
            list(zip([survey.members[place] for place in places], chances, strict=True)),
            survey.members,
        )
        f1 = scoring.member_f1(spec.type, found.option.value, truth) if found and truth else 0
        outcome.counts[name] = scoring.Counts.of(found=bool(found), hit=f1, present=bool(truth))
        if found:
            outcome.trials.append(Trial(name, view, found.score, f1 >= scoring.RIGHT_ENOUGH))
            outcome.found[name] = str(found.option.value)
        if truth and spec.role in FROM_MARKUP and (marked := FROM_MARKUP[spec.role](survey.tree)):
            outcome.trials.append(
                Trial(
                    from_markup(name), view, EVEN, scoring.member_f1(spec.type, marked, truth) >= scoring.RIGHT_ENOUGH
                )
            )
    return outcome
