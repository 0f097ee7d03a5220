"""How many of the values at a confidence of 0.9 or more are right, and what share of all values they are.

Usage: python benchmarks/confidence.py LABELS.jsonl DIR RECORDS.jsonl..., with records of the test split.
"""

import json
import sys
from decimal import Decimal
from pathlib import Path

from pagesight import Field
from pagesight.datasets.labels import read_labels
from pagesight.datasets.scoring import score_page
from pagesight.models.store import read_card

labels, folder, *files = map(Path, sys.argv[1:])
pages, kinds = {page.path.name: page for page in read_labels(labels, folder, ["test"])}, read_card("default").fields
for file in files:
    trials = []
    for record in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        fields = {
            name: Field(**own | {"value": Decimal(own["value"]) if kinds.get(name) == "money" else own["value"]})
            for name, own in record["fields"].items()
            if own
        }
        counts = score_page(pages[Path(record["source"]).name], fields, kinds)
        trials += ((name, own.confidence >= 0.9, counts[name].hits) for name, own in fields.items() if name in counts)
    for title, own in (("all fields", trials), ("price", [trial for trial in trials if trial[0] == "price"])):
        sure = [hit for _, is_sure, hit in own if is_sure]
        print(
            f"{file.stem}, {title}: {sum(sure)} of {len(sure)} right ({sum(sure) / len(sure):.1%}), of {len(own)} given"
        )
