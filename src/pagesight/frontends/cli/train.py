from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from pagesight.frontends.cli import shared
from pagesight.models import BOOSTED
from pagesight.papers.architectures import ARCHITECTURES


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
    many: shared.Many = None,
    product: Annotated[
        bool | None,
        typer.Option(
            "--product/--no-product",
            help="Whether it is a product's model, which also gives currency, stock and the other details. By default,"
            ' if a label has "page_type": "product", and for Klarna\'s data set.',
            show_default=False,
        ),
    ] = None,
    market: shared.Markets = None,
    augment: Annotated[
        bool,
        typer.Option(
            "--augment",
            help="Also learn from each page without markup and without a browser, and each styled one without CSS and"
            " at phone width.",
        ),
    ] = False,
    revision: Annotated[int, typer.Option(min=1, metavar="N", help="Records name the model as MODEL@N.")] = 1,
    seed: shared.Seed = 0,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Train a model on labelled pages, for `extract --model MODEL`.

    Pages are rendered with the network off and cached.
    After a kill, the same command goes on where the training stopped.
    """
    from pagesight.models.store import save_card
    from pagesight.output.tables import score_table
    from pagesight.papers.training import recipe as training
    from pagesight.record.product import could_be_a_product
    from pagesight.training.datasets.load import TEST
    from pagesight.training.examples import thin_evidence
    from pagesight.training.plan import make_plan, with_lists

    recipe = training.Recipe(arch, preset, shared.parse_changes(changes, minutes), seed)
    recipe.settings()
    declared = shared.parse_types(types)
    examples = shared.load_examples(
        labels, pages, splits=split, skip=[TEST], markets=market, augment=augment, no_sandbox=no_sandbox
    )
    examples = with_lists(examples, many or [])
    plan = make_plan([example for example in examples if not example.is_copy], field or [], declared, product=product)
    if product is None and could_be_a_product(plan.fields) and not plan.schema.is_product:
        shared.warn(
            "This model will give only its labelled fields. For a product's currency, stock and other details, give"
            " --product."
        )
    lists = [name for name in plan.fields if plan.schema[name].many]
    if (unlearnt := [*plan.details, *lists]) and arch != BOOSTED:
        shared.warn(
            f"Only --arch {BOOSTED} learns lists, long texts and details, so {', '.join(unlearnt)} will not be learnt."
        )
    out.mkdir(parents=True, exist_ok=True)
    model = training.train(recipe, examples, plan, out, shared.track)
    if training.is_main_process():
        model.card.revision = revision
        save_card(model.card, out)
        for title, report in model.card.scores.items():
            Console().print(score_table(report, title))
        if warning := thin_evidence(examples):
            shared.warn(warning)
        learnt = ", ".join(f"{name} ({model.card.schema[name]})" for name in (*model.card.fields, *model.card.details))
        shared.messages.print(shared.inert(f"Saved the model in {out}, with {learnt}"))
