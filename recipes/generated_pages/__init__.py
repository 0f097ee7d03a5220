"""Generated shop pages, for what the corpus lacks: more scripts, small pages, and pages that show no product."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import pages
from .shop import Shop

KINDS = (*[pages.product] * 12, pages.cart, pages.listing, pages.not_found, pages.listing, pages.home, pages.article)
KINDS += (pages.not_found,)
FIELDS = ("name", "price", "regular_price", "image", "add_to_cart", "cart")

_GATHERED = ("description", "specifications", "breadcrumbs", "images")
_PAGE_TYPES = {pages.product: "product", pages.listing: "listing", pages.not_found: "not_found"}


def generate(folder: Path, count: int, *, details: bool = False) -> Iterator[dict[str, Any]]:
    """Writes each page, of a shop of its own, and yields its row of labels."""
    (folder / "generated").mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        shop, make = Shop(seed), KINDS[seed % len(KINDS)]
        page, file = make(shop), f"generated/{seed}.html"
        (folder / file).write_text(f"<!DOCTYPE html>{page.html()}", encoding="utf-8")
        fields = dict.fromkeys(FIELDS) | {
            name: {"xpaths": [xpath], "values": values} for name, xpath, values in page.labels()
        }
        if details and make is pages.product:
            fields |= {name: value and {"values": [str(value)]} for name, value in shop.facts.items()}
            fields |= dict.fromkeys(_GATHERED if fields["image"] is None else _GATHERED[:-1])
            fields |= {name: {"containers": [xpath], "members": members} for name, xpath, members in page.containers()}
        kind = "generated" if make is pages.product else "other"
        row = {"file": file, "split": "generated", "shop": f"generated-{seed}", "kind": kind}
        yield row | {"page_type": _PAGE_TYPES.get(make, "other"), "fields": fields}
