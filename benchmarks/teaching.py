"""How well, and how fast, the default architecture learns fields that it knows nothing about, from real pages.

Usage: python benchmarks/teaching.py DIR SCORER [--split more] [--only articles], on an idle machine.
DIR holds the unpacked articles, recipes and swde.
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean

from measure import PAGESIGHT

SETS = {
    "articles": ["--many", "authors"],
    "recipes": ["--many", "ingredients", "--many", "steps", "--type", "minutes=duration"],
}
VERTICALS = ("auto", "camera", "job", "nbaplayer", "restaurant", "university")  # those with three sites


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def write_values(folder: Path, rows: list[dict], table: Path) -> None:
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["page", "site", "field", "value"])
        for row in rows:
            for field, value in row["values"].items():
                members = value if isinstance(value, list) else [value]
                writer.writerows([folder / row["page"], row["site"], field, member] for member in members)


def teach(folder: Path, options: list[str], work: Path) -> None:
    rows = list(map(json.loads, (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines()))
    write_values(folder, [row for row in rows if row["split"] == "few"], work / "values.csv")
    began = time.monotonic()
    output(*PAGESIGHT, "labels", "from-csv", work / "values.csv", "-o", work / "labels.jsonl", "--no-browser", *options)
    output(*PAGESIGHT, "train", work / "labels.jsonl", "--out", work / "model")
    seconds = time.monotonic() - began

    tested = [row for row in rows if row["split"] == given.split]
    pages = [folder / row["page"] for row in tested]
    records = output(*PAGESIGHT, "extract", *pages, "--model", work / "model", "--no-browser", "--no-markup")
    (work / "records.jsonl").write_text(records, encoding="utf-8")
    scores = json.loads(output(given.scorer, folder / "truth.jsonl", work / "records.jsonl", "--split", given.split))
    print(f"{folder.name}: {scores}, mean {mean(scores.values()):.3f}, taught in {seconds:.0f} s", flush=True)
    if "authors" in scores:
        found = [json.loads(line).get("fields") or {} for line in records.splitlines()]
        pairs = zip(tested, found, strict=True)
        unlabelled = [bool(fields.get("authors")) for row, fields in pairs if "authors" not in row["values"]]
        print(f"{sum(unlabelled)} of {len(unlabelled)} articles without a labelled author got one", flush=True)


def run_swde(folder: Path) -> None:
    means = []
    for vertical in VERTICALS:
        found = json.loads(output(*PAGESIGHT, "swde", folder, "--vertical", vertical, "--seeds", 2, "--no-browser"))
        means.append(found["mean"])
        print(f"{vertical}: {found['mean']:.3f}", {name: round(f1, 2) for name, f1 in found["f1"].items()}, flush=True)
    print(f"swde: mean {mean(means):.3f}")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("scorer", type=Path)
parser.add_argument("--split", default="test")
parser.add_argument("--only", choices=[*SETS, "swde"])
parser.add_argument("--keep", type=Path, help="A folder for the labels, models and records.")
given = parser.parse_args()
with tempfile.TemporaryDirectory() as temporary:
    for name in [given.only] if given.only else [*SETS, "swde"]:
        if name == "swde":
            run_swde(given.folder / name)
        else:
            (work := (given.keep or Path(temporary)) / name).mkdir(parents=True, exist_ok=True)
            teach(given.folder.resolve() / name, SETS[name], work)
