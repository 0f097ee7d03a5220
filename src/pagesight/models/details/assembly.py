"""From the chances of single members to a whole list or text, and how likely that is to be right."""

from typing import Any, NamedTuple

import numpy as np

from pagesight.candidates.members import Member, as_paragraphs, with_address
from pagesight.candidates.options import Option
from pagesight.record.schema import FieldSpec
from pagesight.tree import RenderTree
from pagesight.values import FieldType
from pagesight.values.members import identity
from pagesight.values.pictures import distinct_pictures

_KEPT = 0.4  # the chance that a member needs: F1 gains from one that is a little less likely than not
_SHORTEST_COPY = 30  # characters; a shorter line or a step may rightly stand twice


class Scored(NamedTuple):
    option: Option
    score: float


def assemble(
    tree: RenderTree, spec: FieldSpec, scored: list[tuple[Member, float]], everything: list[Member]
) -> Scored | None:
    """Its score is the F1 that the members' chances promise. `everything` has all of the page's members."""
    scored = _without_rivals(spec.type, scored)
    chances = np.array([chance for _, chance in scored])
    if chances.max(initial=0) < _KEPT:
        return None
    members = [member for member, chance in scored if chance >= _KEPT]
    sizes = np.array([size_of(spec.type, member.value) for member, _ in scored])
    kept = sizes * (chances >= _KEPT)
    score = 2 * (kept * chances).sum() / (kept.sum() + (sizes * chances).sum())

    is_link = spec.type == FieldType.NAMED_LINK
    values: list[Any] = [with_address(tree, member) if is_link else member.value for member in members]
    if spec.type == FieldType.IMAGE:  # a larger copy may stand anywhere, as in a closed lightbox
        values = distinct_pictures([*values, *(member.value for member in everything)])[: len(values)]
    holder = tree.common_ancestor(min(member.node for member in members), max(member.node for member in members))
    value = as_paragraphs(tree, members) if spec.type == FieldType.LONG_TEXT else values
    return Scored(Option(value, "page", holder), float(score))


def size_of(kind: FieldType, value: object) -> int:
    """What a member counts for: a line of a long text its length, and any other member one."""
    return len(str(value)) if kind == FieldType.LONG_TEXT else 1


def _without_rivals(kind: FieldType, scored: list[tuple[Member, float]]) -> list[tuple[Member, float]]:
    """Of members that overlap or say the same, the likeliest stays."""
    kept: dict[int, Member] = {}
    seen = set()
    for place in sorted(range(len(scored)), key=lambda place: -scored[place][1]):
        member = scored[place][0]
        said = identity(kind, member.value)
        may_repeat = kind == FieldType.LONG_TEXT and len(said) < _SHORTEST_COPY
        overlaps = kind not in (FieldType.LONG_TEXT, FieldType.IMAGE) and any(
            member.span[0] < other.span[1] and other.span[0] < member.span[1] for other in kept.values()
        )
        if not overlaps and (may_repeat or said not in seen):
            kept[place] = member
            seen.add(said)
    if kind == FieldType.IMAGE:  # a picture's place in the gallery is that of its first likely copy
        first = {
            identity(kind, member.value): place
            for place, (member, chance) in reversed(list(enumerate(scored)))
            if chance >= _KEPT
        }
        return [
            scored[place]
            for place in sorted(kept, key=lambda place: first.get(identity(kind, kept[place].value), place))
        ]
    return [scored[place] for place in sorted(kept)]
