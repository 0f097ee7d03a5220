"""The record's schema, for OpenAPI and for MCP's structured output."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pagesight.common.errors import ErrorCode


class Value(BaseModel):
    """One field of the page."""

    model_config = ConfigDict(extra="allow")

    value: str = Field(description="Money is a decimal string, and a button's value is its label.")
    confidence: float = Field(description="The chance that the value is right.")
    origin: Literal["page", "markup", "script"]
    text: str | None = None
    xpath: str | None = None
    selector: str | None = Field(None, description="Matches this element alone, in Playwright's `locator`.")
    box: list[int] | None = Field(None, description="x, y, width and height from the top left of the page.")
    range: list[str | None] | None = Field(None, description="Low and high, where a price is the low end of a range.")
    variant: str | None = Field(None, description="The variant that the price is for.")
    enabled: bool | None = None
    covered: bool | None = Field(None, description="Whether something such as a cookie wall would take a click.")


class Variant(BaseModel):
    name: str | None
    sku: str | None
    price: str | None
    availability: str | None
    selected: bool


class Failure(BaseModel):
    code: ErrorCode
    message: str


class Record(BaseModel):
    """What was found on one page."""

    model_config = ConfigDict(extra="allow")

    version: int
    source: str
    url: str | None
    status: Literal["ok", "error"]
    error: Failure | None
    fetched_at: str | None
    http_status: int | None
    model: str
    probability: float | None = Field(description="That the page shows one product.")
    fields: dict[str, Value | None]
    variants: list[Variant]
    transferred: int | None = Field(description="Bytes, for a page that was fetched.")
