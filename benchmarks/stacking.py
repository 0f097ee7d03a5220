"""Whether the papers' models add anything to the default one.

Usage: python benchmarks/stacking.py LABELS.jsonl DIR. It uses the dev split, from which the shipped networks did not
learn. The default architecture is trained anew without it. A last ranker then weighs their scores for its candidates,
and is cross-validated by shop.
"""

import sys
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize, special

from pagesight.common.progress import untracked
from pagesight.datasets.labels import read_labels
from pagesight.datasets.scoring import is_right
from pagesight.extraction.answers import best_field
from pagesight.models import load_model
from pagesight.models.calibration import log_odds
from pagesight.papers.experiments import markdown
from pagesight.papers.experiments.outcomes import Bootstrap, interval
from pagesight.record.product import POINTED_AT
from pagesight.training.boosted.train import train_boosted
from pagesight.training.examples import make_examples
from pagesight.training.plan import Plan
from pagesight.training.runs import workers

FIELDS = ("name", "price", "image", "add_to_cart", "cart")
FOLDS, BEST, LEAST_SCORE = 5, 8, 1e-3


def scores_by_value(tree, name, prediction):
    """Models point at different copies of one value, so a score goes to the value. A control is told by its place."""
    scores = {}
    for candidate in prediction.candidates.get(name, ())[:BEST]:
        if field := best_field(tree, POINTED_AT[name], [candidate]):
            scores.setdefault(field.xpath if POINTED_AT[name] == "element" else field.value, (field, candidate.score))
    return scores


def options(example, tree, name, predictions):
    """Each model's log odds for the default one's candidates and for "none", and which of these are right."""
    default, *others = found = [scores_by_value(tree, name, prediction) for prediction in predictions]
    rows = [
        [*(log_odds(max(LEAST_SCORE, scores[value][1] if value in scores else 0)) for scores in found), 0]
        for value in default
    ]
    truth = example.page.fields[name]
    right = [bool(truth) and is_right(POINTED_AT[name], field, truth) for field, _ in default.values()]
    return np.array([*rows, [0] * (len(others) + 1) + [1]]), np.array([*right, not truth])


def fit(cases, columns):
    def loss(weights):
        scored = ((rows[:, columns] @ weights, right) for rows, right in cases if right.any())
        return (
            sum(special.logsumexp(all_) - special.logsumexp(all_[right]) for all_, right in scored) + weights @ weights
        )

    return optimize.minimize(loss, np.zeros(len(columns))).x


def cross_validated(pages, columns):
    outcomes = []
    for fold in range(FOLDS):
        is_held = [zlib.crc32(shop.encode()) % FOLDS == fold for shop, _ in pages]
        learnt = [case for (_, cases), held in zip(pages, is_held, strict=True) if not held for case in cases.values()]
        weights = fit(learnt, columns)
        for shop, cases in (page for page, held in zip(pages, is_held, strict=True) if held):
            hits = {name: right[np.argmax(rows[:, columns] @ weights)] for name, (rows, right) in cases.items()}
            outcomes.append({"shop": shop, "accuracy": hits})
    return Bootstrap([shop for shop, _ in pages]).means(outcomes, "accuracy", FIELDS)["mean"]


if __name__ == "__main__":
    examples = make_examples(read_labels(Path(sys.argv[1]), Path(sys.argv[2]), skip=["test"]))
    examples = [replace(example, markup=False) for example in examples if example.page.is_wanted]
    learn = [example for example in examples if example.page.split == "train"]
    with workers(len(learn), untracked) as run:
        default, _ = train_boosted(run, learn, Plan.pointing_at(POINTED_AT, product=True), name="default", seed=0)
    models, pages = [default, load_model("wiert"), load_model("moeef")], []
    for example in (example for example in examples if example.page.split == "dev"):
        tree = example.tree()
        predictions = [model.predict(tree) for model in models]
        names = example.page.fields.keys() & FIELDS
        pages.append((example.page.shop, {name: options(example, tree, name, predictions) for name in names}))
    alone = cross_validated(pages, [0, 3])
    print(f"{len(pages)} pages; the default model alone: {alone[0]:.3f}")
    for title, columns in (("wiert", [0, 1, 3]), ("moeef", [0, 2, 3]), ("both", [0, 1, 2, 3])):
        print(f"with {title}: {markdown.difference(interval(cross_validated(pages, columns) - alone))}")
