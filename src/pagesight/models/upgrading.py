"""The weights of models that earlier releases stored, converted as they load. None of these names may change."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pagesight.fields.page_type import QUESTIONS
from pagesight.fields.taught.exemplars import Exemplars
from pagesight.fields.taught.field import Taught
from pagesight.models.protocol import ModelCard
from pagesight.models.weights_file import WEIGHTS, Step, Weights, load_arrays
from pagesight.ranking.forest import Forest
from pagesight.ranking.linear import Linear
from pagesight.ranking.ranker import Ranker, Shortlister
from pagesight.ranking.words import WordWeights
from pagesight.values import FieldType

_DETAILS = "details.safetensors"
_BY_ARRAY: dict[str, Any] = {"roots": Forest, "hashes": WordWeights, "vectors": Exemplars, "slopes": Linear}
_CANDIDATES, _CONTAINERS = 16, 12  # that were shortlisted

# The first features were stored without names. These are their columns, in their order.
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


def upgraded_weights(folder: Path, card: ModelCard) -> Weights:
    """Of a model folder of version 1 or 2."""
    is_first = card.settings["feature_version"] == 1
    card.settings["joins_picture_sizes"] = not is_first
    parts = _first_parts(folder / WEIGHTS, card.fields) if is_first else _named_parts(folder / WEIGHTS)
    weights = Weights({}, {}, {})
    for name in card.fields:
        shortlister = Shortlister(parts[f"shortlisters.{name}"], _CANDIDATES, _CANDIDATES)
        weights.rankers[Step.FIRST, name] = Ranker(parts[f"first_round.{name}"], parts[f"words.{name}"], shortlister)
        weights.rankers[Step.SECOND, name] = Ranker(parts[f"second_round.{name}"])
        if f"exemplars.{name}" in parts:
            weights.taught[name] = Taught(parts[f"exemplars.{name}"], parts[f"linear.{name}"])
    for question in (question for question in QUESTIONS if f"page.{question}.forest" in parts):
        weights.rankers[Step.PAGE, question] = _ranker(parts, f"page.{question}")

    parts = _named_parts(folder / _DETAILS) if card.details else {}
    for name in card.details:
        if not card.schema[name].has_members:
            weights.rankers[Step.FACT, name] = _ranker(parts, f"options.{name}")
            continue
        shortlister = Shortlister(parts[f"shortlister.{name}"], _CONTAINERS, _CONTAINERS)
        weights.rankers[Step.CONTAINERS, name] = _ranker(parts, f"containers.{name}", shortlister)
        weights.rankers[Step.MEMBERS, name] = _ranker(parts, f"members.{name}")
        if f"exemplars.{name}" in parts:
            weights.taught[name] = Taught(parts[f"exemplars.{name}"])
    return weights


def _ranker(parts: Mapping[str, Any], name: str, shortlister: Shortlister | None = None) -> Ranker:
    return Ranker(parts[f"{name}.forest"], parts.get(f"{name}.words"), shortlister)


def _arrays_by_part(path: Path) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    (arrays, metadata), parts = load_arrays(path), dict[str, dict[str, Any]]()
    for key, array in arrays.items():
        part, _, name = key.rpartition(".")
        parts.setdefault(part, {})[name] = array
    return parts, metadata


def _named_parts(path: Path) -> dict[str, Any]:
    stored, metadata = _arrays_by_part(path)
    columns, parts = json.loads(metadata["features"]), {}
    for name, arrays in stored.items():
        (kind,) = (_BY_ARRAY[key] for key in arrays if key in _BY_ARRAY)
        parts[name] = kind(tuple(columns[name]), **arrays) if name in columns else kind(**arrays)
    return parts


def _first_parts(path: Path, fields: Mapping[str, FieldType]) -> dict[str, Any]:
    """Under the names that version 2 stores."""
    stored, by_type = _arrays_by_part(path)[0], json.loads(Path(__file__).with_name("first_features.json").read_bytes())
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
        parts["page.wanted.forest"] = Forest((*choices, *words, *_OF_PAGE), **stored["judge"])
    return parts
