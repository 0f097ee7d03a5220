"""Thirty simulated days over a copy of a Shopify shop, each crawled into one history and checked against the truth.

Usage: python benchmarks/thirty_days.py SHOP, where SHOP has `site` and `products.json`.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from measure import PAGESIGHT

import pagesight

SHOP, DAYS = Path(sys.argv[1]), 30
TROUBLES = {
    4: "blocks",
    7: "outage",
    10: "kill",
    13: "captchas",
    16: "not found",
    19: "kill",
    22: "blocks",
    25: "resets",
}
PRICES = re.compile(  # in JSON-LD, in a meta tag, in microdata, on the page, and in the drop-down
    r'("price" ?: ?"|og:price:amount" content="|itemprop="price" content="|(?<=\d">)\s+\$|Default Title - \$)[\d.]+'
)
NOT_FOUND = "<title>404 Not Found</title><h1>Page not found</h1><p><a href='/'>Continue shopping</a></p>"


@dataclass
class Truth:
    price: Decimal | None = None  # None: as in the copy
    is_sold_out: bool = False
    removal: str | None = None


def page_of(url):
    path = unquote(urlsplit(url).path)
    return (path + "index.html" * path.endswith("/")).lstrip("/")


def as_it_is_today(html, truth):
    head, mark, rest = html.partition('id="AddToCartText">')  # what follows is about other products
    if truth.price:
        head = PRICES.sub(rf"\g<1>{truth.price}", head)
    if truth.is_sold_out:
        head = head.replace("/InStock", "/OutOfStock").replace('id="AddToCart"', 'id="AddToCart" disabled')
        rest = rest.replace("Add to Cart", "Sold Out", 1)
    return head + mark + rest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        served.append(path := page_of(self.path))
        file, truth = SHOP / "site" / path, truths.get(product_at.get(path), Truth())
        is_hit = path in product_at and random.Random(f"{day} {product_at[path]}").random() < 0.15
        if trouble == "resets" and is_hit:
            return None
        if trouble == "outage" or (trouble == "blocks" and len(served) > 60):
            return self.answer(503 if trouble == "outage" else 403, "<h1>Sorry</h1>")
        if trouble == "captchas" and is_hit:
            return self.answer(200, "<title>Just a moment</title><h1>Verify you are human</h1>")
        if truth.removal == "redirect":
            return self.answer(301, "", Location="/")
        if truth.removal or not file.is_file() or (trouble == "not found" and path in product_at):
            return self.answer({"410": 410, "page": 200}.get(truth.removal, 404), NOT_FOUND)
        return self.answer(200, as_it_is_today(file.read_text("utf-8", "replace"), truth))

    def answer(self, status, html, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(html.encode())

    def log_message(self, *_):
        pass


def change_something():
    """A product rests after a change until a sound run has passed, or else two changes would be seen as one."""
    for name in dice.sample(sorted(truths.keys() - resting), 5):
        truth, kind = truths[name], dice.choices(("price", "availability", "gone"), (5, 3, 1))[0]
        if truth.removal:
            truth.removal, event = None, ("back", None)
        elif kind == "gone":
            truth.removal, event = dice.choice(("404", "410", "page", "redirect")), (kind, None)
        elif kind == "price":
            factor = Decimal(dice.choice(("0.5", "0.9", "0.95", "1.05", "1.6")))
            truth.price = round((truth.price or first_prices[name]) * factor, 2)
            event = (kind, truth.price)
        else:
            truth.is_sold_out = not truth.is_sold_out
            event = (kind, "OutOfStock" if truth.is_sold_out else "InStock")
        happened[name, *event] += 1
        resting.add(name)


pages = json.loads((SHOP / "products.json").read_bytes())["products"]
product_at = {path: name for name, paths in pages.items() for path in paths}
truths, first_prices = {}, {}
for name, paths in pages.items():  # those that are in stock and have no variants are changed
    html = (SHOP / "site" / paths[0]).read_text("utf-8")
    if "OutOfStock" not in html and (found := re.search(r"Default Title - \$([\d.]+)", html)):
        truths[name], first_prices[name] = Truth(), Decimal(found[1])

server, dice = ThreadingHTTPServer(("127.0.0.1", 0), Handler), random.Random(0)
server.handle_error = lambda *_: None  # a killed crawl hangs up
threading.Thread(target=server.serve_forever, daemon=True).start()
happened, reported, resting = Counter(), Counter(), set()
with tempfile.TemporaryDirectory() as folder:
    history, home = Path(folder, "shop.db"), f"http://127.0.0.1:{server.server_port}/"
    for day in range(DAYS + 1):
        trouble, served = TROUBLES.get(day), []
        if day:
            change_something()
        command = [*PAGESIGHT, "crawl", home, "--history", history, "--host-rate=0", "--retries=0"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not (trouble == "kill" and len(served) > 7 * day):
                time.sleep(0.02)
            process.kill()
        for change in pagesight.changes(history) if day else ():
            after = change.after if change.kind in ("price", "availability") else None
            reported[product_at.get(page_of(change.url), change.url), change.kind, after] += 1
        resting = resting if trouble else set()

print(f"{happened.total()} true changes to {len(truths)} of {len(pages)} products:", end=" ")
print(dict(Counter(kind for _, kind, _ in happened.elements())))
print(f"missed: {list((happened - reported).elements())}\nfalse or doubled: {list((reported - happened).elements())}")
