"""A table of the WIERT paper: accuracy by field, of the value and on the exact node."""

from collections.abc import Mapping, Sequence
from typing import Any

from pagesight.papers.experiments import markdown
from pagesight.papers.experiments.outcomes import Bootstrap, Outcome, interval
from pagesight.papers.experiments.tables import Table

_KINDS = ("styled", "bare")
_HEADINGS = {"accuracy": "Accuracy of the value", "exact": "Predictive accuracy on the exact node"}


def measure(
    bootstrap: Bootstrap, pages: Sequence[Outcome], reference: Sequence[Outcome], table: Table
) -> dict[str, Any]:
    return {name: accuracy(bootstrap, pages, reference, name, table.fields) for name in _HEADINGS}


def accuracy(
    bootstrap: Bootstrap, pages: Sequence[Outcome], reference: Sequence[Outcome], measure: str, fields: Sequence[str]
) -> dict[str, Any]:
    means = bootstrap.means(pages, measure, fields)
    found = {name: interval(resampled) for name, resampled in means.items()}
    for kind in _KINDS:
        if kind_means := bootstrap.means([page for page in pages if page["kind"] == kind], measure, fields):
            found[kind] = interval(kind_means["mean"])
    if means and (theirs := bootstrap.means(reference, measure, [name for name in fields if name in means])):
        found["difference"] = interval(means["mean"] - theirs["mean"])
    return found


def sections(table: Table, rows: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    return {heading: _section(table, rows, name) for name, heading in _HEADINGS.items()}


def _section(table: Table, rows: Sequence[Mapping[str, Any]], measure: str) -> list[str]:
    kinds = [kind for kind in _KINDS if any(kind in row[measure] for row in rows)]
    with_paper = measure == "exact" and any(row["paper"] for row in rows)
    header = ["model", *table.fields, "mean", *kinds, "difference", *(["paper (other data)"] if with_paper else [])]
    lines = []
    for row in rows:
        scores = row[measure]
        cells = [row["label"], *(f"{scores[name]['value']:.3f}" if name in scores else "" for name in table.fields)]
        cells += [markdown.with_interval(scores.get(name)) for name in ("mean", *kinds)]
        cells.append(markdown.difference(scores.get("difference")))
        lines.append([*cells, *([f"{row['paper']:.3f}" if row["paper"] else ""] if with_paper else [])])
    return markdown.table(header, lines)
