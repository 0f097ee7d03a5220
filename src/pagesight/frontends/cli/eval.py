import json
from typing import Annotated

import typer
from rich.console import Console

from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, loading, reading, takes


@takes(reading, loading)
def evaluate(
    options: Options,
    labels: shared.Labels,
    pages: shared.Pages = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Score only this split.")] = None,
    kind: Annotated[
        str | None, typer.Option(metavar="NAME", help="Score only pages of this kind, such as styled.")
    ] = None,
    market: shared.Markets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a model on labelled pages: accuracy, precision, recall and F1 for each field.

    Accuracy counts a page as right if the value is right, or if there is none and none was given.
    A page that fails counts as one where nothing was found.
    """
    from pagesight.common.errors import PagesightError
    from pagesight.models.store import read_card
    from pagesight.output.tables import score_table
    from pagesight.papers.architectures import check_readable
    from pagesight.reading.extractor import Extractor
    from pagesight.training.datasets import scoring
    from pagesight.training.datasets.load import load_pages

    labelled = load_pages(
        labels,
        pages,
        splits=[split] if split else [],
        markets=market or [],
        sandbox=options["sandbox"],
        track=shared.track,
    )
    labelled = [page for page in labelled if kind in (None, page.kind)]
    if not labelled:
        raise PagesightError(f"{labels} has no such page of the kind {kind}.")
    card, counts, failed = read_card(options["model"]), [], False
    check_readable(labelled, card.architecture)
    with Extractor(**options) as extractor:
        results = shared.track(extractor.extract_many(page.path for page in labelled), len(labelled), "Reading")
        for page, result in zip(labelled, results, strict=True):
            counts.append(scoring.score_record(page, result.fields, card.schema.only(result.fields or card.schema)))
            if result.error:
                shared.complain(f"{page.where}: {page.path}: {result.error.message}")
                failed = True
    report = scoring.report(scoring.total(counts))
    if as_json:
        print(json.dumps(report))
    else:
        Console().print(score_table(report))
    if failed:
        raise typer.Exit(shared.SOME_FAILED)
