"""Matching without GTINs: on generated pairs, and among real products, whose GTINs say which are one.

Usage: PYTHONPATH=. python benchmarks/matching.py LABELS.jsonl RECORDS.jsonl
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from pagesight.history.catalogue import Product
from pagesight.history.matching import match_products
from recipes.generated_pairs import generate

PAIRS, SEED = 500, 7  # the tests and the matcher's development used other seeds

matched = [
    is_same
    for *pair, is_same in generate(PAIRS, SEED)
    if match_products([Product(n, f"shop{n}", "", name, brand=brand) for n, (name, brand) in enumerate(pair)])
]
print(f"generated: precision {sum(matched) / len(matched):.3f}, recall {sum(matched) / PAIRS:.3f}")

labels, records = (map(json.loads, Path(path).open(encoding="utf-8")) for path in sys.argv[1:3])  # noqa: SIM115
shops, products = {Path(row["file"]).name: row["shop"] for row in labels}, []
for number, record in enumerate(record for record in records if record["page_type"] == "product"):
    given = {name: found["value"] for name in ("name", "gtin", "brand", "mpn") if (found := record["fields"][name])}
    products.append(Product(number, shops[Path(record["source"]).name], "", **given))
by_code = {frozenset((first.id, second.id)) for first, second, why in match_products(products) if "GTIN" in why}
hidden = match_products([replace(product, gtin=None) for product in products])
found = sum(frozenset((first.id, second.id)) in by_code for first, second, _ in hidden)
print(f"{len(products)} real products: {len(by_code)} pairs by GTIN, {found} of them found without; all matches:")
for first, second, why in hidden:
    print(f"  {first.name!r} = {second.name!r}, by {why}")
