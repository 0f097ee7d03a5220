"""A list of a million rows, and saved pages of 1 MB whose timers never stop and whose requests fail.

Usage: python benchmarks/large_inputs.py, on an idle machine.
"""

import json
import tempfile
from pathlib import Path

from measure import PAGESIGHT, measure

DEMO = (Path(__file__).parent.parent / "examples" / "shop.html").read_text(encoding="utf-8")
ROWS, PAGES = 1_000_000, 24
CARD = "<li><a href=/p/{0}><img src=https://cdn.example/{0}.jpg width=90 height=90>Mug {0}</a><b>£{0}.50</b></li>"
RESTLESS = """<p id=clock></p><script src="https://cdn.example/app.js"></script><script>
setInterval(() => clock.textContent = Date.now(), 100);
(function poll() { fetch("https://api.example/stock").catch(() => setTimeout(poll, 200)) })();
</script>"""

with tempfile.TemporaryDirectory() as folder:
    rows = (f"https://shop{n % 500}.example/p/{n},SKU{n}\n" for n in range(ROWS))
    (listed := Path(folder, "urls.csv")).write_text("url,sku\n" + "".join(rows))
    # The list after it is missing, so the run stops once all rows are queued, and fetches nothing.
    cost = measure([*PAGESIGHT, "extract", listed, Path(folder, "absent.csv"), "--no-browser"], status=2)
    print(f"{ROWS:,} rows checked and queued in {cost.core_seconds:.1f} core-seconds", flush=True)

    state = json.dumps([{"id": n, "caption": f"A text of the shop, number {n}"} for n in range(16_000)])
    ballast = f"<ul>{''.join(map(CARD.format, range(200)))}</ul><script>const state = {state}</script>{RESTLESS}"
    for number in range(PAGES):
        Path(folder, f"{number}.html").write_text(DEMO.replace("</body>", f"{ballast}</body>"), encoding="utf-8")
    cost = measure([*PAGESIGHT, "extract", folder])
    print(f"restless pages of {len(ballast) / 1e6:.1f} MB: {PAGES / cost.seconds:.2f} a second")
