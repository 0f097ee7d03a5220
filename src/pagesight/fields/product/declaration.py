"""What a field's module declares, as `FIELD`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol

from pagesight.fields.mentions import Mention
from pagesight.page import RenderTree
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import Field, PageWarning


class OtherFields(Protocol):
    """The rest of the record that is being read."""

    subject: Subject

    def field(self, name: str) -> Field | None: ...

    def from_markup(self, name: str) -> Field | None: ...


@dataclass(frozen=True)
class ProductField:
    # A fact's possible values, each with its features and words. Training gives it a ranker.
    candidates: Callable[[Subject], list[Candidate]] | None = None
    # The same values with where each is mentioned. With these, a shop's layout learns to read it without a ranker.
    mentions: Callable[[Subject], Sequence[tuple[Any, Mention]]] | None = None
    # How many times as likely as "none of these" the best of them must be.
    needed: float = 1
    # What the page's markup says. It stands in where no ranker finds a value.
    declared: Callable[[RenderTree], Any] | None = None
    # What follows from the other fields, where nothing else gives a value and no correction concerns it.
    implied: Callable[[OtherFields], Field | None] = lambda _others: None
    # A warning where the markup contradicts the value, which also lowers its confidence.
    dispute: Callable[[Subject, Any], PageWarning | None] | None = None
    # The last word on the field, for what follows from the others.
    finish: Callable[[Field | None, OtherFields], Field | None] = lambda found, _others: found


@cache
def product_field(role: str | None) -> ProductField:
    """A field without a role or a module has only what its type gives."""
    module = f"{__package__}.{role}"
    return import_module(module).FIELD if role and find_spec(module) else ProductField()
