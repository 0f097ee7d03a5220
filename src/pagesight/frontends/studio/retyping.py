"""What was pointed at for one type, read as another."""

from typing import NamedTuple

from pagesight.frontends.studio.members import Member, members_of
from pagesight.frontends.studio.page_view import readings_at
from pagesight.page import RenderTree
from pagesight.page.address import find_xpath, xpath
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.values import Reading, plain, read_value


class Pointed(NamedTuple):
    xpaths: tuple[str, ...]
    values: tuple[str, ...]
    spec: FieldSpec | None  # that it was made for, if that is known


def read_as(tree: RenderTree, pointed: Pointed, spec: FieldSpec) -> Pointed | None:
    """None if it does not fit. A list loses the members that do not, for as long as it has this type."""
    parts = _parts(tree, pointed)
    if len(parts) > 1 and not spec.has_members:
        return None
    found = [(part.node, value) for part in parts if (value := _value(tree, part, pointed.spec, spec.type)) is not None]
    values = () if spec == FieldSpec(FieldType.ELEMENT) else tuple(value for _, value in found)
    return Pointed(tuple(xpath(tree, node) for node, _ in found), values, spec) if found else None


def _parts(tree: RenderTree, pointed: Pointed) -> list[Member]:
    xpaths, values, spec = pointed
    if spec.has_members if spec else len(values) > 1:
        return members_of(tree, spec.type if spec else FieldType.TEXT, xpaths, values)
    node = find_xpath(tree, xpaths[0]) if xpaths else None
    return [] if node is None else [Member(node, next(iter(values), ""))]


def _value(tree: RenderTree, part: Member, made_for: FieldSpec | None, kind: FieldType) -> str | None:
    """Of the element's values, the one that stands most nearly where the labelled one does."""
    if made_for and made_for.type == kind:
        return part.value
    found = readings_at(tree, kind, part.node)
    earlier = readings_at(tree, made_for.type, part.node) if made_for else []
    if not (meant := next((reading for reading in earlier if str(reading.value) == part.value), None)):
        alike = (reading for reading in found if plain(reading.value) in plain(part.value))
        return str(next(alike, found[0]).value) if found else None
    if kind == FieldType.TEXT and made_for:
        words = read_value(tree, kind, part.node, None if made_for.has_members else meant.span)
        return str(words.value) if words else None
    overlapping = [reading for reading in found if _overlap(reading, meant) >= 0]
    best = max(overlapping, key=lambda one: (_overlap(one, meant) > 0, _fit(one, meant)), default=None)
    return str(best.value) if best else None


def _overlap(first: Reading, second: Reading) -> int:
    return min(first.span[1], second.span[1]) - max(first.span[0], second.span[0])


def _fit(reading: Reading, meant: Reading) -> tuple[int, int]:
    """One that holds it, or lies within it, is better than one that only touches it. Then the closest to its length."""
    length, meant_length = (one.span[1] - one.span[0] for one in (reading, meant))
    if _overlap(reading, meant) == meant_length:
        return 2, meant_length - length
    return _overlap(reading, meant) == length, 0
