"""The history as one page that needs nothing else."""

import base64
import hashlib
import json
import sqlite3
from importlib.resources import files
from typing import Any

from pagesight.history.catalogue import Product, read_catalogue
from pagesight.history.changes import last_runs_warnings, read_changes
from pagesight.history.comparison import compare_prices
from pagesight.history.database import one


def report_page(database: sqlite3.Connection, title: str, since: str | None) -> str:
    products = read_catalogue(database)
    content = {
        "title": title,
        "since": since,
        "lastRun": one(database, "SELECT max(finished_at) FROM runs"),
        "warnings": last_runs_warnings(database),
        "changes": [change.to_dict() for change in read_changes(database, since)],
        "products": list(map(_described, products)),
        "matches": list(compare_prices(products)),
    }
    page, style, script = (
        files(__name__).joinpath(name).read_text("utf-8") for name in ("page.html", "style.css", "app.js")
    )
    # The policy lets this script run and no other, and the data cannot end its element.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    return page.format(style=style, script=script, digest=digest, data=data)


def _described(product: Product) -> dict[str, Any]:
    price, currency = product.price
    return {
        **{key: getattr(product, key) for key in ("id", "shop", "url", "name", "sku", "brand", "seen_at")},
        "price": price,
        "currency": currency,
        "state": "gone" if product.is_gone else product.availability,
        "series": list(map(vars, product.series)),
    }
