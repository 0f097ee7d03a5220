"""Lists of pages: one on each line of a text file, or in one column of a table."""

import re
from collections.abc import Iterator
from pathlib import Path

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import PagesightError
from pagesight.sources.page_cells import PAGE_COLUMN, is_page
from pagesight.sources.tables import Table, open_table

_PICTURE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg)\b", re.IGNORECASE)


def read_list(path: Path, column: str | None = None) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's page, and its other columns."""
    table, column = open_list(path, column)
    for _, row in table.rows():
        yield row.pop(column), {name: without_credentials(value) for name, value in row.items()}


def open_list(path: Path, column: str | None = None) -> tuple[Table, str]:
    """With the name of the column that holds the pages."""
    table = open_table(path)
    if column is not None:
        if column not in table.names:
            raise PagesightError(f"{path} has no column {column!r}. It has: {', '.join(table.names)}.")
        return table, column
    counts = {
        name: sum(
            is_page(cell) and not _PICTURE.search(cell) for row in table.sample for cell in row[place : place + 1]
        )
        for place, name in enumerate(table.names)
    }
    likely = [name for name, count in counts.items() if 2 * count >= max(counts.values())]
    likely = [name for name in likely if PAGE_COLUMN.fullmatch(name)] or likely
    if len(likely) > 1:
        raise PagesightError(f"{path} has pages in the columns {', '.join(likely)}. Choose one with --url-column.")
    return table, likely[0]
