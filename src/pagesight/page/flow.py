"""The page's running text, in which every node is a range."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pagesight.page.tree import RenderTree, per_tree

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
_MAX_HIDDEN_TEXT = 100_000  # characters in one node; anything longer is data for a script


def readable(text: str) -> str:
    return text if text.isascii() and text.isprintable() else _UNREAD.sub("", text)


@dataclass(frozen=True, eq=False)
class Flow:
    """Displayed text in document order, white space collapsed, with a line break at each block's edge."""

    text: str
    start: Sequence[int]  # by node
    stop: Sequence[int]
    pieces: list[int]  # the nodes that gave text, in order
    piece_starts: list[int]
    spans: NDArray[np.intp]  # (nodes, 2): `start` and `stop` for NumPy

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

    @property
    def lengths(self) -> NDArray[np.intp]:
        return self.spans[:, 1] - self.spans[:, 0]

    def node_at(self, offset: int) -> int:
        """The node that gave the character at `offset`."""
        return self.pieces[(bisect_right(self.piece_starts, offset) or 1) - 1]


@per_tree
def _displayed(tree: RenderTree) -> Flow:
    invisible = tree.map_style("visibility", lambda value: value in ("hidden", "collapse"))
    return _read(tree, tree.displayed, _has_block_style(tree), invisible)


@per_tree
def _whole(tree: RenderTree) -> Flow:
    is_data = ~tree.displayed & (tree.text_lengths > _MAX_HIDDEN_TEXT)
    is_text = (tree.sum_down(has_tag(tree, *_NOT_TEXT)) == 0) & ~is_data
    # What is not displayed has no styles, so its tags say where its lines break.
    breaks = np.where(tree.displayed, _has_block_style(tree), has_tag(tree, *_BLOCKS) | tree.displayed[tree.parent])
    return _read(tree, is_text, breaks & tree.is_element, has_tag(tree, "input"))


@per_tree
def has_tag(tree: RenderTree, *tags: str) -> NDArray[np.bool_]:
    is_wanted = np.zeros(len(tree.tags), dtype=bool)
    is_wanted[[tree.tags[tag] for tag in tags if tag in tree.tags]] = True
    found = is_wanted.take(tree.tag_numbers)
    found.setflags(write=False)
    return found


def _has_block_style(tree: RenderTree) -> NDArray[np.bool_]:
    is_block = tree.map_style("display", lambda value: value != "" and not value.startswith(_INLINE))
    return is_block & tree.is_element


def _read(tree: RenderTree, included: NDArray[np.bool_], blocks: NDArray[np.bool_], silent: NDArray[np.bool_]) -> Flow:
    blocks = (blocks | has_tag(tree, "br")) & included
    speakers = np.flatnonzero(included & ~silent & (tree.text_lengths > 0))
    edges = np.bincount(tree.end[blocks], minlength=len(tree) + 1)[:-1] + blocks
    follows_an_edge = np.diff(edges.cumsum()[speakers], prepend=0) > 0
    parts: list[str] = []  # a gap and its words, by turns
    pieces: list[int] = []
    texts, displayed, gap = tree.text, tree.displayed.take(speakers).tolist(), ""
    for node, starts_a_line, is_shown in zip(speakers.tolist(), follows_an_edge.tolist(), displayed, strict=True):
        if starts_a_line:
            gap = "\n"
        if (raw := texts[node]).isspace():
            gap = gap or " "
        elif raw := readable(raw):
            # A snapshot has no white space between two hidden elements, so a word there is taken to stand apart.
            if not gap and (raw[0].isspace() or (not is_shown and raw[0].isalnum())):
                gap = " "
            if words := " ".join(raw.split()):
                parts += ((gap or SEAM) if parts else "", words)
                pieces.append(node)
                gap = " " if raw[-1].isspace() else ""
    return _with_ranges(tree, parts, pieces)


def _with_ranges(tree: RenderTree, parts: list[str], pieces: list[int]) -> Flow:
    """A subtree's text runs from its first piece to its last. Without any, it is empty where the next one starts."""
    offsets = np.fromiter(map(len, ["", *parts, ""]), np.intp, len(parts) + 2).cumsum()
    starts, stops = offsets[1::2], offsets[::2]
    before = np.bincount(np.array(pieces, dtype=np.intp) + 1, minlength=len(tree) + 1).cumsum()  # pieces, by node
    first, after = before[:-1], before.take(tree.end)
    start = starts.take(first)
    stop = np.where(after > first, stops.take(after), start)
    spans = np.column_stack([start, stop])
    return Flow("".join(parts), start.data, stop.data, pieces, starts[:-1].tolist(), spans)
