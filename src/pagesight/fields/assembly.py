"""From the scores of single members to a whole list or text, and how likely that is to be right."""

from typing import Any

import numpy as np

from pagesight.fields.lists import ListPool
from pagesight.fields.types.long_text import as_paragraphs
from pagesight.fields.types.named_link import with_address
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.chances import logistic
from pagesight.ranking.decoders import Claim, some_of
from pagesight.ranking.ranker import Ranking
from pagesight.values import FieldType
from pagesight.values.members import identity
from pagesight.values.pictures import distinct_pictures

_KEPT = 0.4  # the chance that a member needs: F1 gains from one that is a little less likely than not
_SHORTEST_COPY = 30  # characters; a shorter line or a step may rightly stand twice


def assemble(pool: ListPool, ranking: Ranking) -> Candidate | None:
    """Its score is the F1 that the members' chances promise."""
    tree, kind, candidates, all_chances = pool.tree, pool.kind, ranking.shortlist.candidates, logistic(ranking.scores)
    if all_chances.max(initial=0) < _KEPT:
        return None
    claims = [_claim(kind, member) for member in candidates]
    places = some_of(claims, np.argsort(-all_chances, kind="stable").tolist())
    if kind == FieldType.IMAGE:  # a picture's place in the gallery is that of its first likely copy
        first = {claims[place].identity: place for place in np.flatnonzero(all_chances >= _KEPT)[::-1].tolist()}
        places.sort(key=lambda place: first.get(claims[place].identity, place))
    chances, sizes = all_chances[places], np.array([size_of(kind, candidates[place].value) for place in places])
    kept = sizes * (chances >= _KEPT)
    score = 2 * (kept * chances).sum() / (kept.sum() + (sizes * chances).sum())
    members = [candidates[place] for place in places if all_chances[place] >= _KEPT]
    nodes = [member.place[0] for member in members]
    return Candidate(_value(pool, members), tree.common_ancestor(min(nodes), max(nodes)), score=float(score))


def size_of(kind: FieldType, value: object) -> int:
    """What a member counts for: a line of a long text its length, and any other member one."""
    return len(str(value)) if kind == FieldType.LONG_TEXT else 1


def _claim(kind: FieldType, member: Candidate) -> Claim:
    said = identity(kind, member.value)
    if kind == FieldType.LONG_TEXT:
        return Claim(said if len(said) >= _SHORTEST_COPY else None, None)
    return Claim(said, None if kind == FieldType.IMAGE else member.span)


def _value(pool: ListPool, members: list[Candidate]) -> Any:
    match pool.kind:
        case FieldType.LONG_TEXT:
            return as_paragraphs(pool.tree, members)
        case FieldType.NAMED_LINK:
            return [with_address(pool.tree, member) for member in members]
        case FieldType.IMAGE:  # a larger copy may stand elsewhere, as in a closed lightbox
            return distinct_pictures(member.value for member in (*members, *pool.members))[: len(members)]
    return [member.value for member in members]
