import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from pagesight.cli import shared
from pagesight.errors import PagesightError


def extract(
    sources: shared.Sources,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write JSON Lines to this file.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a picture of each page with its fields outlined.")
    ] = None,
    model: shared.ModelName = "default",
    no_markup: shared.NoMarkup = False,
    base_url: shared.BaseUrl = None,
    allow_network: shared.AllowNetwork = False,
    timeout: shared.Timeout = 30,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Find the product on each page.

    Prints a table on a terminal, and otherwise one JSON line a page, in the order given.
    A page that fails gets an error record, and the run goes on.
    The exit status is 0 if all pages were read, 1 if some failed, and 2 for wrong usage.

    Example: `pagesight extract https://shop.example/jug saved/ -o products.jsonl`
    """
    from pagesight.extractor import Extractor
    from pagesight.output.jsonl import json_line
    from pagesight.output.tables import result_table
    from pagesight.render.sources import expand

    pages = list(expand(sources))
    if output and output.is_file() and any(Path(page).resolve() == output.resolve() for page in pages):
        raise PagesightError(f"{output} is one of the sources. Give another file for the output.")
    pictures = shared.FileNames(screenshot, ".png") if screenshot else None
    as_table = output is None and sys.stdout.isatty()
    console = shared.messages if sys.stderr.isatty() else Console()
    failed = 0
    with ExitStack() as stack:
        extractor = stack.enter_context(
            Extractor(
                model,
                markup=not no_markup,
                timeout=timeout,
                allow_network=allow_network,
                sandbox=not no_sandbox,
                screenshots=bool(screenshot),
            )
        )
        # Opened now to fail early, but emptied only once there is a record to put in its place.
        file = stack.enter_context(output.open("ab")) if output and str(output) != "-" else sys.stdout.buffer
        results = stack.enter_context(
            closing(shared.track(extractor.extract_many(pages, base_url=base_url), len(pages), "Reading"))
        )
        for number, result in enumerate(results):
            failed += result.error is not None
            if as_table:
                console.print(result_table(result), soft_wrap=False)
            else:
                if number == 0 and output and output.is_file():
                    file.truncate(0)
                file.write(json_line(result.to_dict()))
                file.flush()
            if pictures and result.screenshot:
                pictures.next(result.source).write_bytes(result.screenshot)
            elif pictures and not result.error:
                shared.complain(f"{result.source}: a saved tree has no picture to draw on")
    if failed:
        shared.complain(f"{failed} of {len(pages)} pages could not be read")
        raise typer.Exit(shared.SOME_FAILED)
