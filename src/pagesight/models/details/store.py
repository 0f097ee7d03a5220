"""The details in a model's folder. A product's model borrows those that it has not learnt from the default one."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pagesight.models.details.lists import ListModel
from pagesight.models.forest import Scorer
from pagesight.models.parts import Part, load_parts, save_parts, scorer_in
from pagesight.models.protocol import ModelCard
from pagesight.models.store import model_folder, read_card, reading

DETAILS = "details.safetensors"


@dataclass(frozen=True)
class Detail:
    model: Scorer | ListModel
    card: ModelCard  # of the model that learnt it, which has its calibration and the fields that it is read beside


def load_details(model: str | os.PathLike[str]) -> dict[str, Detail]:
    card, details = read_card(model), _learnt(model)
    lacking = [name for name, spec in card.schema.items() if spec.role and name not in (*card.fields, *details)]
    lent = _learnt("default") if lacking and model != "default" else {}
    return details | {name: lent[name] for name in lacking if name in lent}


def save_details(models: Mapping[str, Scorer | ListModel], folder: Path) -> None:
    parts: dict[str, Part] = {}
    for name, model in models.items():
        stages = vars(model) if isinstance(model, ListModel) else {"options": model}
        parts |= {f"{stage}.{name}": part for stage, part in stages.items() if part}
    if parts:
        save_parts(parts, folder / DETAILS)


def _learnt(model: str | os.PathLike[str]) -> dict[str, Detail]:
    card, folder, details = read_card(model), model_folder(model), {}
    with reading(folder):
        parts = load_parts(folder / DETAILS) if card.details else {}
        for name in card.details:
            if card.schema[name].has_members:
                containers, members = (scorer_in(parts, f"{stage}.{name}") for stage in ("containers", "members"))
                learnt = ListModel(parts[f"shortlister.{name}"], containers, members, parts.get(f"exemplars.{name}"))
                details[name] = Detail(learnt, card)
            else:
                details[name] = Detail(scorer_in(parts, f"options.{name}"), card)
    return details
