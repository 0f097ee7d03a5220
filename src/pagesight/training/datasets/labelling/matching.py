"""Finding the elements that show a known value."""

from collections.abc import Sequence

import numpy as np

from pagesight.fields.lists import find_members
from pagesight.fields.types.value_type import WHOLE_PAGE, Search, find_parts
from pagesight.page import RenderTree
from pagesight.record.schema import SIMPLE_TYPES
from pagesight.values import FieldType, Reading, plain, read_value
from pagesight.values.members import closeness
from pagesight.values.spellings import shows

_LONGEST_TEXT = 20_000
_CHANCE_LINE = 12  # characters; a shorter line may be in a text by chance


def readings(tree: RenderTree, kind: FieldType, inside: int = 0, longest: int = _LONGEST_TEXT) -> list[Reading]:
    """Every value of a type that a model could give, from within one element."""
    parts = find_parts(tree, kind, Search(longest, is_wide=True))
    found = (read_value(tree, kind, node, span) for node, span in parts.places() if tree.contains(inside, node))
    return [reading for reading in found if reading]


def find_value(tree: RenderTree, kind: FieldType, value: str) -> list[Reading]:
    """One reading for each element that shows the value, however it is spelt there."""
    found = list(filter(shows(tree, kind, value), readings(tree, kind, longest=2 * len(value) + 20)))
    if kind == FieldType.TEXT:  # the innermost element stands for those around it
        found = [
            reading
            for reading in found
            if not any(other.node != reading.node and tree.contains(reading.node, other.node) for other in found)
        ]
    return list({reading.node: reading for reading in found}.values())


def find_list(tree: RenderTree, kind: FieldType, members: Sequence[object]) -> list[int]:
    """The element that holds the most of these members, and the least else. None if the page shows none of them."""
    found = find_members(tree, kind, WHOLE_PAGE, Search(is_wide=True))
    if kind == FieldType.LONG_TEXT:
        whole = plain("".join(map(str, members)))
        is_line = np.array([plain(line.value) in whole for line in found], dtype=bool)
        close = np.eye(len(found), dtype=bool)[:, is_line & [len(line.value) > _CHANCE_LINE for line in found]]
    else:
        close = closeness(kind, [member.value for member in found], members) > 0
    nodes = np.array([member.node for member in found], dtype=np.intp)

    def merit(holder: int) -> tuple[int, int]:
        inside = (holder <= nodes) & (nodes < tree.end[holder])
        return close[inside].any(axis=0).sum(), -inside.sum()

    holders = {outer for node in nodes[close.any(axis=1)].tolist() for outer in (node, *tree.ancestors(node))}
    if holders:
        return [max(sorted(holders, reverse=True), key=merit)]
    return [
        reading.node
        for member in members
        if kind in SIMPLE_TYPES
        for reading in find_value(tree, kind, str(member))[:1]
    ]
