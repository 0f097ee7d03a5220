"""Precision and recall of variants, and the share of right prices, on products of the train shops.

The labels are model-labelled, by a reader who saw neither the source nor its output. They hold each option as a digest,
since the pages' words stay out of this project.

Usage: python benchmarks/variants.py FOLDER [--errors], where FOLDER has the unpacked shops.
"""

import json
import re
import sys
import threading
import zlib
from collections import Counter
from decimal import Decimal
from functools import partial
from http.server import ThreadingHTTPServer
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from layouts import Files

from pagesight import Extractor, Fetching
from pagesight.values import plain

LABELS = Path(__file__).with_name("variant_labels.jsonl")


def digest(option):
    return f"{zlib.crc32(plain(option).encode()):08x}"


def options_of(variant):
    name = variant.name or ""
    return set(map(digest, [name, *re.split(r" [/-] |, ", name), *variant.options.values()]))


def score(labelled, variants):
    """A variant is right if it has all the options of a labelled one that no other has claimed."""
    counts, unclaimed = Counter(labelled=len(labelled), given=len(variants)), list(labelled)
    for variant in variants:
        if found := next((label for label in unclaimed if set(label["options"]) <= options_of(variant)), None):
            unclaimed.remove(found)
            counts["right"] += 1
            if "price" in found:
                counts["priced"] += 1
                counts["right prices"] += variant.price == (found["price"] and Decimal(found["price"]))
    return counts


def products(extractor, folder, labelled):
    for shop, rows in groupby(labelled, lambda row: row["shop"]):
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder / shop / "site")) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            for row in rows:
                result = extractor.extract(f"http://127.0.0.1:{server.server_port}/{quote(row['page'])}")
                yield row, result, score(row["variants"], result.variants)
            server.shutdown()


def report(found):
    total, whole = Counter(), []
    for row, result, counts in found:
        total += counts
        whole.append(counts["labelled"] == counts["given"] == counts["right"])
        if "--errors" in sys.argv and not (whole[-1] and counts["priced"] == counts["right prices"]):
            print(row["shop"], row["page"], dict(counts), [(one.name, str(one.price)) for one in result.variants[:3]])
    print(f"{len(whole)} products with {total['labelled']} variants; {sum(whole)} have exactly theirs")
    print(f"precision {total['right'] / total['given']:.3f}, recall {total['right'] / total['labelled']:.3f}")
    print(f"right prices {total['right prices'] / total['priced']:.3f} of {total['priced']}")


if __name__ == "__main__":
    with Extractor(browser=False, fetching=Fetching(host_rate=0)) as extractor:
        for _, sample in groupby(map(json.loads, LABELS.open()), lambda row: row["sample"]):
            report(products(extractor, Path(sys.argv[1]), sample))
