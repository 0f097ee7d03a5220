"""Tables as spreadsheets save them: with any separator or as a workbook, and perhaps with a title above the header."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.sources.cells import Rows, is_workbook, sheets, text_rows
from pagesight.sources.page_cells import PAGE_COLUMN, is_meant_as_a_page, is_page

_SEPARATORS = ("\t", ";", ",", "|", "")
_SAMPLE = 200  # rows
_NUMBER = re.compile(r"[\d.,]+")


@dataclass(frozen=True)
class Table:
    path: Path
    read: Callable[[], Rows]
    separator: str
    names: list[str]  # from its header, or else `column_1` and so on
    first_line: int  # of its data
    sample: list[list[str]]

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each with its line."""
        names, padding, last_line = self.names, [""] * len(self.names), 0
        for line, cells in self.read():
            if line > last_line + 1:
                self._check_quotes(line, cells)
            if line >= self.first_line and cells[: len(names)] != names:  # joined files repeat their header
                yield line, dict(zip(names, cells + padding, strict=False))
            last_line = line

    def _check_quotes(self, line: int, cells: list[str]) -> None:
        for inner in (cell_line for cell in cells for cell_line in cell.splitlines()[1:]):
            if "://" in inner and inner.count(self.separator or "\n") >= len(self.names) - 1:
                cause = "a cell that ends here holds other rows. Is a quotation mark left open?"
                raise PagesightError(f"{self.path}:{line}: {cause}")


def open_table(path: Path) -> Table:
    """Of a workbook, the first sheet that names a page."""
    if is_workbook(path):
        table = next(filter(None, (_as_table(path, partial(iter, rows), "") for rows in sheets(path))), None)
    else:
        readings = (_as_table(path, partial(text_rows, path, separator), separator) for separator in _SEPARATORS)
        table = max(filter(None, readings), key=_fit, default=None)
    if not table:
        raise PagesightError(f"{path} names no page: no cell in its first {_SAMPLE} rows is a web address or a file.")
    return table


def _fit(table: Table) -> tuple[bool, bool, int]:
    """A separator fits if it cuts a header, or nearly all rows alike. Commas inside addresses do not."""
    width, count = Counter(map(len, table.sample)).most_common(1)[0]
    has_header = table.names[0] != "column_1"
    in_addresses = table.separator in ",;|" and table.path.suffix.lower() not in (".csv", ".tsv")
    is_alike = has_header or (count >= 0.9 * len(table.sample) and not in_addresses)
    return not table.separator or (is_alike and len(table.names) > 1), has_header and len(table.names) > 1, width


def _as_table(path: Path, read: Callable[[], Rows], separator: str) -> Table | None:
    """The data starts below the header, or without one, at the first row that could be meant to name a page."""
    rows = list(islice(read(), _SAMPLE))
    if not (columns := {place for _, cells in rows for place, cell in enumerate(cells) if is_page(cell)}):
        return None
    first = next(
        number
        for number, (_, cells) in enumerate(rows)
        if any(is_meant_as_a_page(cell) for place, cell in enumerate(cells) if place in columns)
    )
    sample = [cells for _, cells in rows[first:]]
    width = max(map(_width, sample))
    above = [(line, cells) for line, cells in rows[:first] if sum(map(bool, cells)) > min(width - 1, width / 2, 1)]
    line, header = _header(above, is_one_column=width == 1)
    names: list[str] = []
    for place in range(max(width, _width(header))):
        name = header[place] if place < len(header) else ""
        names.append(name if name and name not in names else f"{name or 'column'}_{place + 1}")
    first_line = line + 1 if header else (above or rows[first:])[0][0]
    return Table(path, read, separator, names, first_line, sample)


def _header(rows: list[tuple[int, list[str]]], *, is_one_column: bool) -> tuple[int, list[str]]:
    """The row that names a column of pages, or else the fullest that has no number. Titles come before it."""
    naming = [row for row in rows if any(map(PAGE_COLUMN.fullmatch, row[1]))]
    worded = [row for row in rows if not any(map(_NUMBER.fullmatch, row[1]))]
    likely = naming or (worded[::-1] if is_one_column else worded)
    return max(likely, key=lambda row: sum(map(bool, row[1])), default=(0, []))


def _width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)
