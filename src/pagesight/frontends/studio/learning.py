"""The studio's model: trained in the background, and guessing at every page."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.files import replacing
from pagesight.datasets.labels import read_labels
from pagesight.datasets.scoring import total
from pagesight.extraction.answers import answer
from pagesight.frontends.studio.exchange import label_rows
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.quality import Item, Verdict
from pagesight.models import Model, load_model
from pagesight.models.store import CARD
from pagesight.output.jsonl import json_line
from pagesight.record.product import could_be_a_product
from pagesight.training.boosted.validation import Outcome
from pagesight.training.default import train_default
from pagesight.training.examples import check_examples, make_examples, thin_evidence
from pagesight.training.plan import Plan


class Learner:
    def __init__(self, project: Project):
        self.stage = ""  # of the training under way
        self.failure = ""
        self._project, self._store = project, project.store
        self._training = threading.Lock()
        # Until there is a model of the user's own, the default one guesses any of a product's fields.
        self._model: Model = load_model(project.model_folder if (project.model_folder / CARD).exists() else "default")

    def start_training(self, verdicts: Mapping[Item, Verdict]) -> None:
        if self._training.acquire(blocking=False):
            self.stage, self.failure = "Starting", ""
            threading.Thread(target=self._train_and_report, args=(verdicts,), daemon=True).start()

    def guess(self, pages: Iterable[str]) -> None:
        model, kinds = self._model, self._store.fields()
        names = [name for name, kind in model.card.fields.items() if kinds.get(name) == kind]
        for page in pages if names else ():
            prediction = model.predict(tree := self._project.tree(page))
            fields, rows = answer(tree, model.card, prediction).fields, []
            for name in names:
                best = max((candidate.score for candidate in prediction.candidates[name]), default=0)
                field = fields[name]
                guess = (field.xpath, str(field.value), field.confidence) if field else (None, None, 1 - best)
                rows.append((page, name, model.card.label, *guess))
            with self._store.transaction() as database:
                database.executemany("REPLACE INTO guesses VALUES (?, ?, ?, ?, ?, ?)", rows)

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
            name: kind for name, kind in self._store.fields().items() if any(row["fields"].get(name) for row in rows)
        }
        if not taught:
            raise PagesightError("There is nothing to learn from yet. Label a few pages first.")
        with replacing(labels) as file:
            file.writelines(map(json_line, rows))
        examples = make_examples(read_labels(labels, labels.parent, skip=["test"]))
        check_examples(examples, taught, taught)
        was_a_product = (project.model_folder / CARD).exists() and self._model.card.schema.is_product
        plan = Plan.pointing_at(
            taught, product=could_be_a_product(taught) and (was_a_product or bool(self._store.setting("product")))
        )
        trained = train_default(examples, plan, name=project.folder.resolve().name, seed=0, track=self._track)
        model = trained.model
        model.card.revision = (self._store.setting("training") or {}).get("revision", 0) + 1
        trained.save(project.model_folder)
        self._model = model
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


def _misses(page: Outcome, fields: Iterable[str]) -> Iterable[dict[str, Any]]:
    for name in fields:
        if name in page.counts and not page.counts[name].right:
            truth = page.example.page.fields[name]
            yield {
                "page": page.example.tree_path.name.partition(".")[0],
                "field": name,
                "labelled": truth and next(iter(truth.values), "an element"),
                "found": page.found.get(name),
            }
