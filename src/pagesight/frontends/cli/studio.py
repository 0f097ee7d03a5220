import sys
import webbrowser
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pagesight.common.errors import PageError, PagesightError
from pagesight.common.extras import require
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, takes


@takes(fetching)
def studio(
    options: Options,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds the pages, labels and model. Made if absent.")],
    add: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="First add these pages, as for extract; may be repeated.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="First add these labels and their pages.")
    ] = None,
    pages: shared.Pages = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the settled labels, to a .zip with their pages, and exit."),
    ] = None,
    product: Annotated[
        bool, typer.Option("--product", help="From now on, train a product's model, which also gives its details.")
    ] = False,
    port: shared.Port = 8765,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser window.")] = False,
    timeout: shared.Timeout = 30,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Label your own fields by clicking on them, and train a model, in a local web page."""
    require("studio", "The studio")
    from pagesight.common.files import replacing
    from pagesight.frontends.studio.app import create_app
    from pagesight.frontends.studio.exporting import label_rows, write_bundle
    from pagesight.frontends.studio.importing import import_labels
    from pagesight.frontends.studio.labelling import Labelling
    from pagesight.frontends.studio.project import Project
    from pagesight.frontends.web import run_server
    from pagesight.output.jsonl import json_line
    from pagesight.reading.loader import Loader
    from pagesight.sources.requests import requests_for

    def announce(url: str) -> None:
        shared.announce(url)
        if not no_open and sys.stderr.isatty():
            webbrowser.open(url)

    if export and not (add or labels or folder.is_dir()):
        raise PagesightError(f"There is no studio at {folder}.")
    with closing(Project(folder, Loader(**options, timeout=timeout, sandbox=not no_sandbox))) as project:
        if product:
            project.store.save_setting("product", True)
        requests = list(requests_for(add or [], project.download))
        for request, found in shared.track(project.add_pages(requests), len(requests), "Adding pages"):
            if isinstance(found, PageError):
                shared.complain(f"{request.name}: {found.code}: {found}")
            elif not found.is_new:
                shared.warn(f"{request.name} is already in the studio.")
        if labels:
            shared.messages.print(f"Imported {import_labels(project, labels, pages or labels.parent)} labels")
        if export:
            with replacing(export) as file:
                verdicts = Labelling(project).verdicts()
                if export.suffix.lower() == ".zip":
                    write_bundle(project, verdicts, file)
                else:
                    file.writelines(map(json_line, label_rows(project, verdicts, export)))
        else:
            run_server(create_app(project), "127.0.0.1", port, announce, grace=5)
