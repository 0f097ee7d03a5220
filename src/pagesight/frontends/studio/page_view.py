"""A frozen page as the studio shows it, and what a click on it means."""

from typing import Any

import numpy as np

from pagesight.datasets.labelling.matching import readings
from pagesight.tree import Flow, RenderTree, css
from pagesight.tree.overlays import overlays
from pagesight.values import FieldType, Reading, read_value
from pagesight.values.dates import date_in

Point = tuple[float, float]

_MOST_READINGS = 8


def values_at(tree: RenderTree, kind: FieldType, node: int, point: Point | None) -> list[str]:
    """An element's values, such as "Leeds" and "Location: Leeds". The smallest under the pointer comes first."""
    whole = read_value(tree, kind, node)
    inner = readings(tree, kind, node) if whole and kind != FieldType.ELEMENT else ()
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
    return list(dict.fromkeys(str(reading.value) for reading in found))[:_MOST_READINGS]


def _is_set_apart(tree: RenderTree, reading: Reading) -> bool:
    """By a caption, a separator or a line break."""
    flow = Flow.of(tree)
    is_whole_node = flow.span(flow.node_at(reading.span[0])) == reading.span
    return (
        not is_whole_node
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
