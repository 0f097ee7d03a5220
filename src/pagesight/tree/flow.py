"""The page's running text, in which every node is a range."""

import re
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pagesight.tree.tree import RenderTree, per_tree

Span = tuple[int, int]

# Stands where two text nodes touch: `16<sup>48</sup>` is not the number 1648.
SEAM = "\u2063"

# Icon-font glyphs, control characters, soft hyphens, and marks of width and direction: none is read.
_UNREAD = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u061c\u202a-\u202e\u2060-\u2069\ufeff\ue000-\uf8ff]"
)
_INLINE = ("inline", "contents", "ruby")
_BLOCKS = (
    "address article aside blockquote caption dd details dialog div dl dt fieldset figcaption figure footer form h1 h2"
    " h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table td th tr ul"
).split()
_NOT_TEXT = "head script style template noscript select textarea svg iframe video object ::before ::after".split()


def readable(text: str) -> str:
    return _UNREAD.sub("", text)


@dataclass(frozen=True)
class Flow:
    """Displayed text in document order, white space collapsed, with a line break at each block's edge."""

    text: str
    start: list[int]  # by node
    stop: list[int]
    pieces: list[int]  # the nodes that gave text, in order
    piece_starts: list[int]

    @staticmethod
    def of(tree: RenderTree) -> "Flow":
        return _displayed(tree)

    @staticmethod
    def whole(tree: RenderTree) -> "Flow":
        """With the text of closed tabs, accordions and whatever else is hidden."""
        return _whole(tree)

    def span(self, node: int) -> Span:
        return self.start[node], self.stop[node]

    def read(self, span: Span) -> str:
        return self.text[span[0] : span[1]].replace(SEAM, "").replace("\n", " ").strip()

    def text_of(self, node: int) -> str:
        return self.read(self.span(node))

    def node_at(self, offset: int) -> int:
        """The node that gave the character at `offset`."""
        return self.pieces[max(0, bisect_right(self.piece_starts, offset) - 1)]


@per_tree
def _displayed(tree: RenderTree) -> Flow:
    invisible = tree.map_style("visibility", lambda value: value in ("hidden", "collapse"))
    return _read(tree, tree.displayed, _has_block_style(tree), invisible)


@per_tree
def _whole(tree: RenderTree) -> Flow:
    is_text = tree.sum_down(has_tag(tree, *_NOT_TEXT)) == 0
    # What is not displayed has no styles, so its tags say where its lines break.
    breaks = np.where(tree.displayed, _has_block_style(tree), has_tag(tree, *_BLOCKS) | tree.displayed[tree.parent])
    return _read(tree, is_text, breaks & tree.is_element, has_tag(tree, "input"))


def has_tag(tree: RenderTree, *tags: str) -> NDArray[np.bool_]:
    found = np.zeros(len(tree), dtype=bool)
    for tag in tags:
        found[tree.find(tag)] = True
    return found


def _has_block_style(tree: RenderTree) -> NDArray[np.bool_]:
    is_block = tree.map_style("display", lambda value: value != "" and not value.startswith(_INLINE))
    return is_block & tree.is_element


def _read(tree: RenderTree, included: NDArray[np.bool_], blocks: NDArray[np.bool_], silent: NDArray[np.bool_]) -> Flow:
    breaks, hidden, ends, displayed = blocks.tolist(), silent.tolist(), tree.end.tolist(), tree.displayed.tolist()
    parts: list[str] = []
    pieces: list[int] = []
    starts: list[int] = []
    stops: list[int] = []
    length, gap, block_ends = 0, "", [len(tree)]
    for node in included.nonzero()[0].tolist():
        while block_ends[-1] <= node:
            block_ends.pop()
            gap = "\n"
        if breaks[node] or tree.tag[node] == "br":
            block_ends.append(ends[node])
            gap = "\n"
        if not (raw := tree.text[node]) or hidden[node] or not (raw := readable(raw)):
            continue
        # A snapshot has no white space between two hidden elements, so a word there is taken to stand apart.
        if raw[0].isspace() or (not displayed[node] and raw[0].isalnum()):
            gap = gap or " "
        if words := " ".join(raw.split()):
            gap = (gap or SEAM) if parts else ""
            parts += (gap, words)
            pieces.append(node)
            starts.append(length + len(gap))
            length += len(gap) + len(words)
            stops.append(length)
            gap = " " if raw[-1].isspace() else ""

    # A subtree's text runs from its first piece to its last; without any, it is empty where the next one starts.
    first, after = np.searchsorted(pieces, np.arange(len(tree))), np.searchsorted(pieces, tree.end)
    start = np.array([*starts, length])[first]
    stop = np.where(after > first, np.array([0, *stops])[after], start)
    return Flow("".join(parts), start.tolist(), stop.tolist(), pieces, starts)
