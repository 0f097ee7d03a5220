"""Tables as spreadsheets save them: any separator and encoding, perhaps with a title, and with empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.sources.encoding import open_text

_SEPARATORS = "\t;,|"
_SAMPLE = 200  # rows
_LINK = re.compile(r'=HYPERLINK\("([^"]+)".*', re.IGNORECASE | re.DOTALL)

Row = list[str]


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    names: list[str]  # from its header, or else `column_1` and so on
    first_line: int  # of its data
    sample: list[Row]

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each with its line."""
        for line, cells in _rows(self.path, self.separator):
            for inner in (cell_line for cell in cells for cell_line in cell.splitlines()[1:]):
                if "://" in inner and inner.count(self.separator or "\n") >= len(self.names) - 1:
                    raise PagesightError(
                        f"{self.path}:{line}: a cell that ends here holds other rows. Is a quotation mark left open?"
                    )
            if line >= self.first_line and cells[: len(self.names)] != self.names:  # joined files repeat their header
                yield line, dict(zip(self.names, cells + [""] * len(self.names), strict=False))


def open_table(path: Path, is_page: Callable[[str], bool]) -> Table:
    """The data starts at the first row that names a page."""
    with path.open("rb") as file:
        if file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            raise PagesightError(f"{path} is a workbook. Save it as CSV.")
    tables = [table for separator in (*_SEPARATORS, "") if (table := _read_as(path, separator, is_page))]
    if not tables:
        raise PagesightError(f"{path} names no page: no cell in its first {_SAMPLE} rows is an http(s) URL or a file.")
    return max(tables, key=_fit)


def _fit(table: Table) -> tuple[bool, bool, int]:
    """A separator fits if it cuts a header, or nearly all rows alike. Commas inside addresses do not."""
    width, count = Counter(map(len, table.sample)).most_common(1)[0]
    has_header = table.names[0] != "column_1"
    in_addresses = table.separator in ",;|" and table.path.suffix.lower() not in (".csv", ".tsv")
    is_alike = has_header or (count >= 0.9 * len(table.sample) and not in_addresses)
    return not table.separator or (is_alike and len(table.names) > 1), has_header and len(table.names) > 1, width


def _read_as(path: Path, separator: str, is_page: Callable[[str], bool]) -> Table | None:
    rows = list(islice(_rows(path, separator), _SAMPLE))
    first = next((place for place, (_, cells) in enumerate(rows) if any(map(is_page, cells))), None)
    if first is None:
        return None
    sample = [cells for _, cells in rows[first:]]
    width = max(max(place + 1 for place, cell in enumerate(cells) if cell) for cells in sample)
    # A title has one cell, and a header has one for most columns.
    headers = [(line, cells) for line, cells in rows[:first] if sum(map(bool, cells)) > min(width - 1, width / 2, 1)]
    line, header = max(headers[:: 1 if width > 1 else -1], key=lambda row: sum(map(bool, row[1])), default=(0, []))
    names: list[str] = []
    for place in range(max([width, *(place + 1 for place, cell in enumerate(header) if cell)])):
        name = header[place] if place < len(header) else ""
        names.append(name if name and name not in names else f"{name or 'column'}_{place + 1}")
    return Table(path, separator, names, line + 1 if header else rows[first][0], sample)


def _rows(path: Path, separator: str) -> Iterator[tuple[int, Row]]:
    with open_text(path) as file:
        reader = csv.reader(file, delimiter=separator or "\x1f", skipinitialspace=separator != "\t")
        try:
            for cells in reader:
                cells = [_LINK.sub(r"\1", cell.strip().strip("\ufeff\u200b\x1a")) for cell in cells]
                if any(cells) and not re.match(
                    r"#(\s|http|$)|sep=.?$", cells[0] if len(cells) == 1 or len(cells[0]) > 1 else ""
                ):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise PagesightError(f"{path}:{reader.line_num}: {error}. Is a quotation mark left open?") from error
