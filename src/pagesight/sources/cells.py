"""The rows of a text file or a workbook, without the empty ones and comments."""

import csv
import re
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.sources.encoding import open_text

Rows = Iterator[tuple[int, list[str]]]  # each with its line

_LINK = re.compile(r'=HYPERLINK\("([^"]+)".*', re.IGNORECASE | re.DOTALL)
_COMMENT = re.compile(r"#(\s|http|$)|sep=.?$")


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def text_rows(path: Path, separator: str) -> Rows:
    """Without a separator, each line is one cell."""
    with open_text(path) as file:
        reader = csv.reader(file, delimiter=separator or "\x1f", skipinitialspace=separator != "\t")
        try:
            yield from _tidied((reader.line_num, cells) for cells in reader)
        except csv.Error as error:
            raise PagesightError(f"{path}:{reader.line_num}: {error}. Is a quotation mark left open?") from error


def sheets(path: Path) -> Iterator[list[tuple[int, list[str]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
            for name in workbook.sheet_names:
                rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
                yield list(_tidied((line, map(_as_shown, cells)) for line, cells in enumerate(rows, 1)))
    except CalamineError as error:
        raise PagesightError(f"{path} cannot be read as a workbook: {error}") from error


def _as_shown(cell: object) -> str:
    """A workbook keeps every number as a fraction."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _tidied(rows: Iterable[tuple[int, Iterable[str]]]) -> Rows:
    for line, written in rows:
        cells = [cell.strip().strip("\ufeff\u200b\x1a") for cell in written]
        if '("' in "".join(cells):
            cells = [_LINK.sub(r"\1", cell) for cell in cells]
        is_comment = cells and (len(cells) == 1 or len(cells[0]) > 1) and _COMMENT.match(cells[0])
        if any(cells) and not is_comment:
            yield line, cells
