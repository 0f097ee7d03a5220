"""The history as one page that needs nothing else."""

import base64
import hashlib
import json
import sqlite3
from collections import defaultdict
from importlib.resources import files
from typing import Any

from pagesight.history.catalogue import Product, Series, read_catalogue
from pagesight.history.changes import last_changes_of_each_shop, last_runs_warnings, read_changes
from pagesight.history.comparison import compare_prices
from pagesight.history.health import Health, read_health
from pagesight.history.lows import lowest
from pagesight.history.report.net_changes import net_changes

Absences = dict[int, list[tuple[str | None, str, str]]]  # by product: the variant, the time, and "gone" or "back"


def report_page(database: sqlite3.Connection, title: str, since: str | None) -> str:
    products, absences = read_catalogue(database), _absences(database)
    changes = net_changes(read_changes(database, since) if since else last_changes_of_each_shop(database))
    shops = read_health(database)
    content = {
        "title": title,
        "since": since,
        "shops": list(map(vars, shops)),
        "warnings": _warnings(database, shops),
        "changes": [[change.to_dict() for change in of_a_product] for of_a_product in changes.values()],
        "products": [_described(product, absences) for product in products],
        "matches": list(compare_prices(products)),
    }
    page, style, script = (
        files(__name__).joinpath(name).read_text("utf-8") for name in ("page.html", "style.css", "app.js")
    )
    # The policy lets this script run and no other, and the data cannot end its element.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    return page.format(style=style, script=script, digest=digest, data=data)


def _warnings(database: sqlite3.Connection, shops: list[Health]) -> list[str]:
    """Of each shop's last run, besides its gaps."""
    runs = json.dumps([shop.run for shop in shops])
    rows = database.execute("SELECT message FROM warnings WHERE run IN (SELECT value FROM json_each(?))", [runs])
    gaps = {gap for shop in shops for gap in shop.gaps or ()}
    messages = dict.fromkeys([*(message for (message,) in rows), *last_runs_warnings(database)])
    return [message for message in messages if message not in gaps]


def _absences(database: sqlite3.Connection) -> Absences:
    absences: Absences = defaultdict(list)
    asking = "SELECT product, variant, at, kind FROM changes WHERE kind IN ('gone', 'back') ORDER BY id"
    for product, variant, at, kind in database.execute(asking):
        absences[product].append((variant, at, kind))
    return absences


def _described(product: Product, absences: Absences) -> dict[str, Any]:
    """Its first series is the one with its price."""
    (price, currency), cheapest = product.price, product.cheapest
    in_order = sorted(product.series, key=lambda series: (series is not cheapest, not series.is_on_offer))
    return {
        **{key: getattr(product, key) for key in ("id", "shop", "url", "name", "sku", "gtin", "brand", "seen_at")},
        "price": price,
        "currency": currency,
        "state": "gone" if product.is_gone else product.availability,
        "series": [_charted(series, absences[product.id]) for series in in_order],
    }


def _charted(series: Series, absences: list[tuple[str | None, str, str]]) -> dict[str, Any]:
    """Its stock is "gone" while it or its product is, and then again what it was."""
    events = [(at, kind) for variant, at, kind in absences if variant in (None, series.variant)]
    stock: dict[str, str] = {}
    last = "back"
    for at, state in sorted([*events, *series.stock], key=lambda entry: entry[0]):
        last = last if state in ("gone", "back") else state
        stock[at] = state if state == "gone" else last
    return vars(series) | {"stock": list(stock.items()), "lowest": lowest(series.prices)}
