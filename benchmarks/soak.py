"""2,000 pages from local servers, one of which hangs, with the browser killed three times on the way.

Usage: PYTHONPATH=. python benchmarks/soak.py
"""

import json
import statistics
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from measure import PAGESIGHT, megabytes
from shops import Shop, product_pages

PAGES, SHOPS, HANGING = 2000, 9, 20
KILLS = [400, 900, 1300]

pages = [page for page, _ in product_pages(100)]
hanging, shops = Shop(pages, hangs=True), [Shop(pages) for _ in range(SHOPS)]
urls = [f"{hanging.url}/{n}" for n in range(HANGING)]
urls += sorted(f"{shops[n % SHOPS].url}/{n}" for n in range(PAGES - HANGING))
with tempfile.TemporaryDirectory() as folder:
    listed, out, memory, killed = Path(folder, "urls.txt"), Path(folder, "out.jsonl"), [], 0
    listed.write_text("\n".join(urls))
    out.touch()
    with psutil.Popen([*PAGESIGHT, "extract", listed, "-o", out, "--resume", "--unordered"]) as command:
        while command.poll() is None:
            with suppress(psutil.Error):
                memory.append((done := out.read_bytes().count(b"\n"), megabytes(command)))
                if KILLS[killed:] and done >= KILLS[killed]:
                    family = command.children(recursive=True)
                    next(
                        process
                        for process in family
                        if "--remote-debugging-pipe" in process.cmdline()
                        and "--type=" not in " ".join(process.cmdline())
                    ).kill()
                    killed += 1
            time.sleep(2)
    records = list(map(json.loads, out.read_text().splitlines()))

written = Counter(record["source"] for record in records)
early, late = (statistics.median(size for done, size in memory if abs(done - at) <= 60) for at in (200, PAGES - 80))
print(
    f"browser killed {killed} times; lost {len(set(urls) - written.keys())}, doubled {written.total() - len(written)}"
)
print(
    f"failed on hosts that answer:"
    f" {sum(bool(record['error']) for record in records if not record['source'].startswith(hanging.url))}"
)
print(
    f"memory at page 200: {early:.0f} MB; at the end: {late:.0f} MB ({late / early - 1:+.0%}); at most"
    f" {max(megabytes for _, megabytes in memory):.0f} MB"
)
