"""A crawl of 100,000 generated pages of 200 shops into one history, with default manners. It is killed twice.

Each shop has a loopback address of its own, which needs Linux.

Usage: PYTHONPATH=. python benchmarks/long_crawl.py [SHOPS [PAGES_OF_EACH]]
"""

import asyncio
import json
import math
import sqlite3
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
from measure import PAGESIGHT, megabytes

from examples.demo_shop import PAGE_SIZE, DemoShop, Product

SHOPS, PAGES_OF_EACH = (int(given) for given in [*sys.argv[1:], *("200", "500")[len(sys.argv) - 1 :]])
PAGES = SHOPS * PAGES_OF_EACH
CATEGORIES = ("jugs", "mugs", "bowls", "vases")
LISTS = math.ceil(PAGES_OF_EACH / (PAGE_SIZE + 1) / len(CATEGORIES))  # pages of each category
KILLS = (PAGES // 10, PAGES // 4)  # after so many requests


class Pages(DemoShop):
    """It makes each product up from its address. One thread serves all shops, to leave the processor to the crawl."""

    def __init__(self):
        super().__init__()
        self.products, self.served = [self.product(category, 0) for category in CATEGORIES], 0

    def product(self, category, number):
        return Product(
            f"Stoneware {category[:-1].title()} {number}", category, f"{category[0]}-{number}", 10 + number % 80
        )

    def answer(self, path, query):
        steps = path.split("/")
        if "products" in steps:
            return self.product_page(self.product(steps[2], int(path.rpartition("-")[2])))
        if steps[1] != "collections":
            return super().answer(path, query)
        number = int(query.get("page", ["1"])[0])
        cards = "".join(self.card(self.product(steps[2], number * PAGE_SIZE + n)) for n in range(PAGE_SIZE))
        content = f'<h1>{steps[2].title()}</h1><ul class="grid">{cards}</ul>{self.pager(number, number < LISTS)}'
        return self.page(steps[2], content)

    async def talk(self, reader, writer):
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                address = urlsplit(request.split()[1].decode())
                body = (self.answer(address.path, parse_qs(address.query)) or "").encode()
                self.served += bool(body)
                status = b"200 OK" if body else b"404 Not Found"
                writer.write(
                    b"HTTP/1.1 %b\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%b"
                    % (status, len(body), body)
                )

    def open_shops(self):
        loop = asyncio.new_event_loop()
        hosts = [f"127.0.{1 + number // 250}.{1 + number % 250}" for number in range(SHOPS)]
        server = loop.run_until_complete(asyncio.start_server(self.talk, hosts, 0))
        threading.Thread(target=loop.run_forever, daemon=True).start()
        return sorted("http://{}:{}/".format(*listening.getsockname()) for listening in server.sockets)


pages, memory, began = Pages(), [], time.monotonic()
with tempfile.TemporaryDirectory() as folder:
    shops, out, history, summary = (Path(folder, name) for name in ("shops.txt", "out.jsonl", "h.db", "summary.json"))
    shops.write_text("\n".join(pages.open_shops()))
    command = [*PAGESIGHT, "crawl", shops, "-o", out, "--history", history, "--summary", summary, "--resume"]
    for last_page in (*KILLS, math.inf):
        with psutil.Popen(command) as crawl:
            while crawl.poll() is None and pages.served < last_page:
                with suppress(psutil.Error):
                    memory.append((pages.served, megabytes(crawl)))
                time.sleep(2)
            with suppress(psutil.Error):
                crawl.kill()
    written = Counter(json.loads(line)["url"] for line in out.open())
    complete = sum(shop["is_complete"] for shop in json.loads(summary.read_text())["shops"])
    with closing(sqlite3.connect(history)) as database:
        known, addresses = database.execute("SELECT count(*), count(DISTINCT url) FROM products").fetchone()

products = SHOPS * len(CATEGORIES) * LISTS * PAGE_SIZE
print(f"{pages.served:,} pages in {(time.monotonic() - began) / 60:.0f} minutes; {complete} of {SHOPS} shops complete")
print(f"{products:,} products. The output lost {products - len(written)} and doubled {written.total() - len(written)}")
print(f"The history lost {products - addresses} and doubled {known - addresses}")
for share in (0.4, 0.5, 0.75, 0.98):
    sizes = [size for done, size in memory if abs(done / pages.served - share) < 0.02]
    print(f"memory at {share:.0%} of the pages: {statistics.median(sizes or [0]):.0f} MB")
print(f"memory at its peak: {max(size for _, size in memory):.0f} MB")
