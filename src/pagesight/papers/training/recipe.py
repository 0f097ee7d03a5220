"""One way in to train any architecture."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.progress import Track, untracked
from pagesight.models import BOOSTED
from pagesight.models.protocol import Model
from pagesight.models.store import save_card, save_model
from pagesight.papers.architectures import check_readable, network_class
from pagesight.record.product import could_be_a_product, product_schema
from pagesight.record.schema import Schema
from pagesight.training.checkpoints import Checkpoints, examples_digest
from pagesight.training.examples import Example, digest
from pagesight.training.plan import Plan
from pagesight.values import FieldType

_AT_LEAST_ONE = ("epochs", "batch", "accumulation", "visits", "experts", "projector", "hidden", "lstm", "channels")
_CHOICES = {"precision": ("auto", "no", "bf16", "fp16"), "encoding_version": (1, 2)}


@dataclass(frozen=True)
class Recipe:
    architecture: str = BOOSTED
    preset: str = "compact"
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the preset's settings; values may be text
    seed: int = 0

    def settings(self) -> Any:
        """Raises for anything wrong with the recipe. The default architecture has no settings."""
        if self.architecture == BOOSTED:
            if self.changes or self.preset != "compact":
                raise PagesightError("--preset, --set and --minutes are for neural models. Choose one with --arch.")
            return None
        presets = network_class(self.architecture).presets
        if self.preset not in presets:
            raise PagesightError(
                f"{self.architecture} has no preset {self.preset!r}. Give one of: {', '.join(presets)}."
            )
        kinds = {setting.name: setting.type for setting in fields(presets[self.preset])}
        if unknown := self.changes.keys() - kinds.keys():
            raise PagesightError(f"{self.architecture} has no setting {min(unknown)!r}. It has: {', '.join(kinds)}.")
        changes = {name: _parse(name, kinds[name], str(value)) for name, value in self.changes.items()}
        settings = replace(presets[self.preset], **{"seed": self.seed, **changes})
        if "layers" in changes:  # a preset's number is only the most that it wants
            import_module("pagesight.papers.neural.encoder").check_depth(settings)
        return settings


def train(
    recipe: Recipe,
    examples: Sequence[Example],
    plan: Plan | Mapping[str, FieldType],
    out: Path,
    track: Track = untracked,
) -> Model:
    """Trains a model and saves it in `out`. Fields that are to be pointed at will do for a plan."""
    plan = plan if isinstance(plan, Plan) else Plan.pointing_at(plan)
    check_readable((example.page for example in examples), recipe.architecture)
    if (settings := recipe.settings()) is None:
        from pagesight.training.default import train_default

        checkpoints = Checkpoints(out, digest(examples_digest(examples), plan, recipe.seed))
        name = out.resolve().name
        trained = train_default(examples, plan, name=name, seed=recipe.seed, track=track, checkpoints=checkpoints)
        save_model(trained.model, out)
        checkpoints.remove()
        return trained.model

    kinds = network_class(recipe.architecture).field_types
    single = {name: kind for name, kind in plan.fields.items() if not plan.schema[name].many}
    if not (readable := {name: kind for name, kind in single.items() if kind in kinds}):
        raise PagesightError(f"{recipe.architecture} reads only text, and no labelled field is text.")
    from pagesight.papers.training.loop import train_network

    model = train_network(recipe.architecture, settings, examples, readable, out, track)
    if plan.schema.is_product and could_be_a_product(readable):
        model.card.schema = product_schema(Schema.of(readable))
        if is_main_process():
            save_card(model.card, out)
    return model


def is_main_process() -> bool:
    """Of several that a launcher has started, only the first reports and writes results."""
    return os.environ.get("RANK", "0") == "0"


def describe_device() -> str:
    import torch

    processes = int(os.environ.get("WORLD_SIZE", 1))
    if torch.cuda.is_available():
        return f"{processes} x {torch.cuda.get_device_name()}"
    return f"{(cores := processes * torch.get_num_threads())} CPU core{'s' * (cores > 1)}"


def _parse(name: str, kind: Any, text: str) -> Any:
    try:
        value = {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise PagesightError(f"The setting {name} must be {wanted}, not {text!r}.") from None
    lowest = 1 if name in _AT_LEAST_ONE else -1 if name == "negatives" else 0
    if kind in (int, float) and not lowest <= value < float("inf"):
        raise PagesightError(f"The setting {name} must be at least {lowest}, not {text}.")
    if name.endswith("dropout") and value >= 1:
        raise PagesightError(f"The setting {name} must be below 1, not {text}.")
    if value not in _CHOICES.get(name, [value]):
        raise PagesightError(f"The setting {name} must be one of {', '.join(map(str, _CHOICES[name]))}, not {text!r}.")
    return value
