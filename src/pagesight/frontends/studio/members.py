"""The members of a labelled list, and changing them one by one."""

from collections.abc import Sequence
from typing import NamedTuple

from pagesight.common.errors import PagesightError
from pagesight.page import RenderTree
from pagesight.page.address import find_xpath
from pagesight.values import FieldType, plain, read_value


class Member(NamedTuple):
    node: int
    value: str


def members_of(tree: RenderTree, kind: FieldType, xpaths: Sequence[str], values: Sequence[str]) -> list[Member]:
    """An imported or guessed list names only its containers. A member without an element has the first of them."""
    nodes = [node for path in xpaths if (node := find_xpath(tree, path)) is not None]
    if len(nodes) == len(values) or not nodes:
        return list(map(Member, nodes, values))
    inside = (node for holder in nodes for node in range(holder + 1, tree.end[holder]) if tree.is_element[node])
    left = {node: plain(reading.value) for node in inside if (reading := read_value(tree, kind, node))}
    members = []
    for value in values:
        node = next((node for node, said in left.items() if said == plain(value)), None)
        members.append(Member(nodes[0] if node is None else node, value))
        left = {other: said for other, said in left.items() if node is None or not tree.contains(node, other)}
    return members


def toggled(tree: RenderTree, kind: FieldType, members: Sequence[Member], clicked: int) -> list[Member]:
    """Without the member that was clicked, or with a further one."""
    holding = [member for member in members if tree.contains(member.node, clicked)]
    if holding:
        innermost = [member for member in holding if member.node == max(holding).node]
        if len(innermost) > 1 or len(members) == 1:
            raise PagesightError("This cannot be taken out alone. Press X, and then click the list anew.")
        return [member for member in members if member not in innermost]
    around = [node for node in (clicked, *tree.ancestors(clicked)) if not _holds_any(tree, node, members)]
    if not around:
        raise PagesightError("Click a member to take it out, or another element to add it.")
    tags = {tree.tag[member.node] for member in members}
    node = next((node for node in around if tree.tag[node] in tags), clicked)
    return sorted([*members, *read_members(tree, kind, [node])], key=lambda member: member.node)


def read_members(tree: RenderTree, kind: FieldType, nodes: Sequence[int]) -> list[Member]:
    readings = [read_value(tree, kind, node) for node in nodes]
    if not all(readings):
        raise PagesightError(f"This element shows no {kind}.")
    return [Member(reading.node, str(reading.value)) for reading in readings if reading]


def _holds_any(tree: RenderTree, node: int, members: Sequence[Member]) -> bool:
    return any(tree.contains(node, member.node) for member in members)
