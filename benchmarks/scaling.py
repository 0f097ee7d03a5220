"""Time and memory of the whole command for a page, and for one with ten times the elements.

Usage: python benchmarks/scaling.py, on an idle machine.
"""

import tempfile
import time
from pathlib import Path

from measure import PAGESIGHT, measure

from pagesight import Extractor

DEMO = (Path(__file__).parent.parent / "examples" / "shop.html").read_text(encoding="utf-8")
CARD = "<li class=card><img src={0}.jpg width=90 height=90><h3><a href=/p/{0}>Mug {0}</a></h3><b>£{0}.50</b></li>"

with tempfile.TemporaryDirectory() as folder:
    pages = [Path(folder, f"{cards * 5}.html") for cards in (1000, 10_000)]
    for page in pages:
        cards = "".join(map(CARD.format, range(int(page.stem) // 5))).replace("<img", "<img loading=lazy")
        page.write_text(DEMO.replace("</body>", f"<ul>{cards}</ul></body>"), encoding="utf-8")
    for options in ([], ["--no-browser"]):
        small, large = (measure([*PAGESIGHT, "extract", page, *options], every=0.2) for page in pages)
        warm = []
        with Extractor(browser=not options) as extractor:
            for page in (pages[0], *pages):
                began = time.perf_counter()
                assert extractor.extract(page).status == "ok"
                warm.append(time.perf_counter() - began)
        print(
            f"{' '.join(options) or 'browser':13} 5,000 and 50,000 elements:"
            f" {small.seconds:.1f} and {large.seconds:.1f} s ({large.seconds / small.seconds:.1f} x),"
            f" {small.megabytes:.0f} and {large.megabytes:.0f} MB ({large.megabytes / small.megabytes:.1f} x);"
            f" without start-up {warm[2] / warm[1]:.1f} x"
        )
