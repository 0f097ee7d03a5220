"""The record of one page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from pagesight.common.errors import ErrorCode

VERSION = 1
MIN_PROBABILITY = 0.5  # below it, a page is not of the kind that its model reads

_PLACE = ("text", "xpath", "selector", "box")


@dataclass(frozen=True, kw_only=True)
class Field:
    """One value. Where it was read from an element, `xpath`, `selector` and `box` say which."""

    value: str | Decimal
    text: str | None = None
    confidence: float
    origin: Literal["page", "markup", "script"]
    xpath: str | None = None
    selector: str | None = None
    box: tuple[int, int, int, int] | None = None
    range: tuple[Decimal, Decimal | None] | None = None  # of an amount that is the low end of one
    variant: str | None = None  # of a price: the one that is selected
    enabled: bool | None = None  # of a control
    covered: bool | None = None  # of a control, where a browser drew the page: a click would hit something else

    def to_dict(self) -> dict[str, Any]:
        own = {key: entry for key, entry in vars(self).items() if entry is not None or (self.xpath and key in _PLACE)}
        return {key: _plain(entry) for key, entry in own.items()}


@dataclass(frozen=True, kw_only=True)
class Variant:
    name: str | None = None
    sku: str | None = None
    price: Decimal | None = None
    availability: str | None = None
    selected: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {key: _plain(entry) for key, entry in vars(self).items()}


@dataclass(frozen=True)
class Failure:
    code: ErrorCode
    message: str


@dataclass(frozen=True, kw_only=True)
class Result:
    source: str
    url: str | None = None
    error: Failure | None = None
    fetched_at: str | None = None
    http_status: int | None = None
    model: str
    probability: float | None = None
    fields: Mapping[str, Field | None] = field(default_factory=dict)
    variants: tuple[Variant, ...] = ()
    transferred: int | None = None  # bytes, for a page that was fetched
    input: Mapping[str, str] = field(default_factory=dict)  # the other columns of the page's row in a list
    screenshot: bytes | None = field(default=None, repr=False, compare=False)  # an annotated PNG, if asked for

    @property
    def status(self) -> Literal["ok", "error"]:
        return "error" if self.error else "ok"

    def to_dict(self) -> dict[str, Any]:
        """The record as `pagesight extract` writes it."""
        return {
            "version": VERSION,
            "source": self.source,
            "url": self.url,
            "status": self.status,
            "error": self.error and {"code": self.error.code.value, "message": self.error.message},
            "fetched_at": self.fetched_at,
            "http_status": self.http_status,
            "model": self.model,
            "probability": self.probability,
            "fields": {name: found and found.to_dict() for name, found in self.fields.items()},
            "variants": [variant.to_dict() for variant in self.variants],
            "transferred": self.transferred,
            "input": dict(self.input),
        }


def _plain(entry: Any) -> Any:
    if isinstance(entry, tuple):
        return list(map(_plain, entry))
    return f"{entry:f}" if isinstance(entry, Decimal) else entry
