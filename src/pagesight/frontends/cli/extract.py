import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, loading, reading, takes

if TYPE_CHECKING:
    from pagesight.output.batch.formats import Format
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


@takes(reading, loading, fetching)
def extract(
    options: Options,
    sources: shared.Sources,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this .jsonl, .csv or .parquet file.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option("--format", help="In place of what the file's name says.")] = None,
    schema: Annotated[Schema, typer.Option(help="The vocabulary of JSON Lines.")] = Schema.PAGESIGHT,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep what FILE has, and read only the other pages.")
    ] = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Resume, and read failed pages again.")] = False,
    unordered: Annotated[
        bool, typer.Option("--unordered", help="Let hosts take turns, and write each record when it is ready.")
    ] = False,
    url_column: Annotated[str | None, typer.Option(metavar="NAME", help="A CSV's column of pages.")] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="[ADDRESS]", help="Run on a Ray cluster, or without ADDRESS on a local one.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a picture of each page with its fields outlined.")
    ] = None,
    base_url: shared.BaseUrl = None,
    allow_network: shared.AllowNetwork = False,
) -> None:
    """Find the product, or the fields that a model was taught, on each page.

    Prints a table on a terminal, and otherwise one JSON line a page, in the order given.
    A page that fails gets an error record, and the run goes on.
    The exit status is 0 if all pages were read, 1 if some failed, and 2 for wrong usage.

    Example: `pagesight extract urls.csv saved/ -o products.parquet --resume --unordered`
    """
    from pagesight.extraction.engine import Engine
    from pagesight.output.batch.summary import Summary
    from pagesight.sources.backlog import Backlog
    from pagesight.sources.documents import check_base_url

    output, resume = None if str(output) == "-" else output, resume or retry_failed
    as_table = not (output or kind or ray) and schema == Schema.PAGESIGHT and sys.stdout.isatty()
    if not kind and output and output.suffix.lower() in (".tsv", ".xlsx", ".xls", ".gz", ".zip", ".xml"):
        raise PagesightError(f"pagesight does not write {output.suffix} files. Give a .jsonl, .csv or .parquet file.")
    kind = kind or {".csv": Kind.CSV, ".parquet": Kind.PARQUET}.get(output.suffix.lower() if output else "", Kind.JSONL)
    _check(output, kind, schema, resume=resume, ray=ray, screenshot=screenshot)
    check_base_url(base_url)
    options |= {"allow_network": allow_network, "screenshots": bool(screenshot)}
    with ExitStack() as stack:
        engine = stack.enter_context(Engine(**options))
        requests = _unless_output(engine.requests(sources, url_column), sources, output)
        backlog = stack.enter_context(closing(Backlog(requests)))
        form = _format(kind, schema, engine.schema, backlog.columns)
        file, pages = stack.enter_context(closing(_open(stack, output, form))), len(backlog)
        failed_earlier = file.resume(backlog, retry_failed=retry_failed) if resume else 0
        if file.has_fewer_columns:
            shared.warn(
                f"{output} was begun by an earlier release and keeps its columns. For the newer fields, begin another"
                f" file."
            )
        summary = Summary(pages - len(backlog), failed_earlier)

        if ray:
            from pagesight.frontends.cluster import records_from_cluster

            model = Path(options["model"])
            options |= {"base_url": base_url, "model": model.absolute() if model.is_dir() else options["model"]}
            records = records_from_cluster(
                backlog, None if ray == LOCAL_RAY else ray, ordered=not unordered, options=options
            )
        else:
            results = engine.extract_many(backlog, base_url=base_url, ordered=not unordered)
            records = _shown(results, screenshot, as_table=as_table)
        stack.enter_context(closing(records))  # type: ignore[type-var]
        for record in stack.enter_context(closing(shared.track(records, len(backlog), "Reading"))):
            summary.add(record)
            if not as_table:
                file.write(record)
        file.finish()
    if pages > 1 or resume or summary.has_failures:
        shared.messages.print(*map(shared.inert, summary.lines()), sep="\n")
    if summary.has_failures:
        raise typer.Exit(shared.SOME_FAILED)


def _check(
    output: Path | None, kind: Kind, schema: Schema, *, resume: bool, ray: str | None, screenshot: Path | None
) -> None:
    if (resume or kind == Kind.PARQUET) and (not output or (output.exists() and not output.is_file())):
        raise PagesightError("--resume and Parquet need a file: give -o FILE.")
    if schema != Schema.PAGESIGHT and kind != Kind.JSONL:
        raise PagesightError(f"--schema is for JSON Lines, and this output is {kind}.")
    if ray and screenshot:
        raise PagesightError("--screenshot does not work with --ray.")
    if kind == Kind.PARQUET:
        require("batch", "Parquet")
    if ray:
        require("ray", "--ray")


def _unless_output(requests: Iterator[Any], sources: list[str], output: Path | None) -> Iterator[Any]:
    target = output.resolve() if output and output.is_file() else None

    def check(source: str) -> None:
        if target and os.path.exists(source) and target.samefile(source):  # noqa: PTH110 (a URL may be too long a path)
            raise PagesightError(f"{output} is one of the sources. Give another file for the output.")

    list(map(check, sources))
    for request in requests:
        check(request.source)
        yield request


def _format(kind: Kind, schema: Schema, fields: Any, inputs: Any) -> "Format":
    from pagesight.output.batch.formats import Csv, Journal, JsonLines
    from pagesight.record.row import Columns

    if schema != Schema.PAGESIGHT and not fields.is_product:
        raise PagesightError(f"--schema {schema} describes a product, and this model has other fields.")
    return JsonLines(schema) if kind == Kind.JSONL else (Csv if kind == Kind.CSV else Journal)(Columns(fields, inputs))


def _open(stack: ExitStack, output: Path | None, form: "Format") -> Any:
    from pagesight.output.batch.files import LineFile, ParquetFile, Stream
    from pagesight.output.batch.formats import Journal

    if not output or (output.exists() and not output.is_file()):
        return Stream(stack.enter_context(output.open("wb")) if output else sys.stdout.buffer, form)
    return ParquetFile(output, form) if isinstance(form, Journal) else LineFile(output, form)


def _shown(results: Iterator["Result"], screenshots: Path | None, *, as_table: bool) -> Iterator[dict[str, Any]]:
    """Each result's record, once its table is printed and its picture saved."""
    from rich.console import Console

    from pagesight.output.tables import result_table

    pictures = shared.FileNames(screenshots, ".png") if screenshots else None
    for result in results:
        if as_table:
            (shared.messages if sys.stderr.isatty() else Console()).print(result_table(result), soft_wrap=False)
        if pictures and result.screenshot:
            pictures.next(result.source).write_bytes(result.screenshot)
        elif pictures and not result.error:
            shared.complain(f"{result.source}: a saved tree has no picture to draw on")
        yield result.to_dict()
