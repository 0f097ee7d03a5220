"""What one correction does for a shop where a cross-validated model gets a field wrong on several pages.

Usage: python benchmarks/corrections.py LABELS.jsonl DIR CACHE. It uses the train and dev splits. The folds' rankings
take some minutes, and are kept in the file CACHE.
"""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.common.progress import untracked
from pagesight.layouts.corrections import PageCorrections
from pagesight.layouts.corrections_file import Correction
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


def corrected_from(page, field):
    """As a user would: with the value that the page shows, or with none."""
    example, tree, prediction = page
    truth, kind = example.page.fields[field], POINTED_AT[field]
    reading = truth and read_value(tree, kind, find_xpath(tree, truth.xpaths[0]))
    value = truth and (truth.values[0] if truth.values and kind != "image" else str(reading.value if reading else ""))
    return element_correction(Correction(HOST, field, value, "", {}), tree, kind, prediction)


if __name__ == "__main__":
    labels, folder, cache = map(Path, sys.argv[1:4])
    examples = make_examples(read_labels(labels, folder, skip=["test"]))
    card, predictions = cross_validated(examples, cache)
    shops, counts, by_shop = defaultdict(list), defaultdict(Counter), defaultdict(Counter)
    for example, prediction in zip(examples, predictions, strict=True):
        shops[example.page.shop] += [(example, prediction)] * example.page.is_wanted
    for shop, labelled in ((shop, labelled) for shop, labelled in shops.items() if len(labelled) > 1):
        pages = [(example, replace(example.tree(), url=f"https://{HOST}/"), found) for example, found in labelled]
        for field in POINTED_AT:
            known = [page for page in pages if field in page[0].page.fields]
            wrong = [page for page in known if not is_right(page, field)]
            for taught in wrong if len(wrong) > 1 else ():  # each wrong page in turn is the corrected one
                try:
                    corrections = [corrected_from(taught, field)]
                except PagesightError:
                    counts[field]["refused"] += 1
                    continue
                outcomes = Counter(
                    ("fixed" if right else "still wrong") if page in wrong else ("kept" if right else "broken")
                    for page in known
                    if page is not taught
                    for right in [is_right(page, field, corrections)]
                )
                counts[field] += outcomes + Counter(corrections=1)
                by_shop[shop, field] += outcomes
    for field, counted in (*counts.items(), ("all", sum(counts.values(), Counter()))):
        print(field, dict(counted))
    # A marketplace's pages come from many countries and years, so a few shops have most of the pages.
    shares = {key: seen["fixed"] / max(1, seen["fixed"] + seen["still wrong"]) for key, seen in by_shop.items()}
    short = {key: dict(seen) for key, seen in by_shop.items() if shares[key] < 0.9 or seen["broken"]}
    print(f"{len(by_shop) - len(short)} of {len(by_shop)} fields of shops: 90% fixed and none broken. Others: {short}")
    print(f"mean share fixed: {sum(shares.values()) / len(shares):.2f}")
