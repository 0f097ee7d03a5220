"""The learners. Each that feeds another also scores every page as if it had not seen that page's shop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from pagesight.models.boosted.forest import Forest, WordWeights
from pagesight.models.boosted.shortlist import probabilities
from pagesight.training.boosted.targets import IGNORED, RIGHT

_COMMON = {
    "verbose": -1,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "max_bin": 63,
    "num_threads": 1,
}
_SIEVE = {
    "objective": "binary",
    "learning_rate": 0.2,
    "num_leaves": 20,
    "max_depth": 6,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
}
_RANKER = {
    "learning_rate": 0.1,
    "num_leaves": 16,
    "max_depth": 6,
    "feature_fraction": 0.25,
    "lambda_l2": 5,
    "min_sum_hessian_in_leaf": 0.5,
    "min_data_in_leaf": 10,
}
_JUDGE = {
    "objective": "binary",
    "learning_rate": 0.08,
    "num_leaves": 6,
    "feature_fraction": 0.3,
    "lambda_l2": 3,
    "min_data_in_leaf": 10,
}
_SIEVE_TREES, _RANKER_TREES, _JUDGE_TREES = 50, 220, 120
_WORD_PENALTY = 6.0
_MIN_SHOPS = 3  # a word of fewer shops only names them


@dataclass(frozen=True)
class Sample:
    """How the pages of a training set count. Arrays by page."""

    shop: NDArray[np.intp]
    fold: NDArray[np.intp]
    weight: NDArray[np.float64]
    seed: int

    def splits(self) -> list[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
        """Pages to learn from, and pages to score. With one fold there is nothing to hold out."""
        folds = [self.fold == fold for fold in np.unique(self.fold)]
        return [(~held if len(folds) > 1 else held, held) for held in folds]


def fit_sieve(rows: NDArray[np.float32], right: NDArray[np.bool_], seed: int) -> Forest:
    return Forest.from_lightgbm(_trees(_boost(_SIEVE, _SIEVE_TREES, rows, right, None, seed)))


def fit_ranker(
    rows: NDArray[np.float32], grades: NDArray[np.int8], sample: Sample
) -> tuple[Forest, NDArray[np.float32]]:
    """`rows` is (pages, candidates, columns). The forest is the mean of one for each fold."""
    trees, scores = [], np.zeros(grades.shape, dtype=np.float32)
    for number, (learn, held) in enumerate(splits := sample.splits()):
        own, weight = grades[learn], sample.weight[learn, None]
        counted = own != IGNORED

        def objective(
            raw: NDArray[Any], _: object, own: Any = own, weight: Any = weight, counted: Any = counted
        ) -> tuple[Any, Any]:
            listed = np.zeros(own.shape)
            listed[counted] = raw
            _, gradient, chances = list_loss(listed, own)
            return (gradient * weight)[counted], (np.maximum(chances * (1 - chances), 1e-6) * weight)[counted]

        settings = _RANKER | {"objective": objective}
        found = _trees(_boost(settings, _RANKER_TREES, rows[learn][counted], own[counted], None, sample.seed + number))
        scores[held] = Forest.from_lightgbm(found)(rows[held])
        trees += found
    return Forest.from_lightgbm(trees, 1 / len(splits)), scores


def fit_judge(
    rows: NDArray[np.float32], is_wanted: NDArray[np.bool_], sample: Sample
) -> tuple[Forest, NDArray[np.float32]]:
    trees, scores = [], np.zeros(len(rows), dtype=np.float32)
    for number, (learn, held) in enumerate(splits := sample.splits()):
        found = _trees(
            _boost(_JUDGE, _JUDGE_TREES, rows[learn], is_wanted[learn], sample.weight[learn], sample.seed + number)
        )
        scores[held] = Forest.from_lightgbm(found)(rows[held])
        trees += found
    return Forest.from_lightgbm(trees, 1 / len(splits)), scores


def fit_words(
    words: Sequence[Sequence[NDArray[np.uint32]]], grades: NDArray[np.int8], sample: Sample
) -> tuple[WordWeights, NDArray[Any]]:
    """`words` is by page and candidate."""
    flat = [found for page in words for found in page]
    owner = np.repeat(np.arange(len(flat)), list(map(len, flat)))
    hashes, column = np.unique(np.concatenate([np.zeros(1, dtype=np.uint32), *flat]), return_inverse=True)
    column = column[1:]
    in_shops = sparse.csr_array(
        (np.ones(len(owner)), (column, sample.shop[owner // grades.shape[1]])),
        shape=(len(hashes), sample.shop.max() + 1),
    )
    kept = (np.diff(in_shops.indptr) >= min(_MIN_SHOPS, in_shops.shape[1])) | (hashes == 0)
    table = sparse.csr_array((np.ones(len(owner), dtype=np.float32), (owner, column)), shape=(len(flat), len(hashes)))[
        :, kept
    ]

    fitted, scores = [], np.zeros(grades.shape)
    for learn, held in sample.splits():
        fitted.append(_fit_linear(table[np.repeat(learn, grades.shape[1])], grades[learn], sample.weight[learn]))
        scores[held] = (table @ fitted[-1]).reshape(grades.shape)[held]
    return WordWeights(hashes[kept], np.mean(fitted, axis=0, dtype=np.float32)), scores


def list_loss(scores: NDArray[Any], grades: NDArray[np.int8]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Minus the log of the chance of any right candidate, or of "none" if there is none; its gradient; the chances."""
    chances = probabilities(scores, grades != IGNORED)
    right = chances * (grades == RIGHT)
    total = right.sum(axis=-1, keepdims=True)
    loss = -np.log(np.where(total > 0, total, 1 - chances.sum(axis=-1, keepdims=True)).clip(1e-30))
    return loss[..., 0], chances - right / np.maximum(total, 1e-300), chances


def _fit_linear(table: sparse.csr_array, grades: NDArray[np.int8], weight: NDArray[Any]) -> NDArray[Any]:
    def objective(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        loss, gradient, _ = list_loss((table @ weights.astype(np.float32)).reshape(grades.shape), grades)
        slope = table.T @ (gradient * weight[:, None]).ravel().astype(np.float32)
        return (loss * weight).sum() + _WORD_PENALTY / 2 * (weights**2).sum(), slope + _WORD_PENALTY * weights

    return optimize.minimize(
        objective, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 40}
    ).x


def _boost(
    settings: dict[str, Any],
    count: int,
    rows: NDArray[Any],
    labels: NDArray[Any],
    weight: NDArray[Any] | None,
    seed: int,
) -> lightgbm.Booster | None:
    if len(rows) < 2:
        return None
    # A handful of pages cannot fill leaves of the usual size.
    small = {"min_data_in_leaf": 2, "min_sum_hessian_in_leaf": 1e-3, "lambda_l2": 1} if (labels > 0).sum() < 100 else {}
    settings = _COMMON | settings | small | {"seed": seed}
    table = lightgbm.Dataset(
        rows, labels.astype(np.float32), weight=weight, params=_COMMON | {"feature_pre_filter": False}
    )
    return lightgbm.train(settings, table, count) if np.ptp(rows, axis=0).any() else None


def _trees(booster: lightgbm.Booster | None) -> list[dict[str, Any]]:
    return [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]] if booster else [{"leaf_value": 0.0}]
