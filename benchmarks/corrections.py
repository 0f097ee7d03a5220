"""What one correction does for a shop where a cross-validated model gets a field wrong on several pages.

Usage: python benchmarks/corrections.py LABELS.jsonl DIR CACHE. It uses the train and dev splits. The folds' rankings
take some minutes, and are kept in the file CACHE.
"""

import json
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.common.progress import untracked
from pagesight.layouts.corrections.applying import PageCorrections, offer_paths
from pagesight.layouts.corrections.file import Correction
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.page.address import find_xpath
from pagesight.ranking.candidates import Candidate
from pagesight.reading.answers import answer
from pagesight.reading.correcting import element_correction
from pagesight.record.product import POINTED_AT, PRODUCT
from pagesight.training.datasets.labels import read_labels
from pagesight.training.datasets.scoring import agreement
from pagesight.training.default import untrained_model
from pagesight.training.examples import make_examples
from pagesight.training.plan import Plan
from pagesight.training.pointed import learn_pointed
from pagesight.training.runs import workers
from pagesight.training.trainer import Trainer
from pagesight.values import read_value

HOST = "shop.example"
answers = {}


def cross_validated(examples, cache):
    if not cache.exists():
        model = untrained_model(examples, Plan.pointing_at(POINTED_AT, product=True), name="folds", seed=0)
        with workers(len(examples), untracked) as run:
            predictions = learn_pointed(Trainer(run, model, examples))
        rankings = [
            {name: [(*one.place, one.score) for one in ranked] for name, ranked in page.candidates.items()}
            for page in predictions
        ]
        cache.write_text(json.dumps([model.card.thresholds, rankings]))
    thresholds, rankings = json.loads(cache.read_text())
    predictions = [
        Prediction(
            {
                name: [Candidate(node=node, span=tuple(span), score=score) for node, span, score in ranked]
                for name, ranked in page.items()
            }
        )
        for page in rankings
    ]
    return ModelCard("folds", "boosted", dict(POINTED_AT), thresholds, schema=PRODUCT), predictions


def is_right(page, field, corrections=()):
    example, tree, prediction = page
    prediction = PageCorrections(tree, corrections).on_prediction(card.fields, prediction)
    if (key := (example.page.file, field, repr(prediction.candidates[field]))) not in answers:
        names = ["price", field] if field == "regular_price" else [field]
        narrowed = replace(card, fields={name: card.fields[name] for name in names}, schema=PRODUCT.only(names))
        answers[key] = answer(tree, narrowed, prediction).fields[field]
    found, truth = answers[key], example.page.fields[field]
    return bool(agreement(POINTED_AT[field], found, truth)) if found and truth else not (found or truth)


def corrected_from(page, field, *, may_point):
    """As a user would: with the value that the page shows, or with none. If that fails there, with its XPath."""
    example, tree, prediction = page
    truth, kind = example.page.fields[field], POINTED_AT[field]
    reading = truth and read_value(tree, kind, find_xpath(tree, truth.xpaths[0]))
    value = truth and (truth.values[0] if truth.values and kind != "image" else str(reading.value if reading else ""))
    with suppress(PagesightError):
        by_value = element_correction(Correction(HOST, field, value, "", {}), tree, kind, prediction)
        if not (may_point and truth) or is_right(page, field, [by_value]):
            return by_value
    with suppress(PagesightError):
        if may_point and truth:
            return element_correction(Correction(HOST, field, truth.xpaths[0], "", {}), tree, kind, prediction)
    return None


def layout_of(page):
    """As a crawl tells it."""
    _, tree, prediction = page
    return offer_paths(tree, prediction).get("name")


def outcomes_in(pages, field, *, may_point):
    """Each wrong page in turn is the corrected one."""
    known, counts = [page for page in pages if field in page[0].page.fields], Counter()
    wrong = [page for page in known if not is_right(page, field)]
    for taught in wrong if len(wrong) > 1 else ():
        correction = corrected_from(taught, field, may_point=may_point)
        counts["corrections" if correction else "refused"] += 1
        for page in (page for page in known if correction and page is not taught):
            right, where = is_right(page, field, [correction]), layout_of(page) == layout_of(taught)
            if page in wrong:
                counts[f"{'fixed' if right else 'still wrong'} {'in its layout' if where else 'elsewhere'}"] += 1
            else:
                counts["kept" if right else "broken"] += 1
    return counts


if __name__ == "__main__":
    labels, folder, cache = map(Path, sys.argv[1:4])
    examples = make_examples(read_labels(labels, folder, skip=["test"]))
    card, predictions = cross_validated(examples, cache)
    shops = defaultdict(list)
    for example, prediction in zip(examples, predictions, strict=True):
        shops[example.page.shop] += [(example, prediction)] * example.page.is_wanted
    totals = {"by value alone": Counter(), "by XPath where the value fails": Counter()}
    for labelled in (labelled for labelled in shops.values() if len(labelled) > 1):
        pages = [(example, replace(example.tree(), url=f"https://{HOST}/"), found) for example, found in labelled]
        for may_point, total in enumerate(totals.values()):
            for field in POINTED_AT:
                total += outcomes_in(pages, field, may_point=may_point)
    for way, total in totals.items():
        print(f"{way}: {dict(sorted(total.items()))}")
