"""Model folders: `model.json` beside weights in safetensors. Nothing in them is code or a pickle."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.common.files import write_atomically
from pagesight.models.architectures import ARCHITECTURES, BOOSTED, implementation
from pagesight.models.protocol import Model, ModelCard
from pagesight.record.product import inferred_schema
from pagesight.record.schema import Schema
from pagesight.values import FieldType

FORMAT = "pagesight-model"
VERSION = 2
CARD = "model.json"
LOG = "metrics.jsonl"  # of a network's training, a line for each epoch
WEIGHTS = "weights.safetensors"
SHIPPED = Path(__file__).with_name("weights")


def load_model(model: str | os.PathLike[str]) -> Model:
    """A shipped model by its name, or any model by its folder."""
    card, folder = read_card(model), model_folder(model)
    if card.architecture != BOOSTED:
        require("train", f"The model {card.name}")
    family = implementation(card.architecture)
    with reading(folder):
        return family.load(folder, card)


def save_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.save_weights(folder)
    save_card(model.card, folder)


def save_card(card: ModelCard, folder: Path) -> None:
    schema = {name: asdict(spec) for name, spec in card.schema.items()}
    stored = {"format": FORMAT, "version": VERSION, **vars(card), "schema": schema}
    write_atomically(folder / CARD, json.dumps(stored, indent=1, ensure_ascii=False).encode() + b"\n")


def read_card(model: str | os.PathLike[str]) -> ModelCard:
    folder = model_folder(model)
    with reading(folder):
        stored = json.loads((folder / CARD).read_bytes())
        if stored.pop("format") != FORMAT:
            raise ValueError(f"{CARD} does not describe a pagesight model")
        if (version := stored.pop("version")) > VERSION or stored["architecture"] not in ARCHITECTURES:
            raise PagesightError(f"The model in {folder} was made by a later pagesight. Upgrade pagesight to use it.")
        fields = {name: FieldType(kind) for name, kind in stored["fields"].items()}
        schema = inferred_schema(fields) if version == 1 else Schema.from_json(stored["schema"])
        return ModelCard(**stored | {"fields": fields, "schema": schema})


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
