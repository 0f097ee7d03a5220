"""Results and scores as tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table

from pagesight.output.text import inert
from pagesight.record.keys import MIN_PROBABILITY, Field, Variant
from pagesight.record.result import Result

_LINES, _LINE_LENGTH = 6, 160  # that a table shows of a long text or a list
_PAGE_TYPES = {"listing": "a listing", "not_found": "a page that says it was not found"}


def result_table(result: Result) -> RenderableType:
    title = inert(result.source, "bold")
    if result.error:
        return Group(title, inert(f"  {result.error.code}: {result.error.message}\n", "red"))
    if result.probability is not None:
        title.append(f"  {_verdict(result.probability, result.page_type)}", "not bold dim")
    if result.items:
        return Group(title, _item_table(result))
    table = Table("field", "value", "confidence", "found at", box=box.SIMPLE_HEAD)
    table.columns[1].overflow, table.columns[2].justify = "fold", "right"
    table.columns[3].max_width = 28
    for name, field in result.fields.items():
        if field:
            value = inert(readable(field.value), "bold" * (not isinstance(field.value, list))) + inert(
                _notes(field), "not bold"
            )
            table.add_row(inert(name), value, f"{field.confidence:.2f}", inert(field.selector or field.origin, "dim"))
        else:
            table.add_row(inert(name), "-", style="dim")
    if result.variants:
        table.add_row("variants", inert(readable(list(map(_variant, result.variants)))))
    warnings = (inert(f"  Warning: {warning.message}\n", "yellow") for warning in result.warnings)
    return Group(title, table, *warnings)


def _item_table(result: Result) -> Table:
    table = Table("name", "price", "url", box=box.SIMPLE_HEAD, caption_justify="left")
    table.columns[2].overflow = "fold"
    for item in result.items:
        shown = {name: str(field.value) for name, field in item.fields.items() if field}
        price = " ".join(shown[name] for name in ("price", "currency", "availability") if name in shown)
        table.add_row(inert(shown.get("name", "-"), "bold"), inert(price or "-"), inert(shown["url"], "dim"))
    if onward := result.next_page:
        table.caption = inert(f"Next page: {onward.value or f'the button {onward.selector}'}")
    return table


def readable(value: Any) -> str:
    """A long text or a list is cut short, with a count of what is left."""
    members: list[Any] = value if isinstance(value, list) else list(filter(None, str(value).split("\n")))
    if members and isinstance(members[0], dict) and "url" in members[0]:
        return " › ".join(step["name"] for step in members)
    lines = [f"{member['name']}: {member['value']}" if isinstance(member, dict) else str(member) for member in members]
    shown = [line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}…" for line in lines[:_LINES]]
    return "\n".join([*shown, *([f"… and {len(lines) - _LINES} more"] if len(lines) > _LINES else [])])


def plain_table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> RenderableType:
    """Without the columns that are empty throughout."""
    rows = list(rows)
    filled = [name for name in columns if any(row[name] for row in rows)]
    table = Table(*(Column(name.replace("_", " "), overflow="fold") for name in filled), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(inert(row[name] or "") for name in filled))
    return table if rows else "Nothing to show."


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
            inert(name),
            *(f"{figure:.0%}" if isinstance(figure, float) else f"{figure:,}" for figure in figures.values()),
        )
    return table


def explanation_tables(explanation: Mapping[str, Any]) -> RenderableType:
    parts: list[RenderableType] = []
    if (probability := explanation["probability"]) is not None:
        consequence = "" if probability >= MIN_PROBABILITY else ", so its fields are null whatever their scores"
        parts.append(inert(f"This is {_verdict(probability, explanation['page_type'])}{consequence}.\n"))
    for name, explained in explanation["fields"].items():
        found, title = explained["answer"], inert(f"{name}: ", "bold")
        if found:
            title += inert(
                f"{readable(found['value'])}  (confidence {found['confidence']:.2f}, from the {found['origin']})"
            )
        else:
            is_weak = explained["candidates"] and explained["candidates"][0]["score"] < (explained["threshold"] or 0)
            title += inert(f"null (a candidate needs a score of {explained['threshold']})" if is_weak else "null")
        table = Table("score", "candidate", "evidence, in log odds", box=box.SIMPLE_HEAD, leading=1)
        table.columns[1].overflow, table.columns[1].max_width = "fold", 44
        for candidate in explained["candidates"]:
            place = inert(
                f"\n{(candidate['selector'] or candidate['xpath'] or 'no place on the page')[-80:]}", "not bold dim"
            )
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
        parts += [title, table] if explained["candidates"] else [title]
    return Group(*parts)


def _verdict(probability: float, page_type: str | None) -> str:
    kind = "a product page" if page_type else "a page of the model's kind"
    other = f", but {_PAGE_TYPES[page_type]}" if page_type in _PAGE_TYPES else ""
    return f"{'' if probability >= MIN_PROBABILITY else 'not '}{kind} (probability {probability:.2f}){other}"


def _variant(variant: Variant) -> str:
    parts = (variant.name or variant.sku, variant.price, variant.availability, variant.selected and "selected")
    return ", ".join(map(str, filter(None, parts)))


def _notes(field: Field) -> str:
    ranged = field.range and (f"up to {field.range[1]}" if field.range[1] else "or more")
    notes = (
        ranged,
        field.best and f"out of {field.best}",
        field.variant,
        field.enabled is False and "disabled",
        field.covered and "covered",
        field.corrected and "corrected",
    )
    return "".join(f"  ({note})" for note in notes if note)
