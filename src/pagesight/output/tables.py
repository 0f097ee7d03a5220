"""Results and scores as tables."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from pagesight.answers import MIN_PROBABILITY
from pagesight.output.text import inert
from pagesight.result import Result


def result_table(result: Result) -> RenderableType:
    title = inert(result.source, "bold")
    if result.error:
        return Group(title, inert(f"  {result.error.code}: {result.error.message}\n", "red"))
    if result.probability is not None:
        verdict = "a product page" if result.probability >= MIN_PROBABILITY else "not a product page"
        title.append(f"  {verdict} (probability {result.probability:.2f})", "not bold dim")
    table = Table("field", "value", "confidence", "found at", box=box.SIMPLE_HEAD)
    table.columns[1].overflow, table.columns[2].justify = "fold", "right"
    table.columns[3].max_width = 36
    for name, field in result.fields.items():
        if field:
            table.add_row(
                inert(name),
                inert(field.value, "bold"),
                f"{field.confidence:.2f}",
                inert(field.selector or field.origin, "dim"),
            )
        else:
            table.add_row(inert(name), "-", style="dim")
    return Group(title, table)


def score_table(report: Mapping[str, Any], title: str | None = None) -> Table:
    table = Table("field", "pages", "accuracy", "precision", "recall", "F1", title=title, box=box.SIMPLE_HEAD)
    for column in table.columns[1:]:
        column.justify = "right"
    for name, measures in report.items():
        if name != "mean":
            table.add_row(
                inert(name),
                str(measures["pages"]),
                *(f"{measures[key]:.3f}" for key in ("accuracy", "precision", "recall", "f1")),
            )
    table.add_row("mean", "", f"{report['mean']:.3f}", style="bold")
    return table


def figures_table(title: str, rows: Mapping[str, Mapping[str, Any]]) -> Table:
    """Rows that all have the same figures. A fraction is shown as a percentage."""
    table = Table(
        "", *next(iter(rows.values()), ()), title=title, title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title)
    )
    for column in table.columns[1:]:
        column.justify = "right"
    for name, figures in rows.items():
        table.add_row(
            inert(name), *(f"{own:.0%}" if isinstance(own, float) else f"{own:,}" for own in figures.values())
        )
    return table
