"""What every model offers to the extractor, the trainer and the evaluator."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pagesight.page import RenderTree, Span
from pagesight.ranking.candidates import Candidate
from pagesight.record.schema import Schema
from pagesight.values import FieldType


@dataclass(frozen=True)
class Prediction:
    candidates: Mapping[str, Sequence[Candidate]]  # by field, best first
    probability: float | None = None  # that the page is of the kind that the model reads
    entities: Mapping[str, Sequence[Span]] | None = None  # by field, the ranges of HEED tokens that a tagger chose
    other_types: Mapping[str, float] = field(default_factory=dict)  # each page type's chance, if it is not that kind


@dataclass(frozen=True)
class Evidence:
    feature: str
    value: float | None
    weight: float  # in log odds, for the candidate or against it


@dataclass
class ModelCard:
    """All that a saved model needs besides its weights."""

    name: str
    architecture: str
    fields: dict[str, FieldType]  # those that the model points at
    thresholds: dict[str, float]  # below its field's, a candidate is no answer
    revision: int = 1
    settings: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    calibration: dict[str, dict[str, list[float]]] = field(default_factory=dict)  # curves, with a browser and without
    schema: Schema = field(default_factory=Schema)  # all that its records have
    details: list[str] = field(default_factory=list)  # the other fields that it has learnt

    def __post_init__(self) -> None:
        self.schema = self.schema or Schema.of(self.fields)

    @property
    def label(self) -> str:
        return f"{self.name}@{self.revision}"


class Model(Protocol):
    card: ModelCard

    def predict(self, tree: RenderTree, unwanted: Collection[str] = ()) -> Prediction:
        """It may leave the unwanted fields without candidates."""

    def save_weights(self, folder: Path) -> None: ...
