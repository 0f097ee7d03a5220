"""The product that a model has pointed at, from which its details are looked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from pagesight.page import Flow, RenderTree, Span
from pagesight.products.variants import Variants, read_variants
from pagesight.values import Reading

T = TypeVar("T")


@dataclass(frozen=True)
class Subject:
    tree: RenderTree
    readings: Mapping[str, Reading]  # by role, of those that were found
    _known: dict[Any, Any] = field(default_factory=dict, init=False)

    def remembered(self, work: Callable[["Subject"], T]) -> T:
        """For what several details need."""
        if work not in self._known:
            self._known[work] = work(self)
        return self._known[work]

    @property
    def name(self) -> str:
        return str(self.readings["name"].value) if "name" in self.readings else ""

    @property
    def price(self) -> Decimal | None:
        return Decimal(self.readings["price"].value) if "price" in self.readings else None

    @property
    def anchors(self) -> dict[str, int]:
        return {role: self.readings[role].node for role in ("name", "add_to_cart") if role in self.readings}

    @property
    def name_span(self) -> Span:
        """In the whole text."""
        return Flow.whole(self.tree).span(self.readings["name"].node) if "name" in self.readings else (0, 0)

    @cached_property
    def variants(self) -> Variants:
        return read_variants(self.tree, self.readings)
