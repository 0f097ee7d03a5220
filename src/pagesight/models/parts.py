"""Forests and word weights in one safetensors file, with the names of each forest's features in its metadata."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from pagesight.common.files import write_atomically
from pagesight.models.forest import Forest, Scorer, WordWeights


def save_parts(parts: Mapping[str, Forest | WordWeights | Scorer], path: Path) -> None:
    flat: dict[str, Any] = {}
    for name, part in parts.items():
        flat |= (
            {f"{name}.words": part.words, f"{name}.forest": part.forest} if isinstance(part, Scorer) else {name: part}
        )
    arrays = {
        f"{name}.{key}": array
        for name, part in flat.items()
        for key, array in vars(part).items()
        if isinstance(array, np.ndarray)
    }
    columns = {name: part.columns for name, part in flat.items() if isinstance(part, Forest)}
    write_atomically(path, safetensors.numpy.save(arrays, {"features": json.dumps(columns)}))


def load_parts(path: Path) -> dict[str, Any]:
    with safetensors.safe_open(path, "numpy") as file:
        columns = json.loads(file.metadata()["features"])
    return {
        name: Forest(tuple(columns[name]), **arrays) if name in columns else WordWeights(**arrays)
        for name, arrays in load_arrays(path).items()
    }


def scorer_in(parts: Mapping[str, Any], name: str) -> Scorer:
    return Scorer(parts[f"{name}.words"], parts[f"{name}.forest"])


def load_arrays(path: Path) -> dict[str, dict[str, Any]]:
    parts: dict[str, dict[str, Any]] = {}
    for key, array in safetensors.numpy.load_file(path).items():
        part, _, name = key.rpartition(".")
        parts.setdefault(part, {})[name] = array
    return parts
