"""SWDE's protocol: train on k seed sites, score the other sites by page, and go round the sites."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.progress import Track
from pagesight.datasets import scoring
from pagesight.datasets.cache import View, render_pages
from pagesight.datasets.labelling.known_values import KnownPage, Report, label_row
from pagesight.datasets.labels import LabelledPage, Truth, label_truth
from pagesight.extraction.answers import answer
from pagesight.training.default import train_default
from pagesight.training.examples import Example
from pagesight.training.plan import Plan
from pagesight.values import FieldType

_SEED_PAGES = 200  # of each site; its further pages have the same template


def run_protocol(
    known: Sequence[KnownPage], seeds: int, rounds: int | None, *, view: View, sandbox: bool, track: Track
) -> dict[str, Any]:
    """A page is a hit if the one value given is among its true values. F1 is averaged over rounds and attributes."""
    sites = sorted({page.more["shop"] for page in known})
    if not 0 < seeds < len(sites):
        raise PagesightError(f"With {len(sites)} sites, the seed sites must number from 1 to {len(sites) - 1}.")
    kinds = dict.fromkeys((name for page in known for name in page.values), FieldType.TEXT)
    pages = [
        LabelledPage(
            Path(page.source),
            {name: Truth(values=tuple(values)) if values else None for name, values in page.values.items()},
            page.more["shop"],
            where=page.where,
        )
        for page in known
    ]
    examples = list(map(Example, pages, render_pages(pages, view, sandbox=sandbox, track=track)))
    by_site = {
        site: [pair for pair in zip(examples, known, strict=True) if pair[0].page.shop == site] for site in sites
    }

    found: list[dict[str, Any]] = []
    for first in range(min(rounds or len(sites), len(sites))):
        seen = [sites[(first + step) % len(sites)] for step in range(seeds)]
        learn = [_matched(*pair, kinds) for site in seen for pair in by_site[site][:_SEED_PAGES]]
        model = train_default(learn, Plan.pointing_at(kinds), name="swde", seed=0, track=track).model
        tested, counts = [example for example in examples if example.page.shop not in seen], []
        for example in track(tested, len(tested), f"Round {first + 1}"):
            tree = example.tree()
            counts.append(scoring.score_page(example.page, answer(tree, model.card, model.predict(tree)).fields, kinds))
        scores = {name: tally.measures() for name, tally in scoring.total(counts).items()}
        found.append({"seed_sites": seen, "fields": scores})
    f1 = {name: mean(result["fields"][name]["f1"] for result in found if name in result["fields"]) for name in kinds}
    return {"version": 1, "seeds": seeds, "f1": f1, "mean": mean(f1.values()), "rounds": found}


def _matched(example: Example, known: KnownPage, kinds: dict[str, FieldType]) -> Example:
    row = label_row(known, example.tree(), example.page.path, kinds, {}, Report())
    fields = {name: label_truth(name, label) for name, label in row["fields"].items()}
    return replace(example, page=replace(example.page, fields=fields))
