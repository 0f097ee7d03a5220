"""The displayed nodes in the order that a person reads them, which CSS can make differ from the document's."""

import numpy as np

from pagesight.page.tree import RenderTree

_OVERLAP = 2  # pixels by which neighbours may overlap, as borders and rounding make them

_Block = tuple[list[float], list[int]]  # left, top, right and bottom, and the siblings that it consists of


def reading_order(tree: RenderTree, wanted: list[bool]) -> list[int]:
    """Top to bottom and left to right, or right to left where the page runs so.

    An element is read to its end before the next begins, and running text keeps its own order. Subtrees that are not
    `wanted` are left out.
    """
    inline = tree.map_style("display", lambda value: value.startswith(("inline", "ruby"))) | ~tree.is_element
    corners = np.hstack([tree.box[:, :2], tree.box[:, :2] + tree.box[:, 2:]]).tolist()
    blocks: dict[int, list[_Block]] = {}
    for node in np.flatnonzero(wanted)[1:].tolist():
        siblings = blocks.setdefault(tree.parents[node], [])
        if siblings and inline[node] and inline[siblings[-1][1][-1]]:
            edges, run = siblings[-1]
            edges[:] = (*map(min, edges[:2], corners[node][:2]), *map(max, edges[2:], corners[node][2:]))
            run.append(node)
        else:
            siblings.append((corners[node], [node]))

    order, waiting = [], [0] if wanted[0] else []
    while waiting:
        order.append(node := waiting.pop())
        child_blocks = blocks.get(node, [])
        if len(child_blocks) > 1:
            child_blocks = _arrange(child_blocks, right_to_left=tree.style(node, "direction") == "rtl")
        waiting += reversed([child for _, run in child_blocks for child in run])
    return order


def _arrange(blocks: list[_Block], right_to_left: bool) -> list[_Block]:
    """Cuts along the gaps into rows, those into columns, and so on. Blocks that overlap stay in document order."""
    arranged, waiting = [], [blocks]
    while waiting:
        group = waiting.pop()
        parts = _cut(group, 1) if len(group) > 1 else [group]
        if len(parts) == 1 < len(group):
            parts = _cut(group, 0)[:: -1 if right_to_left else 1]
        if len(parts) == 1:
            arranged += sorted(group, key=lambda block: block[1][0])
        else:
            waiting += reversed(parts)
    return arranged


def _cut(blocks: list[_Block], axis: int) -> list[list[_Block]]:
    parts: list[list[_Block]] = []
    reach = -np.inf
    for block in sorted(blocks, key=lambda block: block[0][axis]):
        if block[0][axis] >= reach - _OVERLAP:
            parts.append([])
        parts[-1].append(block)
        reach = max(reach, block[0][axis + 2])
    return parts
