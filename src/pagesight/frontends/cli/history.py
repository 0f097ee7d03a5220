"""The commands that read a history, and the one that fills it from earlier results."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from pagesight.common.errors import PagesightError
from pagesight.common.files import replacing, write_atomically
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.watching import tell_changes


class Kind(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


History = Annotated[Path, typer.Argument(metavar="HISTORY", help="The file that --history has made.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2027-03-04. By default, the run before.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl or .csv file.")]
Format = Annotated[Kind | None, typer.Option("--format", help="In place of what the file's name says.")]


def changes(history: History, since: Since = None, output: Output = None, kind: Format = None) -> None:
    """Show what changed: a table on a terminal, and otherwise a JSON line for each change."""
    from pagesight.history.changes import Change, last_runs_warnings, read_changes
    from pagesight.history.database import open_history

    with closing(open_history(history)) as database:
        rows = (change.to_dict() for change in read_changes(database, since))
        shown = ("kind", "name", "variant", "before", "after", "currency", "url")
        _write(rows, [field.name for field in fields(Change)], shown, _unless(history, output), kind)
        for warning in last_runs_warnings(database):
            shared.warn(warning)


def compare(history: History, output: Output = None, kind: Format = None) -> None:
    """Match the products of a history's shops, and show their prices side by side with the evidence."""
    from pagesight.history.catalogue import read_catalogue
    from pagesight.history.comparison import COLUMNS, compare_prices
    from pagesight.history.database import open_history

    with closing(open_history(history)) as database:
        shown = ("name", "shop", "price", "other_shop", "other_price", "evidence")
        _write(compare_prices(read_catalogue(database)), COLUMNS, shown, _unless(history, output), kind)


def report(
    history: History,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page.")] = Path("report.html"),
    since: Since = None,
) -> None:
    """Write one page with what changed, the catalogue, and each product's prices over time."""
    from pagesight.history.database import open_history
    from pagesight.history.report import report_page

    _unless(history, output)
    with closing(open_history(history)) as database:
        write_atomically(output, report_page(database, history.stem, since).encode())
    shared.messages.print(shared.inert(f"The report is {output}"))


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="RESULTS.jsonl", help="Each is one run.")],
    history: Annotated[Path, typer.Option(metavar="FILE", help="The history to add them to.")],
) -> None:
    """Add earlier JSON Lines results to a history, the oldest first."""
    from pagesight.history.importing import import_results

    for file, counts, warnings in import_results(files, history):
        tell_changes(file, counts, warnings)


def _unless(history: Path, output: Path | None) -> Path | None:
    if output and output.resolve() == history.resolve():
        raise PagesightError(f"{output} is the history. Give another file for the output.")
    return None if str(output) == "-" else output


def _write(
    rows: Iterable[Mapping[str, Any]],
    columns: Sequence[str],
    shown: Sequence[str],
    output: Path | None,
    kind: Kind | None,
) -> None:
    from pagesight.output.batch.formats import csv_lines
    from pagesight.output.jsonl import json_line
    from pagesight.output.tables import plain_table

    if not (output or kind) and sys.stdout.isatty():
        Console().print(plain_table(rows, shown))
        return
    if not kind and output and output.suffix.lower() not in (".csv", ".jsonl", ".json", ".ndjson"):
        raise PagesightError(f"Give a .jsonl or .csv file, or --format, and not {output}.")
    is_csv = kind == Kind.CSV if kind else bool(output and output.suffix.lower() == ".csv")
    lines = csv_lines(columns, rows) if is_csv else map(json_line, rows)
    if output:
        with replacing(output) as file:
            file.writelines(lines)
    else:
        sys.stdout.buffer.writelines(lines)
