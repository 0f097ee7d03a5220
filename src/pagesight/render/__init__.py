"""From a document to its tree, with a browser or without."""

from dataclasses import dataclass
from enum import IntEnum

from pagesight.tree import RenderTree


class Picture(IntEnum):
    """Which screenshot to take."""

    NONE = 0
    AS_IT_IS = 1
    UNCOVERED = 2  # without cookie walls and their like


@dataclass(frozen=True)
class Rendered:
    tree: RenderTree
    screenshot: bytes | None = None
    transferred: int | None = None  # bytes, of a page that was fetched
