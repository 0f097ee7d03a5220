from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared
from pagesight.papers.experiments.tables import TABLES


def table(
    names: Annotated[str, typer.Argument(metavar="TABLE[,TABLE]", help=f"Of {', '.join(TABLES)}.", show_default=False)],
    labels: shared.Labels,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", help="The folder for each row's model, and for the results.")
    ],
    pages: shared.Pages = None,
    preset: shared.Preset = "compact",
    changes: shared.Changes = None,
    minutes: Annotated[
        float | None,
        typer.Option(min=0, help="Of training for each row; 0 for no limit. By default 10, or with --preset paper, 0."),
    ] = None,
    row: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Run only this row; may be repeated. Runs of different rows can share DIR."),
    ] = None,
    market: shared.Markets = None,
    seed: shared.Seed = 0,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Rerun a paper's table: train each row, score it on the test split, and write TABLE.json and TABLE.md.

    The same command goes on where an interrupted run stopped.
    """
    from pagesight.papers.experiments.report import write_report
    from pagesight.papers.experiments.run import claim_rows, finished_row, row_recipe, run_row
    from pagesight.papers.training.recipe import Recipe, describe_device, is_main_process
    from pagesight.training.datasets.load import TEST
    from pagesight.training.examples import check_examples, fingerprint

    if unknown := set(names.split(",")) - TABLES.keys():
        raise PagesightError(
            f"There is no table {min(unknown)!r}. Give one of: {', '.join(TABLES)}."
            " MoEEF's Table 2 is part of moeef-1, and `pagesight llm-baseline` makes its Table 3."
        )
    tables = {name: TABLES[name] for name in names.split(",")}
    rows = {table_row.name: table_row for table in tables.values() for table_row in table.rows}
    if unknown := set(row or []) - rows.keys():
        raise PagesightError(f"There is no row {min(unknown)!r}. Give one of: {', '.join(rows)}.")
    chosen = [rows[name] for name in row or rows]
    recipe = Recipe(
        preset=preset,
        changes={"minutes": 10 if preset == "compact" else 0} | shared.parse_changes(changes, minutes),
        seed=seed,
    )
    settings = [asdict(row_recipe(table_row, recipe).settings()) for table_row in chosen]
    if unknown := recipe.changes.keys() - {name for row_settings in settings for name in row_settings}:
        raise PagesightError(f"No row has the setting {min(unknown)!r}.")

    examples = shared.load_examples(labels, pages, markets=market, no_sandbox=no_sandbox)
    if len({example.page.split == TEST for example in examples}) < 2:
        raise PagesightError(f"{labels} needs pages in a split named {TEST}, and others to train on.")
    examples = [replace(example, markup=False) for example in examples]
    fields = check_examples(examples)
    claim_rows(rows.values(), recipe, fingerprint(examples, list(fields)), out)
    for table_row in chosen:
        run_row(table_row, recipe, examples, fields, out, shared.track)
    budget = {"preset": preset, "minutes": settings[0]["minutes"], "device": describe_device(), "seed": seed}
    budget["changes"] = changes or []
    for name, table in tables.items():
        if is_main_process() and any(finished_row(table_row, out) for table_row in table.rows):
            print(write_report(name, table, out, budget))
