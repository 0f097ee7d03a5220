"""How long jobs report their progress, without knowing how it is shown."""

from collections.abc import Callable, Iterable
from typing import Any

# Takes the items, their number and the name of the stage, and passes the items on.
Track = Callable[[Iterable[Any], int, str], Iterable[Any]]


def untracked(items: Iterable[Any], total: int, stage: str) -> Iterable[Any]:
    return items
