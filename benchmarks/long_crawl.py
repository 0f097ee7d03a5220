"""Memory over a crawl of 100,000 generated pages on loopback, which is killed twice on the way.

Usage: PYTHONPATH=. python benchmarks/long_crawl.py [PAGES]
"""

import json
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from measure import PAGESIGHT, megabytes

from examples.demo_shop import PAGE_SIZE, DemoShop, Product

PAGES = int(sys.argv[1]) if sys.argv[1:] else 100_000
CATEGORIES = [f"range-{letter}" for letter in "abcdefghij"]
LISTS = PAGES // (PAGE_SIZE + 1) // len(CATEGORIES)  # pages of each category


class LargeShop(DemoShop):
    """It makes each product up from its address."""

    def __init__(self):
        super().__init__()
        self.products = [self.product(category, 0) for category in CATEGORIES]

    def product(self, category, number):
        return Product(f"Stoneware Jug {category} {number}", category, f"{category[-1]}-{number}", 10 + number % 80)

    def answer(self, path, query):
        steps = path.split("/")
        if "products" in steps:
            return self.product_page(self.product(steps[2], int(path.rpartition("-")[2])))
        if steps[1] != "collections":
            return super().answer(path, query)
        number = int(query.get("page", ["1"])[0])
        cards = "".join(self.card(self.product(steps[2], number * PAGE_SIZE + n)) for n in range(PAGE_SIZE))
        return self.page(steps[2], f'<h1>Jugs</h1><ul class="grid">{cards}</ul>{self.pager(number, number < LISTS)}')


shop, memory = LargeShop(), []
threading.Thread(target=shop.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory() as folder:
    out = Path(folder, "out.jsonl")
    options = ["--resume", "--host-rate=0", "--host-concurrency=8", "--fields=name,price"]
    for last_page in (PAGES // 100, PAGES // 50, 2 * PAGES):
        with psutil.Popen([*PAGESIGHT, "crawl", shop.url, "-o", out, *options]) as command:
            while command.poll() is None and len(shop.requests) < last_page:
                with suppress(psutil.Error):
                    memory.append((len(shop.requests), megabytes(command)))
                time.sleep(2)
            with suppress(psutil.Error):
                command.kill()
    written = Counter(json.loads(line)["url"] for line in out.open())

products = len(CATEGORIES) * LISTS * PAGE_SIZE
print(f"{len(shop.requests):,} requests; lost {products - len(written)}, doubled {written.total() - len(written)}")
for share in (0.1, 0.5, 0.95):
    sizes = [size for done, size in memory if abs(done - share * PAGES) < PAGES / 30]
    print(f"memory at {share:.0%} of the pages: {statistics.median(sizes):.0f} MB")
