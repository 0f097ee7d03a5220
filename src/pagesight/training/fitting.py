"""The learners. Each also scores every page as if it had not seen that page's shop, for the next one to learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from pagesight.ranking.chances import logistic
from pagesight.ranking.forest import Forest
from pagesight.ranking.table import Table
from pagesight.ranking.words import Bag, Words, WordWeights, hashes_in
from pagesight.training.losses import Grades

Settings = Mapping[str, Any]  # LightGBM's

RANKER = {
    "num_iterations": 220,
    "learning_rate": 0.1,
    "num_leaves": 16,
    "max_depth": 6,
    "feature_fraction": 0.25,
    "lambda_l2": 5,
    "min_sum_hessian_in_leaf": 0.5,
    "min_data_in_leaf": 10,
}
# For trees that start from a linear score, and so have little left to learn.
CORRECTOR = RANKER | {"num_iterations": 60, "learning_rate": 0.05, "num_leaves": 6, "max_delta_step": 1}
# Splits at random thresholds carry over to unseen shops better, but need more trees.
RANDOM_SPLITS = {"extra_trees": True}
SHORTLISTER = {
    "objective": "cross_entropy",
    "num_iterations": 50,
    "learning_rate": 0.2,
    "num_leaves": 16,
    "max_depth": 6,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
    "max_delta_step": 3,  # right candidates are so rare that a leaf would overshoot, and a later one drop them
}
PRUNER = SHORTLISTER | {"num_iterations": 40, "learning_rate": 0.3, "num_leaves": 8}
# Distilled forests. The small one is twice as quick, and misses more of what only a few pages teach.
STUDENT = {
    "objective": "regression",
    "num_iterations": 400,
    "learning_rate": 0.2,
    "num_leaves": 16,
    "feature_fraction": 0.6,
    "lambda_l2": 3,
    "min_data_in_leaf": 3,
}
SMALL_STUDENT = STUDENT | {
    "num_iterations": 200,
    "learning_rate": 0.15,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 10,
}
_SWAPPED = 0.2  # the share of a made-up row's features that are another row's
MANY_PAGES = 500  # from which a forest can be distilled, and a pruner learnt
_BINS = {"verbose": -1, "use_missing": False, "max_bin": 63, "feature_pre_filter": False, "num_threads": 1}
_FOR_FEW_PAGES = {"min_data_in_leaf": 2, "min_sum_hessian_in_leaf": 1e-3, "lambda_l2": 1}  # they fill no larger leaves
_MIN_SHOPS = 3  # a word of fewer shops only names them


@dataclass(frozen=True)
class Sample:
    """How the pages of a training set count. Arrays by page."""

    shop: NDArray[np.intp]
    fold: NDArray[np.intp]
    weight: NDArray[np.float64]
    seed: int

    @property
    def by_site(self) -> NDArray[np.float64]:
        """The weights, scaled so that a site counts as one however many pages it has."""
        return self.weight * (self.shop.max() + 1) / self.weight.sum()

    def splits(self, grades: Grades) -> list[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
        """Rows to learn from, and rows to score. With one fold there is nothing to hold out."""
        folds = [self.fold[grades.page] == fold for fold in np.unique(self.fold)]
        return [((~held if len(folds) > 1 else held) & grades.counted, held) for held in folds]


def fit_small_forest(settings: Settings, table: Table, right: NDArray[Any], seed: int) -> Forest:
    """One that is quick enough for all of a page's candidates."""
    return Forest.from_lightgbm(_boost(settings, _binned(table.rows, right), right, seed), table.columns)


def fit_forest(
    table: Table, grades: Grades, sample: Sample, *learners: Settings, student: Settings | None = STUDENT
) -> tuple[Forest, NDArray[np.float32]]:
    """The mean of a forest for each fold and learner, distilled into one where there are pages enough for that."""
    trees, scores, splits = [], np.zeros(len(table.rows), dtype=np.float32), sample.splits(grades)
    binned = _binned(table.rows, grades.right)
    for (number, (learn, held)), settings in product(enumerate(splits), learners):
        taught = grades.take(learn, sample.weight)
        rows = binned.subset(np.flatnonzero(learn).tolist()) if binned and learn.sum() > 1 else None
        found = _boost({**settings, "objective": taught.objective}, rows, taught.right, sample.seed + number)
        scores[held] += Forest.from_lightgbm(found, table.columns)(Table(table.columns, table.rows[held]))
        trees += found
    forest = Forest.from_lightgbm(trees, table.columns, 1 / len(splits) / len(learners))
    if student and binned and len(splits) > 1 and len(np.unique(grades.page)) >= MANY_PAGES:
        forest = _distilled(forest, table, sample.weight[grades.page], student, sample.seed)
    return forest, scores / len(learners) + grades.offset


def _distilled(teacher: Forest, table: Table, weight: NDArray[Any], settings: Settings, seed: int) -> Forest:
    """One forest that gives nearly the teacher's scores, and most nearly where they are not far below even.

    The teacher knows its training rows by heart, so the student also asks it about rows that are mixed from them.
    """
    random, rows = np.random.default_rng(seed), table.rows
    mixed = np.where(random.random(rows.shape, np.float32) < _SWAPPED, random.permutation(rows), rows)
    asked = Table.joined([table, Table(table.columns, mixed)])
    scores = teacher(asked)
    weight = np.tile(np.sqrt(weight), 2) * (0.1 + logistic(scores + 3))
    answers = lightgbm.Dataset(asked.rows, scores, weight=weight, params=_BINS)
    return Forest.from_lightgbm(_boost(settings, answers, np.ones(len(scores)), seed), table.columns)


def fit_words(
    words: Sequence[Words], grades: Grades, sample: Sample, penalty: float
) -> tuple[WordWeights, NDArray[Any]]:
    """`words` has each row's."""
    hashes, counts = _word_counts(words)
    rows = np.arange(len(words))
    of_shops = sparse.csr_array(
        (np.ones(len(rows)), (sample.shop[grades.page], rows)), (sample.shop.max() + 1, len(rows))
    )
    shops = np.bincount((of_shops @ counts).indices, minlength=len(hashes))
    kept = (shops >= min(_MIN_SHOPS, of_shops.shape[0])) | (hashes == 0)
    counts, fitted, scores = counts[:, kept], [], np.zeros(len(words))
    for learn, held in sample.splits(grades):
        fitted.append(_fit_linear(counts[learn], grades.take(learn, sample.weight), penalty))
        scores[held] = (counts @ fitted[-1])[held]
    return WordWeights(hashes[kept], np.mean(fitted, axis=0, dtype=np.float32)), scores


def _word_counts(words: Sequence[Words]) -> tuple[NDArray[np.uint32], sparse.csr_array]:
    """All hashes, of which zero is one, and how often each row has each."""
    numbers: dict[Bag, int] = {}
    bags = [numbers.setdefault(bag, len(numbers)) for row in words for bag in row]
    starts = np.cumsum([0, *map(len, words)])
    in_rows = sparse.csr_array((np.ones(len(bags), np.float32), bags, starts), (len(words), len(numbers)))
    found, owners = hashes_in(list(numbers))
    hashes, column = np.unique(np.append(found, np.uint32(0)), return_inverse=True)
    in_bags = sparse.csr_array((np.ones(len(found), np.float32), (owners, column[:-1])), (len(numbers), len(hashes)))
    return hashes, in_rows @ in_bags


def _fit_linear(counts: sparse.csr_array, grades: Grades, penalty: float) -> NDArray[Any]:
    def objective(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        loss, gradient, _ = grades.loss(counts @ weights.astype(np.float32))
        slope = counts.T @ gradient.astype(np.float32)
        return loss + penalty / 2 * (weights**2).sum(), slope + penalty * weights

    start = np.zeros(counts.shape[1])
    return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x


def _binned(rows: NDArray[Any], right: NDArray[Any]) -> lightgbm.Dataset | None:
    """None where there is nothing to tell the rows apart by."""
    if len(rows) < 2 or not np.ptp(rows, axis=0).any():
        return None
    return lightgbm.Dataset(rows, right.astype(np.float32), params=_BINS).construct()


def _boost(settings: Settings, rows: lightgbm.Dataset | None, right: NDArray[Any], seed: int) -> list[dict[str, Any]]:
    """The trees, as LightGBM dumps them."""
    if rows is None:
        return [{"leaf_value": 0.0}]
    settings = {**_BINS, **settings, **(_FOR_FEW_PAGES if (right > 0).sum() < 100 else {})}
    booster = lightgbm.train({**settings, "deterministic": True, "force_col_wise": True, "seed": seed}, rows)
    return [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
