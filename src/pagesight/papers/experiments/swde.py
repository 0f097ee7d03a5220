"""SWDE's protocol: train on k seed sites, score the other sites by page, and go round the sites."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.progress import Track
from pagesight.page import RenderTree
from pagesight.reading.answers import answer
from pagesight.record.schema import FieldSpec
from pagesight.training.datasets import scoring
from pagesight.training.datasets.cache import View, render_pages
from pagesight.training.datasets.labelling.known_values import KnownPage, Report, label_fields
from pagesight.training.datasets.labelling.swde import swde_specs
from pagesight.training.datasets.labels import LabelledPage, Truth, label_truth
from pagesight.training.default import train_default
from pagesight.training.examples import Example
from pagesight.training.plan import Plan
from pagesight.values import FieldType
from pagesight.values.spellings import meanings

_SEED_PAGES = 200  # of each site; its further pages have the same template


def run_protocol(
    known: Sequence[KnownPage], seeds: int, rounds: int | None, *, view: View, sandbox: bool, track: Track
) -> dict[str, Any]:
    """A page is a hit if the one value given is among its true values. F1 is averaged over rounds and attributes."""
    sites = sorted({page.more["shop"] for page in known})
    if not 0 < seeds < len(sites):
        raise PagesightError(f"With {len(sites)} sites, the seed sites must number from 1 to {len(sites) - 1}.")
    specs = swde_specs(known)
    kinds = {name: spec.type for name, spec in specs.items()}
    pages = [LabelledPage(Path(page.source), {}, page.more["shop"], where=page.where) for page in known]
    examples = list(map(Example, pages, render_pages(pages, view, sandbox=sandbox, track=track)))
    by_site = {
        site: [pair for pair in zip(examples, known, strict=True) if pair[0].page.shop == site] for site in sites
    }

    found: list[dict[str, Any]] = []
    for first in range(min(rounds or len(sites), len(sites))):
        seen = [sites[(first + step) % len(sites)] for step in range(seeds)]
        learn = _matched([pair for site in seen for pair in by_site[site][:_SEED_PAGES]], specs)
        model = train_default(learn, Plan.pointing_at(kinds), name="swde", seed=0, track=track).model
        tested, counts = [pair for site in sites if site not in seen for pair in by_site[site]], []
        for example, page in track(tested, len(tested), f"Round {first + 1}"):
            tree = example.tree()
            truths = {name: _truth(tree, kinds[name], values) for name, values in page.values.items()}
            fields = answer(tree, model.card, model.predict(tree)).fields
            counts.append(scoring.score_page(replace(example.page, fields=truths), fields, kinds))
        scores = {name: tally.measures() for name, tally in scoring.total(counts).items()}
        found.append({"seed_sites": seen, "fields": scores})
    f1 = {name: mean(result["fields"][name]["f1"] for result in found if name in result["fields"]) for name in kinds}
    return {"version": 1, "seeds": seeds, "f1": f1, "mean": mean(f1.values()), "rounds": found}


def _matched(pairs: Sequence[tuple[Example, KnownPage]], specs: Mapping[str, FieldSpec]) -> list[Example]:
    examples, known = zip(*pairs, strict=True)
    found = label_fields(known, (example.tree() for example in examples), specs, Report())
    truths = ({name: label_truth(name, label) for name, label in fields.items()} for fields in found)
    return [replace(one, page=replace(one.page, fields=fields)) for one, fields in zip(examples, truths, strict=True)]


def _truth(tree: RenderTree, kind: FieldType, values: Sequence[str]) -> Truth | None:
    meant = [str(meaning) for value in values for meaning in meanings(tree, kind, value)[:1] or [value]]
    return Truth(values=tuple(meant)) if values else None
