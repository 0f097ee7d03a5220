"""All that the default architecture has learnt, in one safetensors file. Its metadata names each forest's features."""

import json
from dataclasses import fields, is_dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from pagesight.common.files import write_atomically
from pagesight.fields.taught.exemplars import Exemplars
from pagesight.fields.taught.field import Taught
from pagesight.ranking.forest import Forest
from pagesight.ranking.linear import Linear
from pagesight.ranking.ranker import Ranker, Shortlister
from pagesight.ranking.words import WordWeights

WEIGHTS = "weights.safetensors"


class Step(StrEnum):
    FIRST = "first"  # a pointed field, by itself
    SECOND = "second"  # again, beside other fields' choices
    PAGE = "page"  # a question about the page's type
    FACT = "fact"
    CONTAINERS = "containers"  # of a list or a long text
    MEMBERS = "members"
    LISTING = "listing"  # its cards, each of their contents, and its next page


Key = tuple[Step, str]  # a step, and the name of what it is about
CARDS, CARDS_AGAIN = "cards", "cards again"


class Weights(NamedTuple):
    rankers: dict[Key, Ranker]
    pruners: dict[Key, Shortlister]
    taught: dict[str, Taught]


_KINDS: dict[str, Any] = {
    kind.__name__: kind for kind in (Ranker, Shortlister, Forest, WordWeights, Taught, Exemplars, Linear)
}


def save_weights(weights: Weights, path: Path) -> None:
    arrays: dict[str, NDArray[Any]] = {}

    def described(part: Any) -> Any:
        """As JSON, in which a number of the file's arrays stands for each array."""
        if isinstance(part, np.ndarray):
            arrays[name := str(len(arrays))] = np.ascontiguousarray(part)
            return {"array": name}
        if is_dataclass(part):
            given = {entry.name: described(getattr(part, entry.name)) for entry in fields(part) if entry.init}
            return {"kind": type(part).__name__, **given}
        return part

    contents = {
        name: [[key, described(part)] for key, part in parts.items()] for name, parts in weights._asdict().items()
    }
    write_atomically(path, safetensors.numpy.save(arrays, {"contents": json.dumps(contents)}))


def load_weights(path: Path) -> Weights:
    arrays, metadata = load_arrays(path)

    def built(stored: Any) -> Any:
        if not isinstance(stored, dict):
            return tuple(stored) if isinstance(stored, list) else stored
        if "array" in stored:
            return arrays[stored["array"]]
        return _KINDS[stored.pop("kind")](**{name: built(entry) for name, entry in stored.items()})

    contents = json.loads(metadata["contents"])
    return Weights(**{name: {built(key): built(part) for key, part in parts} for name, parts in contents.items()})


def load_arrays(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    """With the file's metadata."""
    with safetensors.safe_open(path, "numpy") as file:
        return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118 (no mapping)
