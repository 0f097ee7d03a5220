"""How well, and how fast, the default architecture learns fields that it knows nothing about.

Usage: PYTHONPATH=. python benchmarks/teaching.py LABELS.jsonl DIR PLOT.png, on an idle machine.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure
from measure import PAGESIGHT, measure

from pagesight.datasets.labels import read_labels
from pagesight.models import load_model
from pagesight.papers.experiments.outcomes import outcome
from pagesight.training.examples import make_examples
from recipes.generated_jobs import generate
from recipes.generated_jobs.layouts import LAYOUTS

RENAMED = {"name": "alpha", "add_to_cart": "beta"}
DRAWS = {5: 3, 10: 3, 20: 3, 40: 3, 160: 1}  # of training pages, for each size


def learn(rows: list[dict], tested: list[dict], folder: Path) -> tuple[float, dict[str, float]]:
    """The seconds that `pagesight train` takes, and each field's accuracy."""
    for name, split_rows in (("train", rows), ("test", tested)):
        (work / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in split_rows))
    cost = measure([*PAGESIGHT, "train", work / "train.jsonl", "--pages", folder, "--out", work / "model"], every=600)
    model = load_model(work / "model")
    found = [
        outcome(model, example.page, example.tree())["accuracy"]
        for example in make_examples(read_labels(work / "test.jsonl", folder))
    ]
    return cost.seconds, {name: mean(page[name] for page in found if name in page) for name in model.card.fields}


def draw(rows: list[dict], count: int, seed: int) -> list[dict]:
    """From as many shops as there are pages, as far as the shops go."""
    shuffled = random.Random(seed).sample(rows, len(rows))
    firsts = list({row["shop"]: row for row in shuffled}.values())
    return [*firsts, *(row for row in shuffled if row not in firsts)][:count]


def show(title: str, seconds: float, scores: dict[str, float]) -> None:
    print(f"{title}, {seconds:.0f} s: {', '.join(f'{name} {score:.3f}' for name, score in scores.items())}", flush=True)


labels, corpus, plot = map(Path, sys.argv[1:])
styled = [
    row | {"fields": {new: row["fields"][old] for old, new in RENAMED.items() if old in row["fields"]}}
    for row in map(json.loads, labels.read_text(encoding="utf-8").splitlines())
    if row["kind"] == "styled"
]
train, test = ([row for row in styled if row["split"] == split] for split in ("train", "test"))
with tempfile.TemporaryDirectory() as temporary:
    work = Path(temporary)
    os.environ["PAGESIGHT_CACHE"] = temporary
    curve = {40: [learn(draw(train, 40, 0), test, corpus)]}
    show("40 pages, rendering included", *curve[40][0])
    for count, draws in DRAWS.items():
        curve.setdefault(count, []).extend(
            learn(draw(train, count, seed), test, corpus) for seed in range(count == 40, draws)
        )
        show(
            f"{count} pages, mean of {draws}",
            curve[count][-1][0],
            {name: mean(accuracy[name] for _, accuracy in curve[count]) for name in RENAMED.values()},
        )

    jobs, unseen = list(generate(work, 120)), [layout.__name__ for layout in LAYOUTS[::3]]
    show("40 job adverts, new sites", *learn(jobs[:40], jobs[56:], work))
    seen = [row for row in jobs if row["layout"] not in unseen][:40]
    show(
        f"40 job adverts, new layouts ({', '.join(unseen)})",
        *learn(seen, [row for row in jobs if row["layout"] in unseen], work),
    )

figure = Figure(figsize=(6.4, 3.4), layout="constrained")
axes, sizes = figure.add_subplot(), sorted(curve)
for old, new in RENAMED.items():
    scores = [[accuracy[new] for _, accuracy in curve[size]] for size in sizes]
    axes.plot(sizes, list(map(mean, scores)), marker="o", label=f"{old}, renamed")
    axes.fill_between(sizes, list(map(min, scores)), list(map(max, scores)), alpha=0.15)
axes.set(xscale="log", xlabel="labelled pages", ylabel="accuracy on unseen shops", ylim=(0, 1))
axes.set_xticks(sizes, sizes)
axes.minorticks_off()
axes.grid(alpha=0.3)
axes.legend(loc="lower right")
figure.savefig(plot, dpi=100)
