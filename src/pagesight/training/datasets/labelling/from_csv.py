"""A table with a page on each row: a column for each field, or the two columns `field` and `value`."""

from pathlib import Path

from pagesight.common.addresses import is_url
from pagesight.common.errors import PagesightError
from pagesight.sources.lists import open_list
from pagesight.training.datasets.labelling.known_values import KnownPage
from pagesight.training.datasets.labels import LabelError

_ABOUT_THE_PAGE = {"shop": "shop", "site": "shop", "split": "split"}
_ABSENT = "<NULL>"


def read_values(path: Path, folder: Path, column: str | None) -> list[KnownPage]:
    """An empty cell is unknown, and `<NULL>` says that the field is not on the page."""
    table, column = open_list(path, column)
    names = {name.lower(): name for name in table.names}
    if names.keys() <= {column.lower(), *_ABOUT_THE_PAGE} or column.startswith("column_"):
        raise PagesightError(f"{path} needs a header row that names the column of pages, and a column for each field.")
    pages: dict[str, tuple[dict[str, list[str]], str, dict[str, str]]] = {}
    problems = []
    for line, row in table.rows():
        source = entry if is_url(entry := row.pop(column)) else str(folder / entry.replace("\\", "/"))
        if not is_url(source) and not Path(source).is_file():
            problems.append(f"{path}:{line}: the page {source} is missing")
        if any(cell for name, cell in row.items() if name.startswith("column_")):
            problems.append(
                f"{path}:{line}: the row has a cell that the header does not name. Is a separator unquoted?"
            )
        values, _, more = pages.setdefault(source, ({}, f"{path}:{line}", {}))
        more |= {key: cell for name, key in _ABOUT_THE_PAGE.items() if (cell := row.pop(names.get(name, ""), ""))}
        if names.keys() >= {"field", "value"}:
            row = {row[names["field"]]: row[names["value"]]}
        for name, cell in row.items():
            if name and cell:
                values.setdefault(name, []).extend([cell] * (cell != _ABSENT))
    if problems:
        raise LabelError(problems)
    return [KnownPage(source, *rest) for source, rest in pages.items()]
