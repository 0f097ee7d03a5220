"""The whole `pagesight extract` command against one warm browser tab, and without a browser against extruct.

Usage: python benchmarks/speed.py LABELS DIR, on an idle machine. It reads part 1 of the test split.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from measure import PAGESIGHT, Cost, measure
from playwright.sync_api import sync_playwright

from pagesight.page import WIERT_STYLES
from pagesight.page.browser.chromium import find_chromium

DEMO = Path(__file__).parent.parent / "examples" / "shop.html"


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


def median_of(runs: int, *command: object) -> Cost:
    return sorted((measure(list(command)) for _ in range(runs)), key=lambda cost: cost.seconds)[runs // 2]


def report(name: str, cost: Cost, baseline: float) -> None:
    print(
        f"{name:48}{cost.seconds:5.1f} s, {cost.seconds / baseline:.2f} times the baseline,"
        f" {cost.core_seconds / len(pages):.3f} core-seconds a page, {cost.megabytes:.0f} MB at most",
        flush=True,
    )


rows = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
originals = [Path(sys.argv[2], row["file"]) for row in rows if row["split"] == "test" and "part" not in row]
with tempfile.TemporaryDirectory() as folder:
    pages = [Path(shutil.copy(page, folder)) for page in originals]
    print(f"{len(pages)} pages on {os.cpu_count()} cores")
    extruct = median_of(3, sys.executable, Path(__file__).with_name("with_extruct.py"), folder, os.devnull)
    report("extruct", extruct, extruct.seconds)
    for options in (["--no-browser"], ["--no-browser", "--fields=name,price,availability"]):
        report(" ".join(options), median_of(3, *PAGESIGHT, "extract", folder, *options), extruct.seconds)
    print(f"{'one warm tab':48}{(tab_seconds := warm_tab_seconds(pages)):5.1f} s")
    report("with a browser", median_of(1, *PAGESIGHT, "extract", folder), tab_seconds)

importing = median_of(9, sys.executable, "-c", "import extruct").seconds
cold = median_of(9, *PAGESIGHT, "extract", DEMO, "--no-browser").seconds
print(f"one page from a cold start: {cold:.2f} s, {cold / importing:.2f} times Python importing extruct")
