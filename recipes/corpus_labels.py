"""All that is known of the corpus's train and dev pages, in one row each, and further pages without a product.

Usage: python -m recipes.corpus_labels CORPUS DIR, where DIR has the unpacked pages. Prints the labels.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pagesight.datasets.cache import render_pages
from pagesight.datasets.labels import read_labels
from pagesight.products.declared import declared
from pagesight.products.declared_details import declared_pictures, declared_ratings, marked_pictures, rating_and_count
from pagesight.products.identifiers import code_options
from pagesight.products.subject import Subject
from pagesight.tree import RenderTree
from pagesight.tree.address import find_xpath
from pagesight.tree.storage import load_tree
from pagesight.values import FieldType, plain, read_value
from pagesight.values.barcodes import is_gtin

Row = dict[str, Any]

# Model-labelled: by page and field, the digests of the right codes, since no part of a page may be published.
CODES = json.loads(Path(__file__).with_name("code_labels.json").read_bytes())
NO_PRODUCT = dict.fromkeys(("name", "price", "image", "add_to_cart"))


def digest(code: str) -> str:
    return hashlib.sha256(plain(code).encode()).hexdigest()[:8]


def subject_of(tree: RenderTree, fields: Row) -> Subject:
    kinds = {"name": FieldType.TEXT, "price": FieldType.MONEY, "add_to_cart": FieldType.ELEMENT}
    nodes = {name: find_xpath(tree, fields[name]["xpaths"][0]) for name in kinds if fields.get(name)}
    readings = {name: read_value(tree, kinds[name], node) for name, node in nodes.items() if node is not None}
    return Subject(tree, {name: reading for name, reading in readings.items() if reading})


def from_markup(tree: RenderTree, fields: Row) -> Row:
    """Weak labels. Most are learnt only with the markup hidden, which a model would otherwise just copy."""
    said, found = declared(tree), {}
    if brands := [name for name in said.values("brand") if len(plain(name)) > 2]:
        found["brand"] = {"values": brands, "hide_markup": True}
    for item, is_the_products in declared_ratings(tree)[:1]:
        rating, count = rating_and_count(item)
        if is_the_products and rating and count:
            found["rating"] = {"values": [str(rating)], "hide_markup": True}
            found["review_count"] = {"values": [str(count)], "hide_markup": True}
    if len(pictures := declared_pictures(tree, main_picture(tree, fields))) > 1:
        found["images"] = {"members": pictures, "hide_markup": True}
    # These two have no other labels, so the markup is also taken at its word where it is seen.
    selected = subject_of(tree, fields).variants.selected
    barcodes = [selected.gtin] if selected and selected.gtin else list(filter(is_gtin, map(plain, said.values("gtin"))))
    codes = {"gtin": barcodes, "mpn": [code for code in said.values("mpn") if len(plain(code)) > 2]}
    return found | {name: {"values": values} for name, values in codes.items() if values}


def main_picture(tree: RenderTree, fields: Row) -> str | None:
    node = find_xpath(tree, fields["image"]["xpaths"][0]) if fields.get("image") else None
    reading = None if node is None else read_value(tree, FieldType.IMAGE, node)
    return reading and str(reading.value)


def reviewed_codes(page: str, tree: RenderTree, fields: Row) -> Row:
    """An empty list of digests says that the page has no such code."""
    codes = [option.value for option in code_options(subject_of(tree, fields))] if page in CODES else []
    labels = {
        name: [code for code in codes if digest(code) in digests] for name, digests in CODES.get(page, {}).items()
    }
    return {
        name: {"values": values} if values else None
        for name, values in labels.items()
        if values or not CODES[page][name]
    }


def corpus_rows(corpus: Path, folder: Path) -> Iterator[Row]:
    details = {row["id"]: row["fields"] for row in _rows(corpus / "details.jsonl") if row["split"] != "test"}
    rows = [row for row in _rows(corpus / "labels.jsonl") if row["split"] != "test"]
    for row, path in zip(rows, render_pages(read_labels(corpus / "labels.jsonl", folder, skip=["test"])), strict=True):
        if row["kind"] != "other":
            tree, fields = load_tree(path), row["fields"]
            # A gallery that a script would have revealed is labelled as no picture, which is not to be learnt.
            if fields.get("image", "unknown") is None and marked_pictures(tree):
                del fields["image"]
            row["fields"] = (
                reviewed_codes(row["id"], tree, fields)
                | from_markup(tree, fields)
                | fields
                | details.get(row["id"], {})
            )
        yield row


def other_rows(folder: Path) -> Iterator[Row]:
    """Articles and recipes, less their test split."""
    for kind in ("articles", "recipes"):
        for row in _rows(folder / kind / "truth.jsonl"):
            if row["split"] != "test":
                place = {"file": f"{kind}/{row['page']}", "shop": row["site"], "split": "articles and recipes"}
                yield place | {"kind": "other", "page_type": "other", "fields": NO_PRODUCT}


def _rows(path: Path) -> list[Row]:
    return list(map(json.loads, path.read_bytes().splitlines()))


if __name__ == "__main__":
    corpus, folder = map(Path, sys.argv[1:])
    for row in (*corpus_rows(corpus, folder), *other_rows(folder)):
        print(json.dumps(row))
