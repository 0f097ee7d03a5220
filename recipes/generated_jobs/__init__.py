"""Generated job adverts: a second kind of page, with a field of each type, to show that nothing assumes a product."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .advert import Advert
from .layouts import LAYOUTS

FIELDS = ("title", "location", "salary", "hours", "closes", "logo", "apply", "save")


def generate(folder: Path, count: int) -> Iterator[dict[str, Any]]:
    """Writes each page, of a site of its own, and yields its row of labels. The layouts take turns."""
    (folder / "jobs").mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        advert, layout, file = Advert(seed), LAYOUTS[seed % len(LAYOUTS)], f"jobs/{seed}.html"
        page = advert.page(layout(advert))
        (folder / file).write_text(f"<!DOCTYPE html>{page.html()}", encoding="utf-8")
        found = {name: {"xpaths": [xpath], "values": values} for name, xpath, values in page.labels()}
        yield {
            "file": file,
            "shop": f"board-{seed}",
            "layout": layout.__name__,
            "fields": dict.fromkeys(FIELDS) | found,
        }
