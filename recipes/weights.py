"""Rebuilds the default model: its fields, its details and its reading of listings.

Usage: python -m recipes.weights CORPUS DIR, where DIR has the unpacked pages and train shops.
After a kill, it goes on where it was.
"""

import gc
import json
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from pagesight.common.background import YOUNG_OBJECTS
from pagesight.common.files import SHIPPED, write_atomically
from pagesight.frontends.cli.shared import track
from pagesight.models.boosted import BoostedModel
from pagesight.models.store import DEFAULT, read_card, save_card
from pagesight.models.weights_file import WEIGHTS
from pagesight.output.jsonl import json_line
from pagesight.output.tables import score_table
from pagesight.products.declared import declared
from pagesight.products.unshown_prices import has_an_empty_price_box
from pagesight.record.product import ROLES
from pagesight.training.checkpoints import Checkpoints, examples_digest
from pagesight.training.datasets.cache import View, render_pages
from pagesight.training.datasets.labels import LabelledPage, read_labels
from pagesight.training.default import train_default
from pagesight.training.examples import MADE_UP, Example, digest, make_examples
from pagesight.training.listings import Label, learn_listings
from pagesight.training.plan import make_plan
from pagesight.training.runs import workers
from pagesight.training.trainer import Trainer
from pagesight.training.validation import Outcome

from . import corpus_labels, edited_pages, generated_listings, generated_pages, shop_pages
from .corpus_labels import Row
from .edited_pages import short_lists

_GENERATED_PAGES, _GENERATED_LISTINGS = 1520, 200
_EVERY = 4  # of the products' pages, whose recommendations show what is no item


def field_examples(corpus: Path, folder: Path, as_trees: Sequence[Row]) -> list[Example]:
    made_up = list(generated_pages.generate(folder, _GENERATED_PAGES, details=True))
    real = read_labels(corpus / "labels.jsonl", folder, skip=["test"])
    rows = [
        *corpus_labels.corpus_rows(corpus, folder),
        *corpus_labels.other_rows(folder),
        *as_trees,
        *edited_pages.generate(real, _pages(made_up, folder), folder, report),
        *made_up,
    ]
    return _without_unshown_prices(make_examples(_pages(rows, folder), augment=True, track=report))


def _pages(rows: Sequence[Row], folder: Path) -> list[LabelledPage]:
    write_atomically(labels := folder / "all.jsonl", b"".join(map(json_line, rows)))
    return read_labels(labels, folder)


def _without_unshown_prices(examples: Sequence[Example]) -> list[Example]:
    """The pages were labelled without scripts, so "no price" beside an empty box and a declared price is unknown."""
    unpriced = (one for one in examples if one.page.is_wanted and one.page.fields.get("price", True) is None)
    unknown = {one.page.file for one in unpriced if not one.is_copy and _awaits_a_price(one)}
    return [
        replace(one, page=replace(one.page, fields={k: v for k, v in one.page.fields.items() if k != "price"}))
        if one.page.file in unknown
        else one
        for one in examples
    ]


def _awaits_a_price(example: Example) -> bool:
    names = example.targets(tree := example.tree(), "name")
    return bool(names and any(declared(tree).prices) and has_an_empty_price_box(tree, names[0]))


def listing_examples(corpus: Path, folder: Path, as_trees: Sequence[Row]) -> tuple[list[Example], list[Label]]:
    """Each page with a browser and without. Every other one is seen without its markup."""
    listings = _listings(corpus)
    pages = read_labels(corpus / "labels.jsonl", folder, skip=["test"])
    pages = [page for page in pages if page.file in listings] + [page for page in pages if page.is_wanted][::_EVERY]
    for row in generated_listings.generate(folder, _GENERATED_LISTINGS):
        listings[file := row["file"]] = row
        pages.append(LabelledPage(folder / file, {}, file, MADE_UP, language=row["language"], file=file))
    examples = []
    for turn, view in enumerate((View.AS_SAVED, View.PLAIN)):
        seen = map(Example, pages, render_pages(pages, view, track=report))
        examples += (replace(example, markup=bool((index + turn) % 2)) for index, example in enumerate(seen))
    for row in (row for row in as_trees if "items" in row):
        listings[file := row["file"]] = row
        examples.append(Example(LabelledPage(folder / file, {}, row["shop"], file=file), folder / file, is_copy=True))
    return examples, [listings.get(example.page.file, {"items": []}) for example in examples]


def _listings(corpus: Path) -> dict[str, Row]:
    return {row["file"]: row for row in map(json.loads, (corpus / "listings.jsonl").read_bytes().splitlines())}


def saved_as_trees(corpus: Path, folder: Path) -> list[Row]:
    """The train shops' pages and the shortened listings, which teach both the page's type and its cards."""
    real = read_labels(corpus / "labels.jsonl", folder, skip=["test"])
    return [*shop_pages.generate(folder, report), *short_lists.generate(real, _listings(corpus), folder, report)]


def report(items: Iterable[Any], total: int, stage: str) -> Iterable[Any]:
    if total:
        print(time.strftime("%X"), stage, flush=True)
    return track(items, total, stage)


def ship(model: BoostedModel) -> None:
    """The revision rises where the weights differ from those that they replace."""
    folder = SHIPPED / DEFAULT
    revision, before = read_card(DEFAULT).revision, (folder / WEIGHTS).read_bytes()
    model.save_weights(folder)
    model.card.revision = revision + ((folder / WEIGHTS).read_bytes() != before)
    save_card(model.card, folder)


def _missed_and_invented(outcomes: Sequence[Outcome]) -> str:
    """Of the corpus's products, as a browser shows them."""
    real = (one for one in outcomes if one.example.page.split in ("train", "dev") and not one.example.is_copy)
    products = (one for one in real if one.example.page.is_wanted and "price" in one.counts)
    counts = Counter((bool(one.example.page.fields["price"]), one.found.get("price") is not None) for one in products)
    missed, invented = counts[True, False], counts[False, True]
    return (
        f"Prices, cross-validated: {missed} of {missed + counts[True, True]} products that have one got none,"
        f" and {invented} of {invented + counts[False, False]} without one got one"
    )


def main(corpus: Path, folder: Path) -> None:
    as_trees = saved_as_trees(corpus, folder)
    examples, (listings, items) = field_examples(corpus, folder, as_trees), listing_examples(corpus, folder, as_trees)
    pages = [example for example in examples if not example.is_copy]
    labelled = [name for name in ROLES if any(example.page.fields.get(name) for example in pages)]
    plan = make_plan(pages, labelled, {}, product=True)
    checkpoints = Checkpoints(SHIPPED / DEFAULT, digest(examples_digest([*examples, *listings]), items))
    model, outcomes = train_default(examples, plan, name=DEFAULT, seed=0, track=report, checkpoints=checkpoints)
    with workers(len(listings), report, checkpoints) as run:
        model.card.settings["listings"] = learn_listings(Trainer(run, model, listings), items)
    ship(model)
    checkpoints.remove()
    for title, scores in model.card.scores.items():
        Console().print(score_table(scores, title))
    print(_missed_and_invented(outcomes))
    print("Page types, cross-validated by site:", model.card.settings["page_types"])
    print("Listings, cross-validated by site:", model.card.settings["listings"])
    print("Saved", model.card.label)


if __name__ == "__main__":
    gc.set_threshold(YOUNG_OBJECTS)
    main(*map(Path, sys.argv[1:]))
