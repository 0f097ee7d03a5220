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
from pagesight.common.files import locked, replacing, write_atomically
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.watching import Addresses, NoDigest, tell_changes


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
    from pagesight.history.database import reading_history

    with reading_history(history) as database:
        rows = (change.to_dict() for change in read_changes(database, since))
        shown = ("kind", "name", "variant", "before", "after", "currency", "url")
        _write(rows, [field.name for field in fields(Change)], shown, _unless(history, output), kind)
        for warning in last_runs_warnings(database):
            shared.warn(warning)


def compare(history: History, output: Output = None, kind: Format = None) -> None:
    """Match the products of a history's shops, and show their prices side by side with the evidence."""
    from pagesight.history.catalogue import read_catalogue
    from pagesight.history.comparison import COLUMNS, compare_prices
    from pagesight.history.database import reading_history

    with reading_history(history) as database:
        of_each = ("shop", "price", "currency", "availability")
        shown = ("name", "variant", *of_each, *(f"other_{column}" for column in of_each), "evidence")
        rows = list(compare_prices(read_catalogue(database)))
    _write(rows, COLUMNS, shown, _unless(history, output), kind)
    if not rows:
        shared.warn("No product matches one of another shop.")


def report(
    history: History,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page.")] = Path("report.html"),
    since: Annotated[str | None, typer.Option(metavar="DATE", help="By default, each shop's last run.")] = None,
) -> None:
    """Write one page with each shop's health, what changed, the catalogue, and prices over time."""
    from pagesight.history.database import reading_history
    from pagesight.history.report import report_page

    _unless(history, output)
    with reading_history(history) as database:
        write_atomically(output, report_page(database, history.stem, since).encode())
    shared.messages.print(shared.inert(f"The report is {output}"))


def alerts(
    history: History,
    send: Annotated[
        bool, typer.Option("--send", help="Send them all to --alert, whichever address they were for.")
    ] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Delete them all.")] = False,
    alert: Addresses = None,
    no_digest: NoDigest = False,
) -> None:
    """Show the alerts that no address has taken yet, or send or drop them."""
    from pagesight.history.alerts.outbox import Outbox
    from pagesight.history.alerts.recipients import recipients_at
    from pagesight.history.database import open_history, reading_history

    if send and (drop or not alert):
        raise PagesightError("Give --send or --drop, not both." if drop else "--send needs --alert.")
    with reading_history(history) as database:
        waiting = database.execute("SELECT at, message FROM alerts GROUP BY 1, 2 ORDER BY min(id)").fetchall()
    if not (send or drop):
        _write(({"at": at, "message": text} for at, text in waiting), ("at", "message"), ("at", "message"), None, None)
        return
    with locked(history), closing(open_history(history)) as database:
        if drop:
            with database:
                database.execute("DELETE FROM alerts")
        else:
            outbox = Outbox(database, recipients_at(alert or []), has_digests=not no_digest)
            outbox.adopt_all()
            if warnings := outbox.send():
                shared.warn("\n".join(warnings))
                raise typer.Exit(shared.SOME_FAILED)
    shared.messages.print(f"Alerts {'dropped' if drop else 'sent'}: {len(waiting):,}")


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
