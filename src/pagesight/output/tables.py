"""Results and scores as tables."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from pagesight.output.text import inert
from pagesight.record.result import MIN_PROBABILITY, Field, Result


def result_table(result: Result) -> RenderableType:
    title = inert(result.source, "bold")
    if result.error:
        return Group(title, inert(f"  {result.error.code}: {result.error.message}\n", "red"))
    if result.probability is not None:
        title.append(f"  {_verdict(result.probability, 'currency' in result.fields)}", "not bold dim")
    table = Table("field", "value", "confidence", "found at", box=box.SIMPLE_HEAD)
    table.columns[1].overflow, table.columns[2].justify = "fold", "right"
    table.columns[3].max_width = 36
    for name, field in result.fields.items():
        if field:
            table.add_row(
                inert(name),
                inert(field.value, "bold") + inert(_notes(field), "not bold"),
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


def explanation_tables(explanation: Mapping[str, Any]) -> RenderableType:
    parts: list[RenderableType] = []
    if (probability := explanation["probability"]) is not None:
        consequence = "" if probability >= MIN_PROBABILITY else ", so its fields are null whatever their scores"
        parts.append(inert(f"This is {_verdict(probability, explanation['of_products'])}{consequence}.\n"))
    for name, own in explanation["fields"].items():
        found, title = own["answer"], inert(f"{name}: ", "bold")
        if found:
            title += inert(
                f"{found['value'][:200]}  (confidence {found['confidence']:.2f}, from the {found['origin']})"
            )
            if not own["candidates"] and found.get("text"):
                title += inert(f"\n  by a rule, from {found['text']!r} at {found['selector']}", "not bold dim")
        else:
            is_weak = own["candidates"] and own["candidates"][0]["score"] < own["threshold"]
            title += inert(f"null (a candidate needs a score of {own['threshold']})" if is_weak else "null")
        table = Table("score", "candidate", "evidence, in log odds", box=box.SIMPLE_HEAD, leading=1)
        table.columns[1].overflow, table.columns[1].max_width = "fold", 44
        for candidate in own["candidates"]:
            place = inert(f"\n{(candidate['selector'] or candidate['xpath'])[-80:]}", "not bold dim")
            reasons = (
                inert(
                    f"{reason['weight']:+.1f} {reason['feature']}"
                    + ("" if reason["value"] is None else f" = {reason['value']:.4g}"),
                    "green" if reason["weight"] > 0 else "red",
                )
                for reason in candidate["evidence"]
            )
            value = inert((candidate["value"] or "(no value)")[:120], "bold")
            table.add_row(f"{candidate['score']:.3f}", value + place, Group(*reasons))
        parts += [title, table] if own["candidates"] else [title]
    return Group(*parts)


def _verdict(probability: float, is_product: bool) -> str:
    kind = "a product page" if is_product else "a page of the model's kind"
    return f"{'' if probability >= MIN_PROBABILITY else 'not '}{kind} (probability {probability:.2f})"


def _notes(field: Field) -> str:
    ranged = field.range and (f"up to {field.range[1]}" if field.range[1] else "or more")
    notes = (ranged, field.variant, field.enabled is False and "disabled", field.covered and "covered")
    return "".join(f"  ({note})" for note in notes if note)
