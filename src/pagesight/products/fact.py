"""A value that is worked out from the page, not pointed at by a model."""

from dataclasses import dataclass
from typing import Literal

Origin = Literal["page", "markup", "script"]


@dataclass(frozen=True)
class Fact:
    value: str
    confidence: float  # fixed for each kind of evidence
    origin: Origin
    node: int | None = None
