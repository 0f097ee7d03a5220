"""All that is known of the corpus's train and dev pages, in one row each, and further pages without a product.

`further_labels.json` adds two kinds of label to the corpus's. Weak ones were read from each page's markup, and most are
learnt only with that hidden. Those of codes are model-labelled. No part of a page may be published, so a value is
stored as its place in the page's source. No code that finds values takes part, and so none can change a label.
"""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from pagesight.sources import mhtml

Row = dict[str, Any]

FURTHER = Path(__file__).with_name("further_labels.json")
NO_PRODUCT = dict.fromkeys(("name", "price", "image", "add_to_cart"))


def source_of(page: Path) -> str:
    """Without the escapes of HTML and JSON."""
    text = html.unescape(mhtml.page_html(page.read_bytes()))
    return re.sub(r"\\+u([\da-fA-F]{4})", lambda found: chr(int(found[1], 16)), text).replace("\\/", "/")


def further_labels(page: Path, stored: Row) -> Row:
    """A label's `values` or `members` are numbers as they are, or the start and stop of a text."""
    source = source_of(page)
    if crc32(source.encode(errors="replace")) != stored["checksum"]:
        raise SystemExit(f"{page} is not the page that {FURTHER.name} has labels for.")

    def spelt(entries: Any) -> Any:
        if not isinstance(entries, list):
            return entries
        return [source[slice(*entry)] if isinstance(entry, list) else entry for entry in entries]

    return {
        name: label and {key: spelt(given) for key, given in label.items()} for name, label in stored["fields"].items()
    }


def corpus_rows(corpus: Path, folder: Path) -> Iterator[Row]:
    details = {row["id"]: row["fields"] for row in _rows(corpus / "details.jsonl") if row["split"] != "test"}
    further = json.loads(FURTHER.read_bytes())
    for row in (row for row in _rows(corpus / "labels.jsonl") if row["split"] != "test"):
        if stored := further.get(row["id"]):
            # A gallery that a script would have revealed is labelled as no picture, which is not to be learnt.
            known = {name: label for name, label in row["fields"].items() if name not in stored.get("unknown", ())}
            row["fields"] = further_labels(folder / row["file"], stored) | known
        yield row | {"fields": row["fields"] | details.get(row["id"], {})}


def other_rows(folder: Path) -> Iterator[Row]:
    """Articles and recipes, less their test split."""
    for kind in ("articles", "recipes"):
        for row in _rows(folder / kind / "truth.jsonl"):
            if row["split"] != "test":
                place = {"file": f"{kind}/{row['page']}", "shop": row["site"], "split": "articles and recipes"}
                yield place | {"kind": "other", "page_type": "other", "fields": NO_PRODUCT}


def _rows(path: Path) -> list[Row]:
    return list(map(json.loads, path.read_bytes().splitlines()))
