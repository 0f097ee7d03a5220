"""The default architecture from end to end: the fields that it points at, then its details, and their calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pagesight.common.progress import Track
from pagesight.models.boosted.model import BoostedModel
from pagesight.models.details.lists import ListModel
from pagesight.models.details.store import save_details
from pagesight.models.forest import Scorer
from pagesight.models.store import save_model
from pagesight.training.boosted.train import train_boosted
from pagesight.training.boosted.validation import Outcome, cross_validate, record_outcomes
from pagesight.training.details.train import train_details
from pagesight.training.examples import Example
from pagesight.training.plan import Plan
from pagesight.training.runs import workers
from pagesight.tree.markup import Markup


@dataclass(frozen=True)
class Trained:
    model: BoostedModel
    details: Mapping[str, Scorer | ListModel]
    outcomes: list[Outcome]  # of cross-validation; none if all pages are from one site

    def save(self, folder: Path) -> None:
        save_details(self.details, folder)
        save_model(self.model, folder)


def train_default(examples: Sequence[Example], plan: Plan, *, name: str, seed: int, track: Track) -> Trained:
    has_folds = len({example.page.shop for example in examples}) > 1
    examples = [replace(example, is_of_the_only_site=not has_folds) for example in examples]
    if not plan.schema.is_product and not any(example.is_copy for example in examples):
        # Markup names a field so plainly that a model would learn nothing else.
        marked = [example for example in examples if Markup.of(example.tree()).items]
        examples += [replace(example, markup=False, is_copy=True) for example in marked]
    with workers(len(examples), track) as run:
        model, predictions = train_boosted(run, examples, plan, name=name, seed=seed)
        outcomes = cross_validate(run, model.card, examples, predictions) if has_folds else []
        details, of_details = train_details(run, model.card, plan.details, examples, predictions)
    if has_folds:
        record_outcomes(model.card, of_details)
    return Trained(model, details, [*outcomes, *of_details] if has_folds else [])
