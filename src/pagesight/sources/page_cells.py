"""Whether a table's cell names a page."""

import os
import re

from pagesight.common.addresses import is_url
from pagesight.sources.documents import SUFFIXES
from pagesight.sources.opening import is_bare_address

PAGE_COLUMN = re.compile(r"(product|page|item)?[\s_.-]*(url|link|address|page|source|file)s?", re.IGNORECASE)

_UNCUT = re.compile(r"\t|\S\s\S*[,;|]|[,;|]\S*\s")
_ATTEMPT = re.compile(r"\S*(:/|//)|[\w-]+(\.[\w-]+)+$|\S*/\S*/")


def is_page(cell: str) -> bool:
    """A row that has not been cut at its separator is none."""
    if is_url(cell):
        return not _UNCUT.search(cell)
    is_whole = not re.search(r"[\t,;|]", cell)
    return (is_whole and (cell.lower().endswith(SUFFIXES) or is_bare_address(cell))) or os.path.isfile(cell)  # noqa: PTH113


def is_meant_as_a_page(cell: str) -> bool:
    """Also if it is mistyped. Its row then gets an error record, and is not taken for a title.

    >>> [is_meant_as_a_page(cell) for cell in ("htp://a.example", "a.example/jug, blue", "Prices for a.example")]
    [True, True, False]
    """
    return is_page(cell) or is_bare_address(cell) or bool(_ATTEMPT.match(cell) and not PAGE_COLUMN.fullmatch(cell))
