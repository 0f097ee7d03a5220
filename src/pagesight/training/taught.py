"""Learning a field that is no product's: keeping its exemplars, and weighing the likeness to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from pagesight.fields.features.context import CONCEPT_COLUMNS
from pagesight.fields.taught.exemplars import LIKE, Exemplars
from pagesight.fields.taught.field import Taught, TaughtPool
from pagesight.fields.taught.views import Views
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import ModelCard
from pagesight.ranking.linear import Linear, squashed
from pagesight.ranking.table import Table
from pagesight.training.examples import Example
from pagesight.training.fitting import Sample
from pagesight.training.grading import grade_parts
from pagesight.training.losses import RIGHT, WRONG, Grades
from pagesight.training.thresholds import USUAL
from pagesight.training.trainer import Rows, Trainer

_MOST_ROWS = 40_000  # of wrong candidates, over all pages
_MOST_EXEMPLARS = 400
_MOST_OF_A_PAGE = 12
_LIKENESS = 0.5  # the weight that each likeness has before any page is seen
_LIKENESS_PULL, _OTHER_PULL = 0.5, 12  # towards that, and towards no weight for other features


class Sighting(NamedTuple):
    """One page's right parts, for one field."""

    vectors: NDArray[Any]
    lengths: NDArray[Any]
    usual: NDArray[Any]
    origin: int


def sight(example: Example, views: Views, is_right: NDArray[np.bool_]) -> Sighting:
    kept = np.flatnonzero(is_right)[:_MOST_OF_A_PAGE]
    usual = views.vectors.sum(axis=0) / max(1, len(views.vectors))
    return Sighting(views.vectors[kept].astype(np.float16), views.lengths[kept], usual, origin_of(example))


def origin_of(example: Example) -> int:
    return crc32(
        (str(example.page.path) if example.is_of_the_only_site else example.page.shop).encode(errors="replace")
    )


def _exemplars_of(name: str, sightings: Sequence[Sighting]) -> Exemplars:
    counts = np.array([len(sighting.lengths) for sighting in sightings])
    origins = np.repeat([sighting.origin for sighting in sightings], counts).astype(np.uint32)
    kept = np.sort(np.random.default_rng(0).permutation(counts.sum())[:_MOST_EXEMPLARS])
    return replace(
        Exemplars.none(name),
        vectors=np.concatenate([sighting.vectors for sighting in sightings])[kept],
        lengths=np.concatenate([sighting.lengths for sighting in sightings])[kept].astype(np.float32),
        shares=(1 / counts.repeat(counts))[kept].astype(np.float32),
        origins=origins[kept],
        usual=np.mean([sighting.usual for sighting in sightings], axis=0),
    )


def absence_of(name: str, examples: Sequence[Example]) -> float:
    """How much each page is also learnt without its answer.

    Labels seldom say that a page lacks a field. But the more pages they are silent on, the more often it is so.
    """
    pages = [example.page for example in examples if not example.is_copy]
    silent = sum(name not in page.fields for page in pages)
    return min(1, 0.05 + 2 * silent / len(pages))


def threshold_of(name: str, examples: Sequence[Example]) -> float:
    """Where every page has the field, a doubtful answer is better than none."""
    pages = [example.page for example in examples if not example.is_copy]
    return min(USUAL, 0.02 + sum(not page.fields.get(name) for page in pages) / len(pages))


def as_for_a_new_page(model: BoostedModel, example: Example) -> BoostedModel:
    """Without the exemplars of the example's site."""
    origin = origin_of(example)
    taught = {name: replace(field, exemplars=field.exemplars.without(origin)) for name, field in model.taught.items()}
    return replace(model, taught=taught)


def learn_exemplars(
    trainer: Trainer, sight_page: Callable[[Any], Mapping[str, Sighting]], pages: Sequence[Any]
) -> None:
    found = trainer.run("Finding exemplars", sight_page, pages)
    for name in dict.fromkeys(name for page in found for name in page):
        trainer.model.taught[name] = Taught(_exemplars_of(name, [page[name] for page in found if name in page]))


def learn_pointed_fields(trainer: Trainer) -> None:
    """The exemplars, and then the linear score, of each pointed field that is no product's."""
    model, examples = trainer.model, trainer.examples
    if not (names := [name for name in model.card.fields if not model.card.schema[name].role]):
        return
    learn_exemplars(trainer, partial(_sightings, model.card, names), examples)
    compare = partial(_compared, model, max(50, _MOST_ROWS // len(examples)))
    by_field = list(zip(*trainer.run("Comparing pages", compare, examples), strict=True))
    absences = [absence_of(name, examples) for name in names]
    for name, linear in zip(
        names, trainer.run("Weighing likeness", partial(_fit, trainer.sample), by_field, absences), strict=True
    ):
        model.taught[name] = replace(model.taught[name], linear=linear)


def _sightings(card: ModelCard, names: Sequence[str], example: Example) -> dict[str, Sighting]:
    tree, found = example.tree(), {}
    for name in names:
        pool = TaughtPool.for_field(tree, card.fields[name], card.settings["longest_text"], None)
        found[name] = sight(example, pool.views(), grade_parts(example, tree, name, pool.kind, pool.parts) == RIGHT)
    return found


def _compared(model: BoostedModel, most: int, example: Example) -> list[Rows]:
    """For each field, the right candidates, and the wrong ones that are most alike or chosen at random."""
    tree, random, found = example.tree(), np.random.default_rng(model.card.settings["seed"]), []
    pools = as_for_a_new_page(model, example).pointed_pools(tree)
    for name in model.taught:
        table, grades = pools[name].table, grade_parts(example, tree, name, pools[name].kind, pools[name].parts)
        likeness = table.rows[:, [column.startswith(LIKE) for column in table.columns]].sum(axis=1)
        wrong = np.flatnonzero(grades == WRONG)
        alike, others = np.split(wrong[np.argsort(-likeness[wrong], kind="stable")], [most // 2])
        kept = np.concatenate([np.flatnonzero(grades == RIGHT), alike, random.permutation(others)[: most // 2]])
        found.append((table.take(kept), grades[kept]))
    return found


def _fit(sample: Sample, pages: Sequence[Rows], absence: float) -> Linear:
    tables, rights = zip(*pages, strict=True)
    page = np.repeat(np.arange(len(pages)), list(map(len, rights)))
    grades = Grades(page, np.concatenate(rights), page, sample.by_site[page], absence=absence)
    return _fit_linear(Table.joined(tables), grades)


def _fit_linear(table: Table, grades: Grades) -> Linear:
    """With few sites, a feature's weight stays near what is expected of it."""
    columns = tuple(name for name in table.columns if name not in CONCEPT_COLUMNS)
    is_likeness = np.array([name.startswith(LIKE) for name in columns])
    rows = squashed(table, columns)
    centre = rows.sum(axis=0) / max(1, len(rows))
    scale = np.where(is_likeness, 1, np.maximum(np.sqrt(((rows - centre) ** 2).sum(axis=0) / max(1, len(rows))), 0.3))
    rows = np.column_stack([(rows - centre) / scale, np.ones(len(rows))]).astype(np.float32)
    expected = np.append(_LIKENESS * is_likeness, -5)
    pull = np.append(np.where(is_likeness, _LIKENESS_PULL, _OTHER_PULL), 0.01)

    def objective(slopes: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        loss, gradient, _ = grades.loss(rows @ slopes.astype(np.float32))
        away = slopes - expected
        return loss + (pull * away**2).sum() / 2, gradient.astype(np.float32) @ rows + pull * away

    # A likeness that counted against a candidate would be an accident of few sites.
    bounds = [(0, None) if is_like else (None, None) for is_like in (*is_likeness, False)]
    fitted = optimize.minimize(objective, expected, jac=True, bounds=bounds, options={"maxiter": 80}).x
    slopes = fitted[:-1] / scale
    return Linear(columns, np.append(slopes, fitted[-1] - slopes @ centre).astype(np.float32))
