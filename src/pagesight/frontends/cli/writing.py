"""Where and how the commands that read pages write their records."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.common.files import locked
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options

if TYPE_CHECKING:
    from pagesight.record import schema as model_schema
    from pagesight.record.result import Result

LOCAL_RAY = "local"  # what `--ray` without an address stands for


class Kind(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"


class Schema(StrEnum):
    PAGESIGHT = "pagesight"
    ZYTE = "zyte"
    SCHEMA_ORG = "schema.org"


@dataclass(frozen=True)
class Destination:
    path: Path | None
    kind: Kind
    schema: Schema
    is_terminal: bool  # which gets tables
    resume: bool
    retry_failed: bool
    ray: str | None
    screenshots: Path | None
    is_asked_for: bool  # by -o, --format or --schema
    takes_records: bool = True

    def beside(self, watch: Any) -> "Destination":
        """A run with a history writes records only where they are asked for, since cron mails what is printed."""
        if watch and self.path and self.path.resolve() == watch.history.resolve():
            raise PagesightError(f"{self.path} is the history. Give another file for the output.")
        if watch and not self.is_asked_for:
            return replace(self, is_terminal=False, takes_records=False)
        return replace(self, takes_records=not self.is_terminal)

    @property
    def is_file(self) -> bool:
        return bool(self.path and (self.path.is_file() or not self.path.exists()))

    @property
    def has_content(self) -> bool:
        return bool(self.path and self.path.is_file() and self.path.stat().st_size)

    @property
    def ray_address(self) -> str | None:
        return None if self.ray == LOCAL_RAY else self.ray

    def open(self, stack: ExitStack, fields: "model_schema.Schema", inputs: Iterable[str] = ()) -> Any:
        from pagesight.output.batch.files import LineFile, ParquetFile, Stream
        from pagesight.output.batch.formats import Csv, Journal, JsonLines
        from pagesight.record.row import Columns

        if self.schema != Schema.PAGESIGHT and not fields.is_product:
            raise PagesightError(f"--schema {self.schema} describes a product, and this model has other fields.")
        rows = Csv if self.kind == Kind.CSV else Journal
        form = JsonLines(self.schema) if self.kind == Kind.JSONL else rows(Columns(fields, inputs))
        file: Any
        if self.path and self.is_file:
            stack.enter_context(locked(self.path))
            file = ParquetFile(self.path, form) if isinstance(form, Journal) else LineFile(self.path, form)
        else:
            file = Stream(stack.enter_context(self.path.open("wb")) if self.path else sys.stdout.buffer, form)
        return stack.enter_context(closing(file))

    def shown(self, results: Iterable["Result"]) -> Iterator["Result"]:
        """Each result, once its table is printed and its picture saved."""
        from rich.console import Console

        from pagesight.output.tables import result_table

        pictures = shared.FileNames(self.screenshots, ".png") if self.screenshots else None
        for result in results:
            if self.is_terminal:
                (shared.messages if sys.stderr.isatty() else Console()).print(result_table(result), soft_wrap=False)
            if pictures and result.screenshot:
                pictures.next(result.source).write_bytes(result.screenshot)
            elif pictures and not (result.error or result.fetched_at):
                shared.complain(f"{result.source}: a saved tree has no picture to draw on")
            yield result


def writing(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this .jsonl, .csv or .parquet file.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option("--format", help="In place of what the file's name says.")] = None,
    schema: Annotated[Schema, typer.Option(help="The vocabulary of JSON Lines.")] = Schema.PAGESIGHT,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep what FILE has, and read only the other pages.")
    ] = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Resume, and read failed pages again.")] = False,
    ray: Annotated[
        str | None, typer.Option(metavar="[ADDRESS]", help="Run on a Ray cluster, or without ADDRESS on a local one.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a picture of each page with its fields outlined.")
    ] = None,
) -> Options:
    is_asked_for = bool(output or kind) or schema != Schema.PAGESIGHT
    output = None if str(output) == "-" else output
    is_terminal = not (output or kind or ray) and schema == Schema.PAGESIGHT and sys.stdout.isatty()
    if not kind and output and output.suffix.lower() in (".tsv", ".xlsx", ".xls", ".gz", ".zip", ".xml"):
        raise PagesightError(f"pagesight does not write {output.suffix} files. Give a .jsonl, .csv or .parquet file.")
    kind = kind or {".csv": Kind.CSV, ".parquet": Kind.PARQUET}.get(output.suffix.lower() if output else "", Kind.JSONL)
    destination = Destination(
        output, kind, schema, is_terminal, resume or retry_failed, retry_failed, ray, screenshot, is_asked_for
    )
    if (destination.resume or kind == Kind.PARQUET) and not destination.is_file:
        raise PagesightError("--resume and Parquet need a file: give -o FILE.")
    if schema != Schema.PAGESIGHT and kind != Kind.JSONL:
        raise PagesightError(f"--schema is for JSON Lines, and this output is {kind}.")
    if ray and screenshot:
        raise PagesightError("--screenshot does not work with --ray.")
    if kind == Kind.PARQUET:
        require("batch", "Parquet")
    if ray:
        require("ray", "--ray")
    return {"destination": destination, "screenshots": bool(screenshot)}


def for_cluster(options: Options) -> Options:
    """Workers have another working directory."""
    model = Path(options["model"])
    return options | {"model": model.absolute() if model.is_dir() else options["model"]}
