import json
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console

from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared

if TYPE_CHECKING:
    from pagesight.training.examples import Example

dataset = typer.Typer(help="Export and describe labelled pages.", no_args_is_help=True, rich_markup_mode=None)


class Format(StrEnum):
    HEED = "heed"


@dataset.command()
def export(
    labels: shared.Labels,
    out: Annotated[Path, typer.Option("--out", "--output", "-o", metavar="FILE", help="The file to write.")],
    _: Annotated[Format, typer.Option("--format", help="The format to write.")] = Format.HEED,
    pages: shared.Pages = None,
    split: shared.Splits = None,
    market: shared.Markets = None,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Write labelled pages as tokens, hypertext features and entity spans, which `train` and `table` read back."""
    from pagesight.common.files import replacing
    from pagesight.output.jsonl import json_line

    examples = shared.load_examples(labels, pages, splits=split, markets=market, no_sandbox=no_sandbox)
    if out.exists() and any(map(out.samefile, [labels, *(example.page.path for example in examples)])):
        raise PagesightError(f"{out} holds the labels or one of their pages. Give another file for the output.")
    spanless: Counter[str] = Counter()
    with replacing(out) as file:
        for row in _rows(examples):
            file.write(json_line(row))
            spanless.update(name for name, label in row["fields"].items() if label and not label["spans"])
    if spanless:
        counts = ", ".join(f"{name} {count}" for name, count in spanless.most_common())
        shared.warn(f"Labels without an XPath, or whose element has no token, got no span and are not learnt: {counts}")


@dataset.command()
def stats(
    labels: shared.Labels,
    pages: shared.Pages = None,
    split: shared.Splits = None,
    market: shared.Markets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Count pages and shops by language, and show the pages' lengths and where their entities start, in tokens."""
    from pagesight.output.tables import figures_table
    from pagesight.papers.statistics import statistics

    found = statistics(_rows(shared.load_examples(labels, pages, splits=split, markets=market, no_sandbox=no_sandbox)))
    if as_json:
        print(json.dumps(found))
        return
    total = {"all": {key: found[key] for key in ("pages", "shops")}}
    Console().print(
        figures_table("Languages", found["languages"] | total),
        figures_table("Length of a page, in tokens", {"pages": found["lengths"]}),
        figures_table("Where entities start, in tokens", found["positions"]),
    )


def _rows(examples: Sequence["Example"]) -> Iterator[dict[str, Any]]:
    from pagesight.training.datasets.heed import heed_row
    from pagesight.training.examples import check_examples

    kinds = check_examples(examples)
    for example in shared.track(examples, len(examples), "Reading"):
        yield heed_row(example.page, example.tree(), kinds)
