"""The learners. Each also scores every page as if it had not seen that page's shop, for the next one to learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from pagesight.models.forest import Forest, Scorer, Table, WordWeights, with_word_scores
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
_SHORTLISTER = {
    "objective": "cross_entropy",
    "num_iterations": 50,
    "learning_rate": 0.2,
    "num_leaves": 20,
    "max_depth": 6,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
}
_BINS = {"verbose": -1, "use_missing": False, "max_bin": 63, "feature_pre_filter": False, "num_threads": 1}
_FOR_FEW_PAGES = {"min_data_in_leaf": 2, "min_sum_hessian_in_leaf": 1e-3, "lambda_l2": 1}  # they fill no larger leaves
_WORD_PENALTY = 6.0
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


def fit_shortlister(table: Table, right: NDArray[Any], seed: int) -> Forest:
    """A small forest, which is quick enough for all of a page's candidates."""
    return Forest.from_lightgbm(_boost(_SHORTLISTER, table.rows, right, seed), table.columns)


def fit_forest(
    table: Table, grades: Grades, sample: Sample, settings: Settings = RANKER
) -> tuple[Forest, NDArray[np.float32]]:
    """The forest is the mean of one for each fold."""
    trees, scores = [], np.zeros(len(table.rows), dtype=np.float32)
    for number, (learn, held) in enumerate(splits := sample.splits(grades)):
        taught = grades.take(learn, sample.weight)
        found = _boost(
            {**settings, "objective": taught.objective}, table.rows[learn], taught.right, sample.seed + number
        )
        scores[held] = Forest.from_lightgbm(found, table.columns)(table.take(held))
        trees += found
    return Forest.from_lightgbm(trees, table.columns, 1 / len(splits)), scores + grades.offset


def fit_words(words: Sequence[NDArray[np.uint32]], grades: Grades, sample: Sample) -> tuple[WordWeights, NDArray[Any]]:
    """`words` has each row's."""
    row = np.repeat(np.arange(len(words)), list(map(len, words)))
    hashes, column = np.unique(np.concatenate([np.zeros(1, dtype=np.uint32), *words]), return_inverse=True)
    column, ones = column[1:], np.ones(len(row), dtype=np.float32)
    in_shops = sparse.csr_array(
        (ones, (column, sample.shop[grades.page[row]])), shape=(len(hashes), sample.shop.max() + 1)
    )
    kept = (np.diff(in_shops.indptr) >= min(_MIN_SHOPS, in_shops.shape[1])) | (hashes == 0)
    counts = sparse.csr_array((ones, (row, column)), shape=(len(words), len(hashes)))[:, kept]

    fitted, scores = [], np.zeros(len(words))
    for learn, held in sample.splits(grades):
        fitted.append(_fit_linear(counts[learn], grades.take(learn, sample.weight)))
        scores[held] = (counts @ fitted[-1])[held]
    return WordWeights(hashes[kept], np.mean(fitted, axis=0, dtype=np.float32)), scores


def fit_scorer(
    table: Table, words: Sequence[NDArray[np.uint32]], grades: Grades, sample: Sample, settings: Settings
) -> tuple[Scorer, NDArray[np.float32]]:
    weights, by_words = fit_words(words, grades, sample)
    forest, scores = fit_forest(with_word_scores(table, by_words), grades, sample, settings)
    return Scorer(weights, forest), scores


def _fit_linear(counts: sparse.csr_array, grades: Grades) -> NDArray[Any]:
    def objective(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        loss, gradient, _ = grades.loss(counts @ weights.astype(np.float32))
        slope = counts.T @ gradient.astype(np.float32)
        return loss + _WORD_PENALTY / 2 * (weights**2).sum(), slope + _WORD_PENALTY * weights

    start = np.zeros(counts.shape[1])
    return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x


def _boost(settings: Settings, rows: NDArray[Any], right: NDArray[Any], seed: int) -> list[dict[str, Any]]:
    """The trees, as LightGBM dumps them."""
    if len(rows) < 2 or not np.ptp(rows, axis=0).any():
        return [{"leaf_value": 0.0}]
    settings = {**_BINS, **settings, **(_FOR_FEW_PAGES if (right > 0).sum() < 100 else {})}
    table = lightgbm.Dataset(rows, right.astype(np.float32), params=_BINS)
    booster = lightgbm.train({**settings, "deterministic": True, "force_col_wise": True, "seed": seed}, table)
    return [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
