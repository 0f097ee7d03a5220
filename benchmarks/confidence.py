"""For each field, how many of the values at a confidence of 0.9 or more are right, and what share of all they are.

Usage: python benchmarks/confidence.py CORPUS DIR RECORDS.jsonl..., with records of the test split.
"""

import json
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

from pagesight import Field
from pagesight.record.product import PRODUCT
from pagesight.training.datasets.labels import read_labels
from pagesight.training.datasets.scoring import RIGHT_ENOUGH, agreement

corpus, folder, *files = map(Path, sys.argv[1:])
labels = defaultdict(dict)
for name in ("labels.jsonl", "details.jsonl"):
    for page in read_labels(corpus / name, folder, ["test"]):
        labels[page.path.name] |= page.fields

for file in files:
    trials = defaultdict(list)
    for record in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        for name, truth in labels[Path(record["source"]).name].items():
            if found := record["fields"].get(name):
                kind = PRODUCT[name].type
                field = Field(
                    **found | {"value": Decimal(found["value"]) if kind in ("money", "number") else found["value"]}
                )
                trials[name].append(
                    (field.confidence >= 0.9, bool(truth) and agreement(kind, field, truth) >= RIGHT_ENOUGH)
                )
    for name in filter(trials.get, PRODUCT):
        sure = [is_right for is_sure, is_right in trials[name] if is_sure]
        shares = f"{sum(sure) / max(1, len(sure)):.1%} right, {len(sure) / len(trials[name]):.0%} of those given"
        print(f"{file.stem}, {name}: {sum(sure)} of {len(sure)} ({shares})")
