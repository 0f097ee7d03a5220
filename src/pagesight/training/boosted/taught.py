"""The first stages for taught fields, before any shortlist: their exemplars, and then their linear scores."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.models import ModelCard
from pagesight.models.forest import Table
from pagesight.models.taught.exemplars import LIKE
from pagesight.models.taught.field import TaughtField, survey
from pagesight.models.taught.linear import Linear
from pagesight.training.boosted.targets import grade
from pagesight.training.examples import Example
from pagesight.training.fitting import Sample
from pagesight.training.losses import RIGHT, WRONG, Grades
from pagesight.training.runs import Run
from pagesight.training.taught import Sighting, absence_of, exemplars_of, fit_linear, for_page, sight

_MOST_ROWS = 40_000  # of wrong candidates, over all pages

Graded = tuple[Table, NDArray[Any]]


def fit_taught(run: Run, card: ModelCard, examples: Sequence[Example], sample: Sample) -> dict[str, TaughtField]:
    if not (names := [name for name in card.fields if not card.schema[name].role]):
        return {}
    sightings = zip(*run("Finding exemplars", partial(_sightings, card, names), examples), strict=True)
    taught = {name: TaughtField(exemplars_of(name, found)) for name, found in zip(names, sightings, strict=True)}
    compare = partial(_compared, card, taught, max(50, _MOST_ROWS // len(examples)))
    by_field = list(zip(*run("Comparing pages", compare, examples), strict=True))
    linears = run("Weighing likeness", partial(_fit, sample), by_field, [absence_of(name, examples) for name in names])
    return {name: TaughtField(taught[name].exemplars, linear) for name, linear in zip(names, linears, strict=True)}


def _sightings(card: ModelCard, names: Sequence[str], example: Example) -> list[Sighting]:
    tree, found = example.tree(), []
    for name in names:
        candidates, _, views = survey(tree, card.fields[name], card.settings["longest_text"])
        grades = grade(example, tree, name, card.fields[name], candidates.nodes, candidates.spans)
        found.append(sight(example, views, grades == RIGHT))
    return found


def _compared(card: ModelCard, taught: Mapping[str, TaughtField], most: int, example: Example) -> list[Graded]:
    """For each field, the right candidates, and the wrong ones that are most alike or chosen at random."""
    tree, random, found = example.tree(), np.random.default_rng(card.settings["seed"]), []
    for name, field in for_page(taught, example).items():
        candidates, table = field.describe(tree, card.fields[name], card.settings["longest_text"])
        grades = grade(example, tree, name, card.fields[name], candidates.nodes, candidates.spans)
        likeness = table.rows[:, [column.startswith(LIKE) for column in table.columns]].sum(axis=1)
        wrong = np.flatnonzero(grades == WRONG)
        wrong = wrong[np.argsort(-likeness[wrong], kind="stable")]
        kept = [
            np.flatnonzero(grades == RIGHT),
            wrong[: most // 2],
            random.permutation(wrong[most // 2 :])[: most // 2],
        ]
        found.append((table.take(np.concatenate(kept)), grades[np.concatenate(kept)]))
    return found


def _fit(sample: Sample, pages: Sequence[Graded], absence: float) -> Linear:
    tables, rights = zip(*pages, strict=True)
    page = np.repeat(np.arange(len(pages)), list(map(len, rights)))
    return fit_linear(
        Table.joined(tables), Grades(page, np.concatenate(rights), weight=sample.by_site[page], absence=absence)
    )
