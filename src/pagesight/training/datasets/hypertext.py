"""Paper: 2.2, "Features Extraction". A page as tokens in reading order, each with 20 hypertext features."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagesight.page import SEAM, Flow, RenderTree, Span, css
from pagesight.page.flow import readable
from pagesight.page.reading_order import reading_order
from pagesight.page.tree import per_tree
from pagesight.values.image import absolute, background_address, image_address

GROUPS = {
    "font": ("font_size", "font_weight", "red", "green", "blue", "alpha"),
    "box": tuple(f"{owner}_{side}" for owner in ("element", "token") for side in ("x", "y", "width", "height")),
    "category": ("is_image", "is_anchor"),
    "preceding": ("after_line_break", "after_space"),
    "visibility": ("is_clipped", "is_visible"),
}
FEATURES = tuple(name for group in GROUPS.values() for name in group)
# A tree that was made from a HEED file has an element for each token, with its features in this attribute.
STORED_FEATURES = "#hypertext"

_BY_CHARACTER = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Chinese and Japanese
_BY_RUN = "\u0e00-\u0e3e\u0e40-\u0eff\u1000-\u109f\u1780-\u17da"  # Thai, Lao, Burmese and Khmer, less currency signs
_TOKEN = re.compile(rf"[{_BY_CHARACTER}]|[{_BY_RUN}]+|[^\s{_BY_CHARACTER}{_BY_RUN}]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LONGEST_ADDRESS = 2000
_NO_ADDRESS = "about:blank"


@dataclass(frozen=True)
class Hypertext:
    """Columns by token."""

    tokens: list[str]
    features: NDArray[np.int32]  # (tokens, 20), in the order of FEATURES
    is_link: NDArray[np.bool_]  # the token is a link's address, and not a word inside the link
    nodes: NDArray[np.int32]
    ranges: NDArray[np.int32]  # (tokens, 2) in the running text; empty for addresses and hidden words

    @staticmethod
    def of(tree: RenderTree) -> "Hypertext":
        return _read(tree)

    def __len__(self) -> int:
        return len(self.tokens)

    def flag(self, name: str) -> NDArray[np.bool_]:
        return self.features[:, FEATURES.index(name)] > 0

    @property
    def is_word(self) -> NDArray[np.bool_]:
        return ~(self.is_link | self.flag("is_image"))


class _Token(NamedTuple):
    text: str
    node: int
    range: Span
    box: Any
    gap: str  # what parts it from the token before: a line break, a space or nothing
    is_image: bool = False
    is_link: bool = False


@per_tree
def _read(tree: RenderTree) -> Hypertext:
    if STORED_FEATURES in tree.attributes[0]:
        return _stored(tree)
    tokens = list(_tokens(tree))
    nodes = np.array([token.node for token in tokens], dtype=np.int32)
    elements = np.where(tree.is_element[nodes], nodes, tree.parent[nodes])
    is_link = np.array([token.is_link for token in tokens], dtype=bool)
    links = np.zeros(len(tree))
    links[nodes[is_link]] = 1
    left = css.unclipped_share(tree)[nodes]
    has_area = tree.box[nodes, 2:].all(axis=1)
    transparent = tree.sum_down(tree.map_style("opacity", lambda value: css.number(value, 1) == 0)) > 0
    hidden = tree.map_style("visibility", lambda value: value in ("hidden", "collapse"))
    features = np.column_stack(
        [
            css.font_sizes(tree)[nodes],
            tree.map_style("font-weight", css.number)[nodes],
            tree.map_style("color", css.rgba)[nodes] * (1, 1, 1, 255),
            tree.box[elements],
            np.reshape([token.box for token in tokens], (-1, 4)),
            [token.is_image for token in tokens],
            tree.sum_down(links)[nodes] > 0,
            [token.gap == "\n" for token in tokens],
            [token.gap == " " for token in tokens],
            has_area & (left < 0.99),
            ((left > 0) | (not tree.has_layout)) & ~(transparent | hidden)[nodes],
        ]
    )
    ranges = np.array([token.range for token in tokens], dtype=np.int32).reshape(-1, 2)
    return Hypertext([token.text for token in tokens], features.round().astype(np.int32), is_link, nodes, ranges)


def _stored(tree: RenderTree) -> Hypertext:
    flow, nodes = Flow.of(tree), [node for node in tree.children(0) if STORED_FEATURES in tree.attributes[node]]
    rows = [tree.attributes[node] for node in nodes]
    return Hypertext(
        [row.get("src") or row.get("href") or tree.text[node].strip() for node, row in zip(nodes, rows, strict=True)],
        np.array([row[STORED_FEATURES].split() for row in rows], dtype=np.int32).reshape(-1, len(FEATURES)),
        np.array(["href" in row for row in rows], dtype=bool),
        np.array(nodes, dtype=np.int32),
        np.array([flow.span(node) for node in nodes], dtype=np.int32).reshape(-1, 2),
    )


def _tokens(tree: RenderTree) -> Iterator[_Token]:
    flow, boxes = Flow.of(tree), tree.box.tolist()
    is_block = tree.map_style("display", lambda value: not value.startswith(("inline", "contents", "ruby")))
    is_block = (is_block & tree.is_element).tolist()
    has_background = tree.map_style("background-image", lambda value: 'url("' in value) & tree.is_element
    lines: dict[int, list[tuple[int, int, list[float]]]] = {}
    for (node, start, stop), box in sorted(zip(tree.line_range.tolist(), tree.line_box.tolist(), strict=True)):
        lines.setdefault(node, []).append((start, stop, box))

    wanted = tree.displayed.tolist()
    for node in np.flatnonzero(tree.displayed & tree.is_element).tolist():
        wanted[node] = not _takes_input(tree, node)
    gap, open_blocks = "\n", [0]
    for node in reading_order(tree, wanted):
        while not tree.contains(open_blocks[-1], node):
            open_blocks.pop()
            gap = "\n"
        tag, raw, here = tree.tag[node], tree.text[node], (flow.start[node],) * 2
        if is_block[node] or tag == "br":
            open_blocks.append(node)
            gap = "\n"
        if tag == "a" and (href := tree.attributes[node].get("href")) is not None:
            yield _Token(_as_token(absolute(tree, href.strip())), node, here, boxes[node], gap, is_link=True)
        if tag == "img" or (has_background[node] and background_address(tree, node)):
            yield _Token(_as_token(image_address(tree, node)), node, here, boxes[node], gap, is_image=True)
            gap = ""
        if not raw:
            continue
        text, is_read, place = " ".join(readable(raw).split()), flow.stop[node] > flow.start[node], 0
        gap = gap or " " * raw[0].isspace()
        for word in _TOKEN.finditer(text):
            place = max(place, raw.find(word[0], place))
            box = _word_box(raw, place, place + len(word[0]), lines[node]) if node in lines else boxes[node]
            span = (here[0] + word.start(), here[0] + word.end()) if is_read else here
            yield _Token(word[0], node, span, box, gap)
            place, gap = place + len(word[0]), " " * text.startswith(" ", word.end())
        gap = gap or " " * raw[-1].isspace()


def _takes_input(tree: RenderTree, element: int) -> bool:
    """An `<input>` with a text is a button."""
    tag, role = tree.tag[element], tree.attributes[element].get("role")
    is_field = tag in ("textarea", "select", "search") or (tag == "input" and not tree.text[element])
    return is_field or role in ("search", "searchbox", "textbox")


def _as_token(address: str | None) -> str:
    return "".join((address or _NO_ADDRESS)[:_LONGEST_ADDRESS].replace(SEAM, "").split())


def _word_box(text: str, start: int, stop: int, lines: list[tuple[int, int, list[float]]]) -> tuple[float, ...]:
    """The browser measures whole lines, so a word gets its characters' share of the line that it starts on."""
    first, last, (x, y, width, height) = lines[max(0, bisect_right(lines, start, key=lambda line: line[0]) - 1)]
    each = width / max(1, last - first)
    start = min(max(start, first), last)
    stop = max(start, min(stop, last))
    before = last - stop if _RIGHT_TO_LEFT.search(text, first, last) else start - first
    return x + before * each, y, (stop - start) * each, height
