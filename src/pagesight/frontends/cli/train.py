from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from pagesight.frontends.cli import shared
from pagesight.models.architectures import ARCHITECTURES, BOOSTED


def train(
    labels: shared.Labels,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="MODEL", help="The folder to save the model in.")],
    pages: shared.Pages = None,
    arch: Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(ARCHITECTURES)}.")] = BOOSTED,
    preset: shared.Preset = "compact",
    changes: shared.Changes = None,
    minutes: Annotated[float | None, typer.Option(min=0, help="Stop a neural model after this much training.")] = None,
    split: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A split to use; may be repeated. By default, all but test."),
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A field to learn; may be repeated. By default, all.")
    ] = None,
    types: shared.Types = None,
    market: shared.Markets = None,
    augment: Annotated[
        bool,
        typer.Option(
            "--augment",
            help="Also learn from each page without markup and without a browser, and each styled one without CSS and"
            " at phone width.",
        ),
    ] = False,
    seed: shared.Seed = 0,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Train a model on labelled pages, for `extract --model MODEL`.

    Pages are rendered with the network off and cached.
    After a kill, the same command takes a neural model on from its checkpoint.
    """
    from pagesight.datasets.load import TEST
    from pagesight.output.tables import score_table
    from pagesight.training import train as training
    from pagesight.training.examples import check_examples, thin_evidence

    recipe = training.Recipe(arch, preset, shared.parse_changes(changes, minutes), seed)
    recipe.settings()
    declared = shared.parse_types(types)
    examples = shared.load_examples(
        labels, pages, splits=split, skip=[TEST], markets=market, augment=augment, no_sandbox=no_sandbox
    )
    fields = check_examples([example for example in examples if not example.is_copy], field or [], declared)
    out.mkdir(parents=True, exist_ok=True)
    model = training.train(recipe, examples, fields, out, shared.track)
    if training.is_main_process():
        for title, report in model.card.scores.items():
            Console().print(score_table(report, title))
        if warning := thin_evidence(examples):
            shared.warn(warning)
        learnt = ", ".join(f"{name} ({kind})" for name, kind in model.card.fields.items())
        shared.messages.print(shared.inert(f"Saved the model in {out}, with {learnt}"))
