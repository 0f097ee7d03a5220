"""The share of right pages among five of each kind in `tests/cases`.

A model wrote and labelled them without a look at the source or its output. Nothing is trained on them.

Usage: python benchmarks/fresh_cases.py [--errors]
"""

import json
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

from pagesight import Extractor

FOLDER = Path(__file__).with_suffix("")
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


def faults(result, expected):
    found = {name: field and field.value for name, field in result.fields.items()}
    found["error"] = result.error and result.error.code
    wanted = {name: Decimal(value) if value and "price" in name else value for name, value in expected.items()}
    return {name: (found.get(name), value) for name, value in wanted.items() if found.get(name) != value}


for browser in (True, False):
    with Extractor(browser=browser) as extractor:
        results = extractor.extract_many(FOLDER / f"{name}.html" for name in EXPECTED)
        wrong = {name: faults(result, EXPECTED[name]) for name, result in zip(EXPECTED, results, strict=True)}
    wrong = {name: found for name, found in wrong.items() if found}
    print(f"{'with' if browser else 'without'} a browser: {len(EXPECTED) - len(wrong)} of {len(EXPECTED)} are right")
    print("  wrong:", dict(Counter(name.rpartition("-")[0] for name in wrong).most_common()))
    for name, found in wrong.items() if "--errors" in sys.argv else ():
        print(f"  {name}: {found}")
