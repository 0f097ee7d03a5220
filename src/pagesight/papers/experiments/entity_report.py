"""A table of the MoEEF paper: precision, recall and F1, by token and by whole span."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pagesight.papers.experiments import markdown
from pagesight.papers.experiments.accuracy_report import accuracy
from pagesight.papers.experiments.entity_scores import UNITS
from pagesight.papers.experiments.outcomes import Bootstrap, Outcome, interval
from pagesight.papers.experiments.tables import Table
from pagesight.training.datasets.labels import primary_language

_ALL, _OTHERS = "all", "others"
_FEWEST_PAGES = 5  # for a language to stand by itself


def language_groups(languages: Sequence[str]) -> list[str]:
    """For each page, its language, or "others" where that has few pages."""
    counts = Counter(primary := list(map(primary_language, languages)))
    return [name if counts[name] >= _FEWEST_PAGES else _OTHERS for name in primary]


def measure(
    bootstrap: Bootstrap, pages: Sequence[Outcome], reference: Sequence[Outcome], table: Table
) -> dict[str, Any]:
    groups = language_groups([page["language"] for page in pages])
    by_language = {_ALL: list(pages)} | {
        name: [page for page, group in zip(pages, groups, strict=True) if group == name]
        for name, _ in Counter(groups).most_common()
    }
    found: dict[str, Any] = {"languages": {name: len(group_pages) for name, group_pages in by_language.items()}}
    for unit in UNITS:
        overall = bootstrap.entity_scores(pages, unit, table.fields)
        found[unit] = {name: interval(resampled) for name, resampled in overall.items()}
        if reference:
            theirs = bootstrap.entity_scores(reference, unit, table.fields)
            found[unit]["difference"] = interval(overall["f1"] - theirs["f1"])
        cells = {
            field: {
                language: [
                    round(float(resampled[0]), 4) for resampled in bootstrap.entity_scores(some, unit, [field]).values()
                ]
                for language, some in by_language.items()
            }
            for field in table.fields
        }
        gaps = [
            abs(precision - recall)
            for field_cells in cells.values()
            for language, (precision, recall, _) in field_cells.items()
            if language != _ALL
        ]
        found[unit] |= {"fields": cells, "gap": round(float(np.mean(gaps)), 4)}
    return found | {"accuracy": accuracy(bootstrap, pages, reference, "accuracy", table.fields)}


def sections(table: Table, rows: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    header = ["model", "steps", "F1 by token", "difference", "F1 by span", "difference", "values right", "difference"]
    overall = [
        [
            row["label"],
            f"{row['steps']:,}",
            *(
                cell
                for scores, name in ((row["token"], "f1"), (row["span"], "f1"), (row["accuracy"], "mean"))
                for cell in (markdown.with_interval(scores.get(name)), markdown.difference(scores.get("difference")))
            ),
            f"{row['paper']:.3f}" if row["paper"] else "",
        ]
        for row in rows
    ]
    found = {"Overall": markdown.table([*header, "paper's F1 (other data)"], overall)}
    if table.by_language:
        found |= {f"Precision / recall / F1 by {unit}": _by_language(rows, unit) for unit in UNITS}
        found["Table 2: the mean gap between precision and recall, over fields and languages"] = markdown.table(
            ["model", *(f"by {unit}" for unit in UNITS)],
            ([row["label"], *(f"{row[unit]['gap']:.3f}" for unit in UNITS)] for row in rows),
        )
    return found


def _by_language(rows: Sequence[Mapping[str, Any]], unit: str) -> list[str]:
    return markdown.table(
        ["model and field", *(f"{name} ({pages} pages)" for name, pages in rows[0]["languages"].items())],
        (
            [f"{row['label']}: {field}", *(" / ".join(f"{score:.2f}" for score in cell) for cell in cells.values())]
            for row in rows
            for field, cells in row[unit]["fields"].items()
        ),
    )
