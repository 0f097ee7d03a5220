"""Trains the model of listings on the corpus's train and dev splits, and saves it with the default model.

Usage: python -m recipes.train_listings CORPUS DIR, where DIR has the unpacked pages. Prints its cross-validation.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from pagesight.common.progress import untracked
from pagesight.datasets.cache import View, render_pages
from pagesight.datasets.labels import LabelledPage, read_labels
from pagesight.models.listings.model import WEIGHTS
from pagesight.training.examples import MADE_UP, Example
from pagesight.training.listings import Label, train_listings
from pagesight.training.runs import workers

from .generated_listings import generate

_GENERATED = 200
_EVERY = 4  # of the products' pages, whose recommendations show what is no item


def labelled_examples(corpus: Path, folder: Path) -> tuple[list[Example], list[Label]]:
    """Each page with a browser and without. Every other one is seen without its markup."""
    listings = {row["file"]: row for row in map(json.loads, (corpus / "listings.jsonl").read_bytes().splitlines())}
    pages = read_labels(corpus / "labels.jsonl", folder, skip=["test"])
    pages = [page for page in pages if page.file in listings] + [page for page in pages if page.is_wanted][::_EVERY]
    for row in generate(folder, _GENERATED):
        listings[file := row["file"]] = row
        pages.append(LabelledPage(folder / file, {}, file, MADE_UP, language=row["language"], file=file))
    examples = []
    for turn, view in enumerate((View.AS_SAVED, View.PLAIN)):
        seen = map(Example, pages, render_pages(pages, view))
        examples += (replace(example, markup=bool((index + turn) % 2)) for index, example in enumerate(seen))
    return examples, [listings.get(example.page.file, {"items": []}) for example in examples]


if __name__ == "__main__":
    examples, labels = labelled_examples(*map(Path, sys.argv[1:]))
    with workers(len(examples), untracked) as run:
        model, scores = train_listings(run, examples, labels)
    model.save(WEIGHTS)
    print(json.dumps({step: round(score, 3) for step, score in scores.items()}))
