"""A paper's main claim, with three seeds and equal numbers of steps, on part 1 of the corpus.

Usage: python benchmarks/seeds.py {wiert,moeef} LABELS.jsonl DIR OUT. The same command goes on where it stopped.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from pagesight.common.progress import untracked
from pagesight.papers.experiments import markdown
from pagesight.papers.experiments.outcomes import Bootstrap, interval
from pagesight.papers.experiments.run import finished_row, run_row
from pagesight.papers.experiments.tables import TABLES
from pagesight.papers.training.recipe import Recipe
from pagesight.training.datasets.labels import read_labels
from pagesight.training.examples import check_examples, make_examples

SEEDS = (0, 1, 2)
CLAIMS = {"wiert": ("wiert-4", "wiert-no-css"), "moeef": ("moeef-7", "moeef-experts-1")}
# This preset has the cheapest size. All that the default model adds to it is off.
CHANGES = {"steps": 500, "guided": False, "rivals": 0, "negatives": 2, "input_dropout": 0, "visits": 4}


def figure(pages, measure):
    """Over the pages of any number of seeds, followed by its resamples."""
    bootstrap = Bootstrap([page["shop"] for page in pages])
    if measure == "token":
        return bootstrap.entity_scores(pages, measure, table.fields)["f1"]
    return bootstrap.means(pages, measure, table.fields)["mean"]


table_name, ablated = CLAIMS[sys.argv[1]]
labels, folder, out = map(Path, sys.argv[2:5])
table = TABLES[table_name]
rows = [table.reference, next(row for row in table.rows if row.name == ablated)]
first_part = {row["file"] for row in map(json.loads, labels.open(encoding="utf-8")) if "part" not in row}
examples = make_examples([page for page in read_labels(labels, folder) if page.file in first_part])
examples = [replace(example, markup=False) for example in examples]
fields = check_examples(examples)
for seed in SEEDS:
    for row in rows:
        run_row(
            row, Recipe(preset="assisted", changes=CHANGES, seed=seed), examples, fields, out / str(seed), untracked
        )

lines = []
for measure in ("accuracy", "token" if table.entities else "exact"):
    outcomes = [[finished_row(row, out / str(seed))["pages"] for seed in SEEDS] for row in rows]
    whole, lesser = (figure([page for pages in of_row for page in pages], measure) for of_row in outcomes)
    for row, of_row, pooled in zip(rows, outcomes, (whole, lesser), strict=True):
        by_seed = [f"{figure(pages, measure)[0]:.3f}" for pages in of_row]
        difference = markdown.difference(interval(lesser - whole)) if pooled is lesser else ""
        lines.append([f"{row.title}: {measure}", *by_seed, f"{pooled[0]:.3f}", difference])
print(*markdown.table(["", *(f"seed {seed}" for seed in SEEDS), "all", "difference"], lines), sep="\n")
