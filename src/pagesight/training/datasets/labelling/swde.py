"""SWDE (Hao et al., 2011), which labels each page with texts and not with elements."""

import html
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.sources.encoding import decode
from pagesight.training.datasets.labelling.column_types import type_of_values
from pagesight.training.datasets.labelling.known_values import KnownPage

_HEADER_LINES = 2

_log = logging.getLogger("pagesight")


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
    missing = set()
    for truth in truths:
        site, _, attribute = truth.stem.rpartition("-")
        lines = decode(truth.read_bytes(), html=False).split("\n")[_HEADER_LINES:]
        taken = 0
        for number, line in enumerate(lines, _HEADER_LINES + 1):
            if not line.strip():
                continue
            page_id, *cells = line.rstrip("\r").split("\t")
            page = folders.get(site, root / vertical / site) / f"{page_id}.htm"
            if len(cells) < 2:
                raise PagesightError(f"{truth}:{number}: a line needs an id, a count and values")
            if taken == pages_a_site:
                break
            if not page.is_file():  # a subset has all the ground truth
                missing.add(page)
                continue
            taken += 1
            values = [" ".join(html.unescape(value).split()) for value in cells[1:] if value != "<NULL>"]
            pages.setdefault((site.removeprefix(f"{vertical}-"), page), {})[attribute] = list(filter(None, values))
    if not pages:
        raise PagesightError(f"The pages are missing from {root / vertical}, such as {min(missing, default='all')}.")
    if missing:
        _log.warning(
            "%d pages of the ground truth are missing, such as %s. They are left out.", len(missing), min(missing)
        )
    return [KnownPage(str(page), values, str(page), {"shop": site}) for (site, page), values in sorted(pages.items())]


def swde_specs(pages: Sequence[KnownPage]) -> dict[str, FieldSpec]:
    """Prices and dates are told by their values. All else is text, since SWDE's numbers are codes."""
    specs = {}
    for name in dict.fromkeys(name for page in pages for name in page.values):
        kind = type_of_values(value for page in pages for value in page.values.get(name, ()))
        specs[name] = FieldSpec(kind if kind in (FieldType.MONEY, FieldType.DATE) else FieldType.TEXT)
    return specs
