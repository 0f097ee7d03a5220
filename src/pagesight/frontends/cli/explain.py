import sys
from contextlib import closing
from typing import Annotated

import typer
from rich.console import Console

from pagesight.common.errors import PageError, PagesightError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, loading, takes


@takes(loading, fetching)
def explain(
    options: Options,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A URL, or a saved page or tree.")],
    field: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this field; may be repeated.")] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Candidates to show for each field.")] = 3,
    as_json: Annotated[bool, typer.Option("--json", help="Print the explanation as JSON.")] = False,
    model: shared.ModelName = "default",
    no_markup: shared.NoMarkup = False,
    base_url: shared.BaseUrl = None,
    allow_network: shared.AllowNetwork = False,
) -> None:
    """Show each field's best candidates, their scores, and the evidence for and against them."""
    from pagesight.models.store import detail_models, load_model
    from pagesight.output.jsonl import json_line
    from pagesight.output.tables import explanation_tables
    from pagesight.page.blocking import refusal
    from pagesight.page.markup import without_markup
    from pagesight.reading.explanation import explain as explained
    from pagesight.reading.loader import Loader, render_all
    from pagesight.sources.documents import check_base_url
    from pagesight.sources.requests import as_request

    check_base_url(base_url)
    details = detail_models(loaded := load_model(model))
    with closing(render_all(Loader(**options, allow_network=allow_network), [source], base_url)) as trees:
        tree = next(trees)
    if isinstance(tree, PageError):
        shared.complain(f"{as_request(source).name}: {tree.code}: {tree}")
        raise typer.Exit(shared.SOME_FAILED)
    found = explained(loaded, details, without_markup(tree) if no_markup else tree, top)
    if unknown := set(field or []) - found["fields"].keys():
        raise PagesightError(f"There is no field {min(unknown)!r}. Give any of: {', '.join(found['fields'])}.")
    found["fields"] = {name: entry for name, entry in found["fields"].items() if not field or name in field}
    if sign := refusal(tree):
        shared.complain(f"This may be a block page: {sign}.")
    if as_json:
        sys.stdout.buffer.write(json_line(found))
    else:
        Console().print(explanation_tables(found))
