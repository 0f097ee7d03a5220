"""A table's results as data and as Markdown."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pagesight.common.files import write_atomically
from pagesight.papers.experiments import accuracy_report, entity_report
from pagesight.papers.experiments.outcomes import Bootstrap
from pagesight.papers.experiments.run import finished_row
from pagesight.papers.experiments.tables import Table

VERSION = 1


def write_report(name: str, table: Table, out: Path, budget: Mapping[str, Any]) -> str:
    """Writes NAME.json and NAME.md with the rows that are finished, and returns the Markdown."""
    finished = {row.name: found for row in table.rows if (found := finished_row(row, out))}
    pages = next(iter(finished.values()))["pages"]
    bootstrap, kind = Bootstrap([page["shop"] for page in pages]), entity_report if table.entities else accuracy_report
    reference = finished.get(table.reference.name, {}).get("pages", [])
    rows = []
    for row in (row for row in table.rows if row.name in finished):
        training = finished[row.name]["training"]
        converged = training["ended_by"] not in ("minutes", "steps") and training["best_epoch"] < training["epochs"]
        measures = kind.measure(
            bootstrap, finished[row.name]["pages"], [] if row == table.reference else reference, table
        )
        rows.append(
            {"name": row.name, "title": row.title, "paper": row.paper, **training, "converged": converged, **measures}
        )
    test = {"pages": len(pages), "shops": len({page["shop"] for page in pages})}
    data = {"version": VERSION, "table": name, "budget": dict(budget), "test": test, "rows": rows}
    labelled = [row | {"label": row["title"] + ("" if row["converged"] else " †")} for row in rows]
    return save_report(
        out / name, data, [f"# {table.title}", "", *_method(table, data)], kind.sections(table, labelled)
    )


def save_report(
    stem: Path, data: Mapping[str, Any], opening: Sequence[str], sections: Mapping[str, Sequence[str]]
) -> str:
    lines = [*opening, *(line for heading, body in sections.items() for line in ("", f"## {heading}", "", *body))]
    text = "\n".join(lines) + "\n"
    write_atomically(stem.with_suffix(".json"), json.dumps(data, indent=1).encode() + b"\n")
    write_atomically(stem.with_suffix(".md"), text.encode())
    return text


def _method(table: Table, data: Mapping[str, Any]) -> list[str]:
    budget, test = data["budget"], data["test"]
    limit = (
        f"at most {budget['minutes']:g} minutes of training a row on {budget['device']}"
        if budget["minutes"]
        else "no limit of time"
    )
    changes = "".join(f", `{change}`" for change in budget["changes"])
    return [
        f"Preset `{budget['preset']}`{changes}, {limit}, seed {budget['seed']}, without markup."
        f" {test['pages']} test pages from {test['shops']} shops.",
        f"Brackets hold 95% bootstrap intervals by shop. The difference is from"
        f" {table.reference.title} on the row's own fields,",
        "and is bold where its interval excludes zero. † marks a row whose time or epochs ran out before it converged.",
    ]
