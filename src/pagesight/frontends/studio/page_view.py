"""A frozen page as the studio shows it, and what a click on it means."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from pagesight.fields.types.text import captioned_parts
from pagesight.page import Flow, RenderTree, css
from pagesight.page.overlays import overlays
from pagesight.training.datasets.labelling.matching import readings
from pagesight.values import FieldType, Reading, read_value
from pagesight.values.dates import date_in

Point = tuple[float, float]


@dataclass(frozen=True)
class Click:
    node: int | None = None  # None for "not on this page"
    point: Point | None = None
    reading: int = 0  # which of the element's values; it goes round
    other: int | None = None  # of a list, the member that was clicked before
    toggles: bool = False  # it adds a member to the list that is shown, or takes one out
    members: tuple[int, ...] = ()  # all of a list's, in place of a node


_MOST_READINGS = 12
_ENTRIES = ("li", "tr", "p", "dd")


def values_at(tree: RenderTree, kind: FieldType, node: int, point: Point | None) -> list[str]:
    return list(dict.fromkeys(str(reading.value) for reading in readings_at(tree, kind, node, point)))[:_MOST_READINGS]


def readings_at(tree: RenderTree, kind: FieldType, node: int, point: Point | None = None) -> list[Reading]:
    """An element's values, such as "Leeds" and "Location: Leeds". The smallest under the pointer comes first."""
    whole = read_value(tree, kind, node)
    has_parts = kind == FieldType.MONEY or (whole and kind not in (FieldType.ELEMENT, FieldType.LONG_TEXT))
    inner = readings(tree, kind, node) if has_parts else []
    if kind == FieldType.TEXT:  # V reaches the words of a phrase after the parts that are set apart
        inner.sort(key=lambda reading: not _is_set_apart(tree, reading))
    found = [reading for reading in (whole, *inner) if reading]
    if kind in (FieldType.MONEY, FieldType.NUMBER):
        found = [reading for reading in found if not date_in(tree, reading.span)]
    is_heading = kind == FieldType.TEXT and tree.tag[node] in ("h1", "h2")  # whose colons are part of its wording
    if point and not is_heading and (offset := _offset_at(tree, node, point)) is not None:

        def closeness(reading: Reading) -> tuple[int, int]:
            return max(0, reading.span[0] - offset, offset - reading.span[1]), reading.span[1] - reading.span[0]

        # A text between two tags is seldom a value by itself, so the pointer picks only among marked parts.
        parts = [reading for reading in found[1:] if kind != FieldType.TEXT or _is_set_apart(tree, reading)]
        found = [*sorted([*found[:1], *parts], key=closeness), *found]
    return found


def members_like(tree: RenderTree, first: int, second: int) -> list[int]:
    """All that stand as these two do in the element around both. A click inside an entry means the whole entry."""
    holder = tree.common_ancestor(min(first, second), max(first, second))
    if holder in (first, second):
        return [holder]

    def way_up(node: int) -> list[int]:
        return [node, *takewhile(lambda outer: outer != holder, tree.ancestors(node))]

    def tags(node: int) -> list[str]:
        return [tree.tag[step] for step in way_up(node)]

    def entry(node: int) -> int:
        fallback = node if tags(first) == tags(second) else way_up(node)[-1]
        return next((step for step in way_up(node) if tree.tag[step] in _ENTRIES), fallback)

    wanted = [tags(entry(first)), tags(entry(second))]
    return [node for node in range(holder + 1, tree.end[holder]) if tree.displayed[node] and tags(node) in wanted]


def _is_set_apart(tree: RenderTree, reading: Reading) -> bool:
    """By a caption, a separator or a line break."""
    flow = Flow.of(tree)
    node = flow.node_at(reading.span[0])
    if flow.span(node) != reading.span and flow.stop[node] >= reading.span[1]:
        return (node, *reading.span) in set(captioned_parts(flow))
    return (
        flow.span(node) != reading.span
        or flow.text[: reading.span[0]].rstrip(" \u2063").endswith((":", "\n"))
        or bool({"b", "strong", "br"} & {tree.tag[node] for node in tree.children(reading.node)})
    )


def _offset_at(tree: RenderTree, element: int, point: Point) -> int | None:
    """In the running text, by the pointer's share of the line that it is on."""
    nodes, (left, top, width, height), (x, y) = tree.line_range[:, 0], tree.line_box.T, point
    is_inside = (element <= nodes) & (nodes < tree.end[element])
    for line in np.flatnonzero(is_inside & (left <= x) & (x < left + width) & (top <= y) & (y < top + height)):
        node, start, stop = tree.line_range[line].tolist()
        before = tree.text[node][: start + int((stop - start) * (x - left[line]) / width[line])]
        return Flow.of(tree).start[node] + len(" ".join(before.split()))
    return None


def layout(tree: RenderTree) -> dict[str, Any]:
    """The elements that can be clicked, and the lines of text, to draw wherever there is no picture."""
    hides = np.isin(np.arange(len(tree)), overlays(tree)) | tree.map_style("opacity", lambda value: value == "0")
    is_hidden = tree.sum_down(hides) > 0
    visible = tree.displayed & ~is_hidden & tree.map_style("visibility", lambda value: value == "visible")
    visible &= tree.box[:, 2:].all(axis=1) & (css.unclipped_share(tree) > 0)
    has_content = tree.sum_up(
        np.array([bool(text.strip()) or tag in ("img", "svg") for text, tag in zip(tree.text, tree.tag, strict=True)])
        & visible
    )
    boxes, sizes = tree.box.round().astype(int).tolist(), css.font_sizes(tree)
    elements = [
        [node, tree.parents[node], tree.tag[node], *boxes[node], int(visible[node]) * (1 + bool(has_content[node]))]
        for node in np.flatnonzero(tree.displayed & tree.is_element).tolist()
    ]
    lines = [
        [tree.text[node][start:stop], *map(round, box), float(sizes[node])]
        for (node, start, stop), box in zip(tree.line_range.tolist(), tree.line_box.tolist(), strict=True)
        if visible[node]
    ]
    height = int((tree.box[visible, 1] + tree.box[visible, 3]).max(initial=tree.viewport[1]))
    return {"width": tree.viewport[0], "height": height, "elements": elements, "lines": lines}
