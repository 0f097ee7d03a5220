"""Whether the papers' models add anything to the default one.

Usage: OMP_NUM_THREADS=1 python benchmarks/stacking.py LABELS.jsonl DIR OUT. The same command keeps finished networks.

Each network is trained once for each of the default model's folds, and scores the shops that it has not seen. The
default rankers are then cross-validated with those scores as further features, and without them. All of it is on the
train and dev splits without markup, where the default model has most to gain.
"""

import sys
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from pagesight.common.progress import untracked
from pagesight.models.store import CARD, load_model
from pagesight.models.weights_file import Step
from pagesight.papers.experiments import markdown
from pagesight.papers.experiments.outcomes import Bootstrap, interval
from pagesight.papers.training.encoding import encode_example
from pagesight.papers.training.recipe import Recipe, train
from pagesight.ranking.calibration import log_odds
from pagesight.ranking.chances import standing
from pagesight.reading.answers import answer
from pagesight.record.product import POINTED_AT
from pagesight.training.datasets.labels import read_labels
from pagesight.training.datasets.scoring import score_page
from pagesight.training.default import untrained_model
from pagesight.training.examples import make_examples
from pagesight.training.plan import Plan
from pagesight.training.pointed import describe_examples, learn_rounds
from pagesight.training.runs import FOLDS, sample_of, workers
from pagesight.training.trainer import Trainer
from pagesight.values import FieldType, plain, read_value
from pagesight.values.pictures import picture_key

SCORED = ("name", "price", "image", "add_to_cart", "cart")
STEPS = {"wiert": 750, "moeef": 400}
NETWORKS, SEED = tuple(STEPS), 0


def answer_at(tree, kind, node, span):
    """Models point at different copies of one value, so a score goes to the value. A control is told by its place."""
    if not (reading := read_value(tree, kind, node, span)):
        return None
    if kind == FieldType.ELEMENT:
        return reading.node
    return {FieldType.IMAGE: picture_key, FieldType.TEXT: plain}.get(kind, lambda value: value)(reading.value)


def network_scores(model, example, described):
    """For each field, its log odds for the answer of each candidate on the default model's shortlist."""
    tree, scores = example.tree(), {}
    candidates = model.predict_encoded(tree, encode_example(model.network, example, model.card.fields)).candidates
    for name, kind in POINTED_AT.items():
        best_last = reversed(candidates[name])
        chances = {answer_at(tree, kind, candidate.node, candidate.span): candidate.score for candidate in best_last}
        chances.pop(None, None)
        listed = described.graded[Step.FIRST, name].shortlist.candidates
        scores[name] = np.array([log_odds(chances.get(answer_at(tree, kind, *one.place), 0)) for one in listed])
    return scores


def held_out_scores(architecture, folder, learn, held, described):
    if not (folder / CARD).exists():
        train(Recipe(architecture, "assisted", {"steps": STEPS[architecture]}), learn, POINTED_AT, folder)
    return list(map(partial(network_scores, load_model(folder)), held, described))


def out_of_fold_scores(run, architecture, examples, described, out):
    """By example."""
    folds, jobs = sample_of(examples, SEED).fold, []
    for fold in range(FOLDS):
        learn, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        pages = [[examples[index] for index in chosen] for chosen in (learn, held)]
        jobs.append((out / f"{architecture}-{fold}", *pages, [described[index] for index in held]))
    found = list(chain(*run(architecture, partial(held_out_scores, architecture), *zip(*jobs, strict=True))))
    return [found[place] for place in np.argsort(np.argsort(folds, kind="stable"))]


def with_scores(network, described, scores):
    graded = {}
    for key, one in described.graded.items():
        table = one.shortlist.table.beside(standing(f"{network}'s", scores[key[1]]))
        graded[key] = one._replace(shortlist=replace(one.shortlist, table=table))
    return described._replace(graded=graded)


def outcome(card, example, prediction):
    counts = score_page(example.page, answer(example.tree(), card, prediction).fields, card.fields)
    return {"shop": example.page.shop, "accuracy": {name: bool(count.right) for name, count in counts.items()}}


def cross_validated(trainer, described, shortlisters):
    predictions = learn_rounds(trainer, described, shortlisters)
    outcomes = trainer.run("Scoring", partial(outcome, trainer.model.card), trainer.examples, predictions)
    return Bootstrap([example.page.shop for example in trainer.examples]).means(outcomes, "accuracy", SCORED)


if __name__ == "__main__":
    labels, folder, out = map(Path, sys.argv[1:])
    examples = make_examples(read_labels(labels, folder, skip=["test"]))
    examples = [replace(example, markup=False) for example in examples]
    plan, lines = Plan.pointing_at(POINTED_AT, product=True), []
    with workers(len(examples), untracked) as run:
        trainer = Trainer(run, untrained_model(examples, plan, name="default", seed=SEED), examples)
        unaided, shortlisters = describe_examples(trainer)
        scores = {network: out_of_fold_scores(run, network, examples, unaided, out) for network in NETWORKS}
        alone = cross_validated(trainer, unaided, shortlisters)
        lines.append(["none", *(f"{figure[0]:.3f}" for figure in alone.values()), ""])
        for networks in (*zip(NETWORKS), NETWORKS):
            aided = unaided
            for network in networks:
                aided = list(map(partial(with_scores, network), aided, scores[network]))
            figures = cross_validated(trainer, aided, shortlisters)
            difference = markdown.difference(interval(figures["mean"] - alone["mean"]))
            lines.append([" and ".join(networks), *(f"{figure[0]:.3f}" for figure in figures.values()), difference])
    print(*markdown.table([f"Scores added, {len(examples)} pages", *alone, "difference"], lines), sep="\n")
