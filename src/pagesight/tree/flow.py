"""The page's running text, in which every node is a range."""

import re
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from pagesight.tree.tree import RenderTree, per_tree

Span = tuple[int, int]

# Stands where two text nodes touch: `16<sup>48</sup>` is not the number 1648.
SEAM = "\u2063"

# Icon-font glyphs, control characters, soft hyphens, and marks of width and direction: none is read.
_UNREAD = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u061c\u202a-\u202e\u2060-\u2069\ufeff\ue000-\uf8ff]"
)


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
        return _read(tree)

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
def _read(tree: RenderTree) -> Flow:
    breaks = tree.map_style(
        "display", lambda value: not value.startswith(("inline", "contents", "ruby")) and value != ""
    )
    breaks = (breaks & tree.is_element).tolist()
    hidden = tree.map_style("visibility", lambda value: value in ("hidden", "collapse")).tolist()
    ends = tree.end.tolist()

    parts: list[str] = []
    pieces: list[int] = []
    starts: list[int] = []
    stops: list[int] = []
    length, gap, block_ends = 0, "", [len(tree)]
    for node in tree.displayed.nonzero()[0].tolist():
        while block_ends[-1] <= node:
            block_ends.pop()
            gap = "\n"
        if breaks[node] or tree.tag[node] == "br":
            block_ends.append(ends[node])
            gap = "\n"
        if not (raw := tree.text[node]) or hidden[node] or not (raw := readable(raw)):
            continue
        if raw[0].isspace():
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
