"""Models of the first version stored no feature names. These are their columns, in their order. Never change them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pagesight.models.forest import Forest, WordWeights
from pagesight.models.parts import load_arrays
from pagesight.values import FieldType

_STANDING = ("score", "score against the best", "chance")
_RELATIONS = (
    *("chance", "steps up", "steps up against the fewest", "steps down", "elements around both", "elements after"),
    *("text after", "below", "gap beside", "distance", "amount against", "font size against"),
)
_OF_PAGE = (
    *("declared products", "declared prices", "declared as a product", "declared as a site or article", "text length"),
    *("elements", "h1 headings", "title words", "heading in the title", "heading length", "cart in the heading"),
    *("checkout in the heading", "account in the heading", "cart words", "add words", "checkout words"),
    "related words",
)


def load_parts(path: Path, fields: Mapping[str, FieldType]) -> dict[str, Any]:
    """Under the names that later versions store."""
    stored, by_type = load_arrays(path), json.loads(Path(__file__).with_suffix(".json").read_bytes())
    relations = [f"{relation} @{name}" for name in fields for relation in _RELATIONS]
    parts: dict[str, Any] = {}
    for row, (name, kind) in enumerate(fields.items()):
        features = (*by_type["every type"], *by_type[kind])
        first = (*features, *(f"words' {column}" for column in _STANDING))
        second = (*first, *(f"first {column}" for column in _STANDING), "first chance of its answer", *relations)
        parts[f"shortlisters.{name}"] = Forest(features, **stored[f"sieves.{row}"])
        parts[f"words.{name}"] = WordWeights(**stored[f"words.{row}"])
        parts[f"first_round.{name}"] = Forest(first, **stored[f"first_round.{row}"])
        parts[f"second_round.{name}"] = Forest(second, **stored[f"second_round.{row}"])
    if "judge" in stored:
        choices = [f"{measure} @{name}" for measure in ("score", "chance", "font size", "width") for name in fields]
        words = [f"{concept} word @{name}" for name in fields for concept in ("cart", "checkout", "add", "buy")]
        parts["page.wanted.words"] = WordWeights(np.zeros(1, dtype=np.uint32), np.zeros(1, dtype=np.float32))
        parts["page.wanted.forest"] = Forest((*choices, *words, *_OF_PAGE), **stored["judge"])
    return parts
