"""The studio's model: trained in the background, and guessing at every page."""

import json
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.files import replacing
from pagesight.frontends.studio.exporting import label_rows
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.quality import Item, Verdict
from pagesight.models.store import CARD, detail_models, load_model, save_model
from pagesight.output.jsonl import json_line
from pagesight.reading.answers import answer
from pagesight.reading.details import PageDetails
from pagesight.record.product import could_be_a_product
from pagesight.training.datasets.labels import read_labels
from pagesight.training.datasets.scoring import RIGHT_ENOUGH, total
from pagesight.training.default import train_default
from pagesight.training.examples import make_examples, thin_evidence
from pagesight.training.plan import make_plan
from pagesight.training.validation import Outcome


class Learner:
    def __init__(self, project: Project):
        self.stage = ""  # of the training under way
        self.failure = ""
        self._project, self._store = project, project.store
        self._training = threading.Lock()
        # Until there is a model of the user's own, the default one guesses any of a product's fields.
        self._load(project.model_folder if (project.model_folder / CARD).exists() else "default")

    def start_training(self, verdicts: Mapping[Item, Verdict]) -> None:
        if self._training.acquire(blocking=False):
            self.stage, self.failure = "Starting", ""
            threading.Thread(target=self._train_and_report, args=(verdicts,), daemon=True).start()

    def guess(self, pages: Iterable[str]) -> None:
        (model, details), specs = self._learnt, self._store.fields()
        card = model.card
        learnt = [*card.fields, *(name for name in card.details if card.schema[name].has_members)]
        names = [name for name in learnt if name in specs and str(specs[name]) == str(card.schema[name])]
        for page in pages if names else ():
            prediction = model.predict(tree := self._project.tree(page))
            pointed, rows = answer(tree, card, prediction), []
            lists = PageDetails(tree, card, details, pointed, 1)
            for name in names:
                best = max((candidate.score for candidate in prediction.candidates.get(name, ())), default=0.5)
                field = pointed.fields[name] if name in card.fields else lists.field(name)
                guess = (field.xpath, _as_text(field.value), field.confidence) if field else (None, None, 1 - best)
                rows.append((page, name, card.label, *guess))
            with self._store.transaction() as database:
                database.executemany("REPLACE INTO guesses VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _load(self, model: str | Path) -> None:
        loaded = load_model(model)
        self._learnt = loaded, detail_models(loaded)

    def _train_and_report(self, verdicts: Mapping[Item, Verdict]) -> None:
        try:
            self._train(verdicts)
        except Exception as error:  # it would otherwise vanish with the thread
            self.failure = str(error) if isinstance(error, PagesightError) else repr(error)
        finally:
            self.stage = ""
            self._training.release()

    def _train(self, verdicts: Mapping[Item, Verdict]) -> None:
        project, labels = self._project, self._project.model_folder / "labels.jsonl"
        rows = list(label_rows(project, verdicts, labels))
        taught = {
            name: spec.type
            for name, spec in self._store.fields().items()
            if any(row["fields"].get(name) for row in rows)
        }
        if not taught:
            raise PagesightError("There is nothing to learn from yet. Label a few pages first.")
        with replacing(labels) as file:
            file.writelines(map(json_line, rows))
        examples = make_examples(read_labels(labels, labels.parent, skip=["test"]))
        was_a_product = (project.model_folder / CARD).exists() and self._learnt[0].card.schema.is_product
        is_product = could_be_a_product(taught) and (was_a_product or bool(self._store.setting("product")))
        plan = make_plan(examples, taught, taught, product=is_product)
        trained = train_default(examples, plan, name=project.folder.resolve().name, seed=0, track=self._track)
        model = trained.model
        model.card.revision = (self._store.setting("training") or {}).get("revision", 0) + 1
        save_model(model, project.model_folder)
        self._load(project.model_folder)
        self._store.run("DELETE FROM guesses")
        self.guess(self._track(pages := self._store.pages(), len(pages), "Guessing"))

        warnings = [f"{name} has no label yet, and is left out." for name in self._store.fields() if name not in taught]
        totals = total(page.counts for page in trained.outcomes)
        report = {
            "revision": model.card.revision,
            "folder": str(project.model_folder),
            "pages": len(examples),
            "sites": len({example.page.shop for example in examples}),
            "warnings": [*filter(None, [thin_evidence(examples)]), *warnings],
            "scores": {name: counts.measures() for name, counts in totals.items() if name in taught},
            "misses": [miss for page in trained.outcomes for miss in _misses(page, taught)],
        }
        self._store.save_setting("training", report)

    def _track(self, items: Iterable[Any], _: int, stage: str) -> Iterable[Any]:
        self.stage = stage
        return items


def _as_text(value: object) -> str:
    return json.dumps(list(map(str, value))) if isinstance(value, list) else str(value)


def _misses(page: Outcome, fields: Iterable[str]) -> Iterable[dict[str, Any]]:
    for name in fields:
        if name in page.counts and page.counts[name].right < RIGHT_ENOUGH:
            truth = page.example.page.fields[name]
            yield {
                "page": page.example.tree_path.name.partition(".")[0],
                "field": name,
                "labelled": truth and (" · ".join(map(str, truth.members)) or next(iter(truth.values), "an element")),
                "found": page.found.get(name),
            }
