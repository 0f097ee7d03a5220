"""SWDE (Hao et al., 2011), which labels each page with texts and not with elements."""

import html
import re
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.datasets.labelling.known_values import KnownPage
from pagesight.sources.encoding import decode

_HEADER_LINES = 2


def read_swde(root: Path, vertical: str, pages_a_site: int | None = None) -> list[KnownPage]:
    """In order of site and page."""
    truths = sorted((root / "groundtruth" / vertical).glob(f"{vertical}-*-*.txt"))
    if not truths:
        verticals = ", ".join(sorted(folder.name for folder in (root / "groundtruth").glob("*/"))) or "none"
        raise PagesightError(
            f"{root} has no groundtruth/{vertical}/{vertical}-SITE-ATTRIBUTE.txt. Its verticals: {verticals}."
        )
    folders = {re.sub(r"\(\d+\)$", "", folder.name): folder for folder in (root / vertical).glob("*/")}
    pages: dict[tuple[str, Path], dict[str, list[str]]] = {}
    for truth in truths:
        site, _, attribute = truth.stem.rpartition("-")
        lines = decode(truth.read_bytes(), html=False).split("\n")[_HEADER_LINES:]
        for number, line in enumerate(lines[:pages_a_site], _HEADER_LINES + 1):
            if not line.strip():
                continue
            page_id, *cells = line.rstrip("\r").split("\t")
            page = folders.get(site, root / vertical / site) / f"{page_id}.htm"
            if len(cells) < 2 or not page.is_file():
                cause = f"the page {page} is missing" if cells[1:] else "a line needs an id, a count and values"
                raise PagesightError(f"{truth}:{number}: {cause}")
            values = [" ".join(html.unescape(value).split()) for value in cells[1:] if value != "<NULL>"]
            pages.setdefault((site.removeprefix(f"{vertical}-"), page), {})[attribute] = list(filter(None, values))
    return [KnownPage(str(page), values, str(page), {"shop": site}) for (site, page), values in sorted(pages.items())]
