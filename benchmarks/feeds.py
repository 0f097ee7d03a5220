"""The daily watch of a generated Shopify-like shop, by its feed and by its pages.

Usage: PYTHONPATH=tests:tests/traps python benchmarks/feeds.py [PRODUCTS]
"""

import random
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import product
from pathlib import Path

import _platforms
import tiny_shops
from _looks import PLAIN
from measure import PAGESIGHT

import pagesight

PRODUCTS, CHANGES = int(sys.argv[1]) if sys.argv[1:] else 10_000, 100
tiny_shops.MOST_REQUESTS = 10 * PRODUCTS


def generated():
    models, series = _platforms.products(100, seed=1), map("".join, product("BDFKLMNPRST", "aeiou", "lmnrsx"))
    stock = []
    for name in series:
        for model in models:
            number = 100 + len(stock)
            variants = tuple(replace(one, id=10 * number + n) for n, one in enumerate(model.variants))
            stock.append(replace(model, number=number, name=f"{name} {model.name}", variants=variants))
    return stock[:PRODUCTS]


def changed(one, chance):
    """With the change that is to be reported."""
    last = one.variants[-1]
    if chance.random() < 0.3 and not one.sizes:
        return _platforms.with_variant(one, "", is_in_stock=not last.is_in_stock), ("availability", one.name)
    return _platforms.with_variant(one, last.size, price=last.price + Decimal("0.50")), ("price", one.name)


@cache
def by_path(day):
    return {f"/products/{one.handle}": one for one in STOCKS[day]}


@cache
def listing(day, page):
    in_order = sorted(by_path(day).items())[24 * (page - 1) : 24 * page]
    cards = [PLAIN.card_html.format(good=one.good, address=path, price=f"${one.first.price}") for path, one in in_order]
    pager = f'<nav class="pagination"><a rel="next" href="?page={page + 1}">Next</a></nav>' * (24 * page < PRODUCTS)
    return _platforms._shopify_page(PLAIN, "Products", PLAIN.grid("All products", cards, pager))


def respond(request):
    """The tiny shop looks through all of its stock for each request, so most are given only what they need."""
    if request.path == "/collections/all":
        return listing(request.day, int(request.query.get("page", 1)))
    is_about_all = request.path.endswith((".json", ".xml"))
    stock = STOCKS[request.day] if is_about_all else list(filter(None, [by_path(request.day).get(request.path)]))
    return _platforms.shopify(request, PLAIN, stock)


def watch(shop, history, *options):
    """Gives the requests and the processor seconds. No browser is used, so no process goes uncounted."""
    shop.requests, before = [], resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [*PAGESIGHT, "crawl", shop.url, "--history", history, "--host-rate=0", "--no-browser", *options]
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return len(shop.requests), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


chance, first_day = random.Random(0), generated()
edits = {one: changed(one, chance) for one in chance.sample(first_day, CHANGES)}
STOCKS = [first_day, [edits[one][0] if one in edits else one for one in first_day]]
due = Counter(change for _, change in edits.values())

with tempfile.TemporaryDirectory() as folder, tiny_shops.TinyShop(respond=respond) as shop:
    threading.Thread(target=shop.serve_forever, daemon=True).start()
    watch(shop, Path(folder, "first.db"))
    shop.day = 1
    for way, options in (("feed", []), ("pages", ["--no-feeds"])):
        history = shutil.copy(Path(folder, "first.db"), Path(folder, f"{way}.db"))
        requests, seconds = watch(shop, history, *options)
        told = Counter((change.kind, change.name) for change in pagesight.changes(history))
        right, false = (told & due).total(), (told - due).total()
        print(f"by its {way}: {requests:,} requests, {seconds:.1f} s; {right} of {CHANGES} changes, {false} false")
