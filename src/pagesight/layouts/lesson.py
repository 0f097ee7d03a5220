"""What a worker sends back with a page, for the shop's layouts to learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from pagesight.layouts.checks.evidence import Evidence
from pagesight.layouts.votes import Vote
from pagesight.record.keys import PageType


class Scripts(StrEnum):
    """What is known of a page's scripts."""

    NONE = "none"
    UNCHECKED = "unchecked"
    NOT_RENDERED = "not rendered"  # the browser could not load the page
    IDLE = "idle"  # in a browser, they left the values as they were
    CHANGE_VALUES = "change its values"
    ASK_THE_SHOP = "ask the shop for prices or stock"


class Options(StrEnum):
    """How a product's variants are chosen."""

    CONTROLS = "controls"
    LINKS = "links"


@dataclass(frozen=True)
class Lesson:
    layout: str
    page_type: PageType
    is_from_the_model: bool  # or else the layout has read the page, and only unsettled details have votes
    is_rendered: bool = False
    votes: Sequence[Vote] = ()
    fields: Sequence[str] = ()  # that the model has looked for
    corrected: Sequence[str] = ()
    parts: frozenset[int] = frozenset()
    probability: float = 0
    evidence: Evidence | None = None
    title: str = ""  # the letters and digits of a page that shows no product
    sheets: Sequence[str] = ()  # the addresses of its shop's style sheets
    scripts: Scripts = Scripts.NONE
    options: tuple[Options, bool] | None = None  # those that were tried, and whether that revealed anything
    examples: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by field: a value, its place and its page
