"""The default architecture from end to end: the fields that it points at, then its details, and their calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pagesight.common.progress import Track
from pagesight.fields.features import FEATURE_VERSION
from pagesight.fields.parts import LONGEST_TEXT
from pagesight.models import BOOSTED
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import ModelCard
from pagesight.page.markup import Markup
from pagesight.record.product import OFFER_FIELDS
from pagesight.training.checkpoints import Checkpoints
from pagesight.training.details import learn_details
from pagesight.training.examples import Example
from pagesight.training.plan import Plan
from pagesight.training.pointed import learn_pointed
from pagesight.training.runs import workers
from pagesight.training.trainer import Trainer
from pagesight.training.validation import Outcome, cross_validate, record_outcomes
from pagesight.values import FieldType


class Trained(NamedTuple):
    model: BoostedModel
    outcomes: list[Outcome]  # of cross-validation; none if all pages are from one site


def train_default(
    examples: Sequence[Example],
    plan: Plan,
    *,
    name: str,
    seed: int,
    track: Track,
    checkpoints: Checkpoints | None = None,
) -> Trained:
    has_folds = len({example.page.shop for example in examples}) > 1
    examples = [replace(example, is_of_the_only_site=not has_folds) for example in examples]
    if not plan.schema.is_product and not any(example.is_copy for example in examples):
        # Markup names a field so plainly that a model would learn nothing else.
        marked = [example for example in examples if Markup.of(example.tree()).items]
        examples += [replace(example, markup=False, is_copy=True) for example in marked]
    model = untrained_model(examples, plan, name=name, seed=seed)
    with workers(len(examples), track, checkpoints) as run:
        trainer = Trainer(run, model, examples)
        predictions = learn_pointed(trainer)
        outcomes = cross_validate(run, model.card, examples, predictions) if has_folds else []
        of_details = learn_details(trainer, predictions)
    if has_folds:
        record_outcomes(model.card, of_details)
    return Trained(model, [*outcomes, *of_details] if has_folds else [])


def untrained_model(examples: Sequence[Example], plan: Plan, *, name: str, seed: int) -> BoostedModel:
    card = ModelCard(name, BOOSTED, dict(plan.fields), {}, schema=plan.schema, details=list(plan.details))
    card.settings = {
        "feature_version": FEATURE_VERSION,
        "seed": seed,
        "pages": sum(not example.is_copy for example in examples),
        "longest_text": _longest_text(examples, plan.fields),
        "landmarks": [name for name in plan.fields if plan.schema[name].role in (None, *OFFER_FIELDS)],
    }
    return BoostedModel(card)


def _longest_text(examples: Sequence[Example], fields: Mapping[str, FieldType]) -> int:
    texts = [name for name, kind in fields.items() if kind == FieldType.TEXT]
    labels = (example.page.fields.get(name) for example in examples for name in texts)
    lengths = [len(value) for truth in labels if truth for value in truth.values]
    return max(LONGEST_TEXT, 2 * int(np.percentile(lengths or [0], 95)))
