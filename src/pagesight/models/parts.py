"""The learnt parts of a model in one safetensors file, with the names of each forest's features in its metadata."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from pagesight.common.files import write_atomically
from pagesight.models.forest import Forest, Scorer, WordWeights
from pagesight.models.taught.exemplars import Exemplars
from pagesight.models.taught.linear import Linear

Part = Forest | WordWeights | Scorer | Exemplars | Linear

_BY_ARRAY: dict[str, Any] = {"roots": Forest, "hashes": WordWeights, "vectors": Exemplars, "slopes": Linear}


def save_parts(parts: Mapping[str, Part], path: Path) -> None:
    flat: dict[str, Any] = {}
    for name, part in parts.items():
        flat |= (
            {f"{name}.words": part.words, f"{name}.forest": part.forest} if isinstance(part, Scorer) else {name: part}
        )
    arrays = {
        f"{name}.{key}": np.ascontiguousarray(array)
        for name, part in flat.items()
        for key, array in vars(part).items()
        if isinstance(array, np.ndarray)
    }
    columns = {name: part.columns for name, part in flat.items() if isinstance(part, Forest | Linear)}
    write_atomically(path, safetensors.numpy.save(arrays, {"features": json.dumps(columns)}))


def load_parts(path: Path) -> dict[str, Any]:
    with safetensors.safe_open(path, "numpy") as file:
        columns = json.loads(file.metadata()["features"])
    parts = {}
    for name, arrays in load_arrays(path).items():
        (kind,) = (_BY_ARRAY[key] for key in arrays if key in _BY_ARRAY)
        parts[name] = kind(tuple(columns[name]), **arrays) if name in columns else kind(**arrays)
    return parts


def scorer_in(parts: Mapping[str, Any], name: str) -> Scorer:
    return Scorer(parts[f"{name}.words"], parts[f"{name}.forest"])


def load_arrays(path: Path) -> dict[str, dict[str, Any]]:
    parts: dict[str, dict[str, Any]] = {}
    for key, array in safetensors.numpy.load_file(path).items():
        part, _, name = key.rpartition(".")
        parts.setdefault(part, {})[name] = array
    return parts
