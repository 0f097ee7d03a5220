"""Numbers for places in a template, which are the same on all its pages whatever they show.

Corrections and layouts store these numbers, so how they are made may not change.
"""

import re
import zlib
from collections.abc import Hashable, Iterable
from functools import lru_cache

import numpy as np

from pagesight.page import Flow, RenderTree
from pagesight.page.tree import per_tree
from pagesight.values import plain

Spot = tuple[int, str]  # a path, and the letters and digits of the text there

_CLASSES = 2  # of an element. Later ones mostly say what state it is in, or which product it shows
_DIGITS = re.compile(r"\d+")
_PART_WITH_DIGITS = re.compile(r"[^\W_]*\d[^\W_]*")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BITS = 40  # so that the sum along a path is exact as a float


class Paths:
    """An element's step is its tag with its first names. A node's path is all the steps from the root to it."""

    def __init__(self, tree: RenderTree):
        names = tree.map_attribute("class", _of_classes, np.uint64) + tree.map_attribute("id", _of_id, np.uint64)
        self.is_named = (names > 0) & (tree.depth > 1)  # the names of <body> differ from page to page
        tags = np.array(list(map(number_of, tree.tags)), dtype=np.uint64).take(tree.tag_numbers)
        self.steps = tags + names * self.is_named
        at_depths = (self.steps ^ (tree.depth.astype(np.uint64) * _MIXER)) * _MIXER >> np.uint64(64 - _BITS)
        self._paths = tree.sum_down(at_depths.astype(np.float64)).astype(np.int64)
        self._at: dict[int, list[int]] = {}

    @staticmethod
    def of(tree: RenderTree) -> "Paths":
        return _paths(tree)

    def __getitem__(self, node: int) -> int:
        return self._paths.item(node)

    def at(self, path: int) -> list[int]:
        """The nodes that have a path, in the page's order."""
        if path not in self._at:
            self._at[path] = np.flatnonzero(self._paths == path).tolist()
        return self._at[path]

    def at_any(self, paths: Iterable[int]) -> list[int]:
        return sorted(node for path in paths for node in self.at(path))


_paths = per_tree(Paths)


def spot_of(tree: RenderTree, node: int) -> Spot:
    return Paths.of(tree)[node], plain(Flow.of(tree).text_of(node))


def layout_name(tree: RenderTree, page_type: str, anchor: int) -> str:
    """A template is told by the path of one node: a product's name, a listing's first card, or else the heading."""
    return f"{page_type}-{Paths.of(tree)[anchor] % 16**6:06x}{'-rendered' * tree.has_layout}"


def number_of(*parts: Hashable) -> int:
    """The same in every process, unlike `hash`."""
    return zlib.crc32(ascii(parts).encode())


@lru_cache(maxsize=20_000)
def wording(text: str) -> str:
    """What stays the same in a template's text.

    >>> wording("Only 3 left!"), wording("Only 12 left")
    ('only left', 'only left')
    """
    return " ".join(re.findall(r"[^\W\d_]+", text.casefold()))


@lru_cache(maxsize=20_000)
def _of_classes(classes: str) -> int:
    names = _DIGITS.sub("", classes).split()[:_CLASSES]
    return number_of(*names) if names else 0


@lru_cache(maxsize=20_000)
def _of_id(name: str) -> int:
    stable = _PART_WITH_DIGITS.sub("", name).strip("-_ ")
    return number_of("#", stable) if stable else 0
