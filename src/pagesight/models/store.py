"""Model folders: `model.json` beside weights in safetensors. Nothing in them is code or a pickle."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path

from safetensors import SafetensorError

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.common.files import SHIPPED, write_atomically
from pagesight.fields.features import FEATURE_VERSION
from pagesight.models import BOOSTED
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import Model, ModelCard
from pagesight.models.upgrading import upgraded_weights
from pagesight.models.weights_file import WEIGHTS, load_weights
from pagesight.record.product import inferred_schema, product_schema
from pagesight.record.schema import Schema
from pagesight.values import FieldType

FORMAT = "pagesight-model"
VERSION = 3
CARD = "model.json"
LOG = "metrics.jsonl"  # of a network's training, a line for each epoch
DEFAULT = "default"

_LOADERS = "pagesight.loaders"  # the entry points of the packages that load other architectures


def load_model(model: str | os.PathLike[str]) -> Model:
    """A shipped model by its name, or any model by its folder."""
    if (folder := model_folder(model)) == SHIPPED / DEFAULT:
        return default_model()
    card, version = _read_card(folder)
    with reading(folder):
        return _load_boosted(folder, card, version) if card.architecture == BOOSTED else _load_network(folder, card)


@cache
def default_model() -> BoostedModel:
    """A product's model borrows from it what it has not learnt: details, and the reading of listings."""
    with reading(folder := SHIPPED / DEFAULT):
        return _load_boosted(folder, *_read_card(folder))


def detail_models(model: Model) -> dict[str, BoostedModel]:
    """For each of a model's details, the model that has learnt it."""
    card = model.card
    learnt = dict.fromkeys(card.details, model) if isinstance(model, BoostedModel) else {}
    lacking = [name for name, spec in card.schema.items() if spec.role and name not in (*card.fields, *learnt)]
    lent = read_card(DEFAULT).details if lacking else ()
    return learnt | {name: default_model() for name in lacking if name in lent}


def _load_boosted(folder: Path, card: ModelCard, version: int) -> BoostedModel:
    if card.settings["feature_version"] > FEATURE_VERSION:
        raise later_model(folder)
    return BoostedModel(
        card, *(load_weights(folder / WEIGHTS) if version == VERSION else upgraded_weights(folder, card))
    )


def _load_network(folder: Path, card: ModelCard) -> Model:
    from importlib.metadata import entry_points

    require("train", f"The model {card.name}")
    return entry_points(group=_LOADERS)["network"].load()(folder, card)


def later_model(folder: Path) -> PagesightError:
    return PagesightError(f"The model in {folder} was made by a later pagesight. Upgrade pagesight to use it.")


def save_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.save_weights(folder)
    save_card(model.card, folder)


def save_card(card: ModelCard, folder: Path) -> None:
    schema = {name: asdict(spec) for name, spec in card.schema.items()}
    stored = {"format": FORMAT, "version": VERSION, **vars(card), "schema": schema}
    write_atomically(folder / CARD, json.dumps(stored, indent=1, ensure_ascii=False).encode() + b"\n")


def read_card(model: str | os.PathLike[str]) -> ModelCard:
    return _read_card(model_folder(model))[0]


def _read_card(folder: Path) -> tuple[ModelCard, int]:
    """With the folder's version."""
    with reading(folder):
        stored = json.loads((folder / CARD).read_bytes())
        if stored.pop("format") != FORMAT:
            raise ValueError(f"{CARD} does not describe a pagesight model")
        if (version := stored.pop("version")) > VERSION:
            raise later_model(folder)
        fields = {name: FieldType(kind) for name, kind in stored["fields"].items()}
        schema = inferred_schema(fields) if version == 1 else Schema.from_json(stored["schema"])
        if folder.parent == SHIPPED:  # these give all of today's details, also one that was declared since
            schema = product_schema(Schema.of(fields))
        return ModelCard(**stored | {"fields": fields, "schema": schema}), version


def model_folder(model: str | os.PathLike[str]) -> Path:
    shipped = sorted(card.parent.name for card in SHIPPED.glob(f"*/{CARD}"))
    folder = SHIPPED / model if model in shipped else Path(model)
    if not (folder / CARD).is_file():
        raise PagesightError(
            f"There is no model {os.fspath(model)!r}. Give {', '.join(shipped)}, or a folder with a {CARD}."
        )
    return folder


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        raise PagesightError(f"The model in {folder} is damaged: {type(error).__name__}: {error}") from error
