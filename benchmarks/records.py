"""What the corpus's scorers leave out: page types, pictures, and what markup alone gives for the details.

Usage: python benchmarks/records.py CORPUS DIR OUTPUT_DIR, where OUTPUT_DIR has the test split's records as
default.jsonl, no-markup.jsonl and no-browser.jsonl. Adds markup-alone.jsonl to them, for `score-details`.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

from pagesight.fields.product.declaration import product_field
from pagesight.page.storage import load_tree
from pagesight.products.declared import declared
from pagesight.products.declared_details import declared_pictures, declared_ratings, rating_and_count
from pagesight.record.product import ROLES
from pagesight.training.datasets.cache import render_pages
from pagesight.training.datasets.labels import Truth, read_labels
from pagesight.training.datasets.scoring import member_f1
from pagesight.values import FieldType


def records(name):
    lines = (out / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return {Path(record["source"]).name: record for record in map(json.loads, lines)}


def markup_alone(tree):
    rating = next((item for item, is_the_products in declared_ratings(tree) if is_the_products), {})
    values = {role: read(tree) for role in ROLES if (read := product_field(role).declared)}
    values["brand"] = next(iter(declared(tree).values("brand")), None)
    values["rating"], values["review_count"] = rating_and_count(rating)
    return {name: {"value": value} for name, value in values.items() if value}


corpus, folder, out = map(Path, sys.argv[1:])
pages = read_labels(corpus / "labels.jsonl", folder, ["test"])

for name in ("default", "no-markup", "no-browser"):
    found = records(name)
    pairs = Counter((page.page_type, found[page.path.name]["page_type"]) for page in pages if page.page_type)
    print(f"{name}, labelled and given page types: {dict(sorted(pairs.items(), key=str))}")
    rejected = [found[page.path.name]["page_type"] != "product" for page in pages if page.is_wanted]
    print(f"{name}, products of both parts that are rejected: {sum(rejected)} of {len(rejected)}")

hidden, scores = records("no-markup"), []
with (out / "markup-alone.jsonl").open("w", encoding="utf-8") as file:
    for page, path in zip(pages, render_pages(pages), strict=True):
        tree = load_tree(path)
        print(json.dumps({"source": page.file, "fields": markup_alone(tree)}, default=str), file=file)
        main = next(iter((page.fields.get("image") or Truth()).values), None)
        if page.is_wanted and len(listed := declared_pictures(tree, main)) > 1:
            given = hidden[page.path.name]["fields"].get("images") or {"value": []}
            scores.append(member_f1(FieldType.IMAGE, given["value"], Truth(members=tuple(listed))))
print(f"images without markup: F1 {mean(scores):.3f} on the {len(scores)} pages that list several")
