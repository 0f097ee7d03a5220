"""Bytes a page and prices found, with and without what no model uses.

The corpus has no fonts, video or trackers, so generated pages get some of typical sizes. One local server is the proxy
for all of it, and counts what it sends.

Usage: PYTHONPATH=. python benchmarks/traffic.py
"""

from decimal import Decimal

from PIL import ImageFont
from shops import Shop, product_pages

from pagesight import Extractor, Fetching
from pagesight.page.browser import waste

PAGES, SHOPS = 40, 4
FILES = {
    "shop.css": b"@font-face {font-family: shop; src: url(shop.ttf)} body {font-family: shop !important}".ljust(60_000),
    "shop.js": b"".ljust(150_000),
    "shop.ttf": ImageFont.load_default(16).font_bytes.ljust(80_000, b"\0"),
    "tracker.js": b"".ljust(90_000),
}
ADDED = b"""<link rel=stylesheet href=/shop.css><script src=/shop.js></script>
<script async src=http://tracker.example/tracker.js></script><video src=/%d.mp4 preload=auto hidden></video></body>"""

waste.TRACKERS.append("tracker.example")
pages, prices = zip(*product_pages(PAGES), strict=True)
pages = [
    page.replace(b"</body>", ADDED % n if n % 5 == 0 else ADDED.partition(b"<video")[0]) for n, page in enumerate(pages)
]
for everything in (True, False):
    proxy = Shop(pages, FILES | {f"{n}.mp4": bytes(500_000) for n in range(PAGES)})
    options = Fetching(proxy=proxy.url, host_rate=0, host_concurrency=1, load_everything=everything)
    with Extractor(fetching=options) as extractor:
        results = list(extractor.extract_many(f"http://shop-{n % SHOPS}.example/{n}" for n in range(PAGES)))
    found = (result.fields.get("price") for result in results)
    right = sum(bool(field) and field.value == Decimal(price) for field, price in zip(found, prices, strict=True))
    print(
        f"{'everything' if everything else 'by default':11}{proxy.sent / PAGES / 1000:5.0f} kB a page,"
        f" {right} of {PAGES} prices right"
    )
