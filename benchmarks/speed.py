"""The whole `pagesight extract` command against one warm browser tab, and without a browser against extruct.

Usage: python benchmarks/speed.py DIR OUTPUT_DIR, on an idle machine. The records are left in OUTPUT_DIR.
"""

import os
import sys
import time
from pathlib import Path

from measure import PAGESIGHT, measure
from playwright.sync_api import sync_playwright

from pagesight.render.browser.chromium import find_chromium
from pagesight.tree import WIERT_STYLES


def warm_tab_seconds(pages: list[Path]) -> float:
    """It only loads each page and takes its snapshot. Starting the browser is not counted."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        tab = browser.new_page(viewport={"width": 1366, "height": 900}, offline=True)
        session = tab.context.new_cdp_session(tab)
        tab.goto(pages[-1].as_uri())
        began = time.perf_counter()
        for page in pages:
            tab.goto(page.as_uri())
            session.send("DOMSnapshot.captureSnapshot", {"computedStyles": WIERT_STYLES})
        return time.perf_counter() - began


def compare(name: str, baseline: float, output: str, *options: str) -> None:
    cost = measure([*PAGESIGHT, "extract", folder, "-o", out / output, *options])
    print(f"{name:14}{baseline:6.1f} s")
    print(
        f"{' '.join(options) or 'pagesight':14}{cost.seconds:6.1f} s, {cost.seconds / baseline:.2f} times"
        f" that, {cost.megabytes:.0f} MB at most"
    )


folder, out = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
out.mkdir(parents=True, exist_ok=True)
pages = sorted(folder.glob("*.mhtml"))
print(f"{len(pages)} pages on {os.cpu_count()} cores")
extruct = measure([sys.executable, Path(__file__).with_name("with_extruct.py"), folder, out / "extruct.jsonl"])
compare("extruct", extruct.seconds, "no-browser.jsonl", "--no-browser")
compare("extruct", extruct.seconds, "five.jsonl", "--no-browser", "--fields=name,price,currency,availability,sku")
compare("one warm tab", warm_tab_seconds(pages), "default.jsonl")
