"""Trains and scores a table's rows. Finished rows are kept, and an unfinished one goes on from its checkpoint."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.files import write_atomically
from pagesight.common.progress import Track
from pagesight.models.store import CARD, LOG, load_model
from pagesight.papers.experiments.outcomes import outcome
from pagesight.papers.experiments.tables import Row
from pagesight.papers.training.recipe import Recipe, is_main_process, train
from pagesight.training.datasets.load import TEST
from pagesight.training.examples import Example
from pagesight.values import FieldType

_RECIPE, _OUTCOMES = "recipe.json", "outcomes.json"


def row_recipe(row: Row, shared: Recipe) -> Recipe:
    """A shared change applies to the rows that have such a setting, and never undoes what makes the row itself."""
    unchanged = replace(shared, architecture=row.architecture, changes={})
    known = asdict(unchanged.settings())
    return replace(
        unchanged, changes={**{name: value for name, value in shared.changes.items() if name in known}, **row.changes}
    )


def claim_rows(rows: Iterable[Row], shared: Recipe, pages: str, out: Path) -> None:
    """Ties each row's folder to these settings and pages, so that one table never mixes budgets."""
    settings = {out / row.name: row_recipe(row, shared).settings() for row in rows}
    defaults = {folder: asdict(type(of_row)()) for folder, of_row in settings.items()}
    wanted: dict[Path, Any] = {
        folder: {"settings": asdict(of_row), "pages": pages} for folder, of_row in settings.items()
    }
    # A run that was refused before it trained anything, as for a mistyped setting, binds nothing.
    if any(path.name != _RECIPE for folder in wanted for path in folder.glob("*")):
        for folder, claim in wanted.items():
            before = json.loads((folder / _RECIPE).read_bytes()) if (folder / _RECIPE).exists() else claim
            earlier = defaults[folder] | before["settings"]  # an earlier release had fewer
            changed = [name for name, value in claim["settings"].items() if earlier[name] != value]
            if changed or before["pages"] != pages:
                cause = f"other settings ({', '.join(changed)})" if changed else "other pages or labels"
                raise PagesightError(f"{out} was run with {cause}. Give another --out, or delete it.")
    for folder, claim in wanted.items():
        write_atomically(folder / _RECIPE, json.dumps(claim).encode())


def run_row(
    row: Row, shared: Recipe, examples: Sequence[Example], fields: Mapping[str, FieldType], out: Path, track: Track
) -> None:
    folder, recipe = out / row.name, row_recipe(row, shared)
    if (folder / _OUTCOMES).exists():
        return

    def track_row(items: Any, total: int, stage: str) -> Any:
        return track(items, total, f"{row.title}: {stage}")

    if not (folder / CARD).exists():
        fields = {name: kind for name, kind in fields.items() if name in row.fields} or fields
        train(recipe, [example for example in examples if example.page.split != TEST], fields, folder, track_row)
    if is_main_process():
        model, tested = load_model(folder), [example for example in examples if example.page.split == TEST]
        outcomes = [
            outcome(model, example.page, example.tree()) for example in track_row(tested, len(tested), "Testing")
        ]
        write_atomically(
            folder / _OUTCOMES, json.dumps({"training": model.card.settings["training"], "pages": outcomes}).encode()
        )


def finished_row(row: Row, out: Path) -> dict[str, Any] | None:
    folder = out / row.name
    if not (folder / _OUTCOMES).exists():
        return None
    found = json.loads((folder / _OUTCOMES).read_bytes())
    # In equal time, a cheaper model takes more steps.
    found["training"]["steps"] = sum(json.loads(line)["steps"] for line in (folder / LOG).read_bytes().splitlines())
    return found
