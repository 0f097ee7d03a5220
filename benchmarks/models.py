"""Each shipped model's time for one page, rendering included, and the memory that training the networks takes.

Usage: python benchmarks/models.py LABELS.jsonl DIR, on an idle machine.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import PAGESIGHT, measure

from pagesight import Extractor

labels, folder = sys.argv[1:]
pages = sorted(Path(folder, "test").glob("*.mhtml"))[::4]
for model, browser in (("default", True), ("default", False), ("wiert", True), ("moeef", True)):
    seconds = []
    with Extractor(model, browser=browser) as extractor:
        for page in [pages[-1], *pages]:  # the first starts the browser, and is not counted
            began = time.perf_counter()
            extractor.extract(page)
            seconds.append(time.perf_counter() - began)
    name = model + " --no-browser" * (not browser)
    print(
        f"{name:21} median {statistics.median(seconds[1:]):.2f} s, slowest {max(seconds[1:]):.2f} s, {len(pages)} pages"
    )

# A short run: it has all pages in memory, but less of what the allocator holds on to in a long one.
for architecture in ("wiert", "moeef"):
    with tempfile.TemporaryDirectory() as out:
        options = ["--pages", folder, "--arch", architecture, "--minutes", "0.1", "--out", out]
        print(f"training {architecture}: {measure([*PAGESIGHT, 'train', labels, *options]).megabytes:.0f} MB at most")
