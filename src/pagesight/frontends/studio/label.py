"""One author's answer for one field of one page."""

from collections.abc import Sequence
from dataclasses import dataclass

PERSON = "person"
# What a label is for.
WORK, REFERENCE, RULING, TRIAL = "work", "reference", "ruling", "trial"


@dataclass(frozen=True)
class Label:
    page: str
    field: str
    kind: str  # of its author: a person, a model, a table, markup
    author: str
    xpaths: Sequence[str]  # none, with no values either: not on this page. A list's may be of its containers
    values: Sequence[str]
    purpose: str = WORK
    accepted_from: str | None = None  # the model whose guess a person confirmed
    imported: bool = False
    is_list: bool = False  # its values are members, and not alternatives
    made_at: str = ""  # by default, when it is stored
