"""Lists and long texts: shortlist the containers, score them, and then score each member of the likely ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.members import Member, find_containers, find_members
from pagesight.models.boosted.features.measures import Columns, count_alike, word_set
from pagesight.models.boosted.words import hashed_names
from pagesight.models.details.gallery import gallery_features
from pagesight.models.details.sections import lines_of, section_features
from pagesight.models.forest import Forest, Scorer, Table
from pagesight.models.lexicon import hashed
from pagesight.models.listings.options import numbered, sum_within
from pagesight.models.protocol import ModelCard
from pagesight.models.ranking import logistic
from pagesight.models.taught.exemplars import Exemplars
from pagesight.models.taught.views import Views, view_parts
from pagesight.tree import Flow, RenderTree
from pagesight.values import FieldType, Reading
from pagesight.values.members import identity

CONTAINERS = 12  # that are shortlisted

_LIKELY = 0.04  # the chance from which a container's members are scored
_MOST_MEMBERS = 400
_OF_MEMBERS = (  # what a member's finder may say of it
    *("is a link", "has no text", "is a background", "is part of a line", "name's length", "value's length"),
    *("name has digits", "value's lines", "value has a colon", "has a colon on its line", "is a definition"),
    *("is a row", "is two elements", "is an element and the rest", "takes turns"),
)

Anchors = Mapping[str, int | None]  # by field, the element that the model has pointed at
Words = list[NDArray[np.uint32]]


class Survey:
    """A page's members of one type, the containers that hold them, and the features of both."""

    def __init__(self, tree: RenderTree, kind: FieldType, anchors: Anchors, exemplars: Exemplars | None = None):
        """A field that is no product's has exemplars."""
        self.tree, self.kind, self.anchors = tree, kind, anchors
        self.members = find_members(tree, kind, widely=exemplars is not None)
        self.containers = find_containers(tree, self.members)
        self.nodes = np.array([member.node for member in self.members], dtype=np.intp)
        self.spans = np.array([member.span for member in self.members], dtype=np.intp).reshape(-1, 2)
        self._traits = self._member_traits() | (self._likeness(exemplars) if exemplars else {})

    def views(self) -> Views:
        return view_parts(self.tree, Flow.whole(self.tree), self.nodes, self.spans)

    def holds(self, containers: NDArray[np.intp]) -> NDArray[np.bool_]:
        """(containers, members)"""
        return (containers[:, None] <= self.nodes) & (self.nodes < self.tree.end[containers, None])

    def held(self, amounts: Any) -> NDArray[np.float64]:
        """For each container, the sum of an amount over its members."""
        return self.tree.sum_up(np.bincount(self.nodes, amounts, len(self.tree)))[self.containers]

    def container_table(self) -> Table:
        flow = Flow.whole(self.tree)
        spans = flow.spans[self.containers]
        count, lengths = self.held(None), self.spans[:, 1] - self.spans[:, 0]
        columns = section_features(self.tree, self.containers, spans, self.anchors)
        columns |= {"members": count, "share in members": self.held(lengths) / np.maximum(1, spans[:, 1] - spans[:, 0])}
        return Table.of(
            columns
            | {
                f"members': {name}": self.held(column) / count if column.any() else 0 * count
                for name, column in self._traits.items()
            }
        )

    def shortlist(self, shortlister: Forest) -> tuple[NDArray[np.intp], Table, Words]:
        """Places among the containers, with their features and words."""
        table = self.container_table()
        best = np.sort(np.argsort(-shortlister(table), kind="stable")[:CONTAINERS])
        flow, nodes = Flow.whole(self.tree), self.containers[best]
        lengths = np.array([flow.stop[node] - flow.start[node] for node in nodes])
        among = {
            "shortlisted inside": ((nodes[:, None] < nodes) & (nodes < self.tree.end[nodes, None])).sum(axis=1),
            "shortlisted around": ((nodes[:, None] > nodes) & (nodes[:, None] < self.tree.end[nodes])).sum(axis=1),
            "length against the longest": lengths / max(1, lengths.max(initial=0)),
        }
        words = self._words(nodes.tolist(), flow.spans[nodes])
        return best, table.take(best).beside(Table.of(among)), words

    def likely_members(
        self, shortlisted: NDArray[np.intp], chances: NDArray[Any]
    ) -> tuple[NDArray[np.intp], Table, Words]:
        """Places among the members, with their features and words, from the chances of the shortlisted containers."""
        holds = self.holds(self.containers[shortlisted])
        support = holds * chances[:, None]
        best = support.max(axis=0, initial=0)
        likeliest = np.argsort(-best, kind="stable")[:_MOST_MEMBERS]
        chosen = np.sort(likeliest[best[likeliest] >= _LIKELY])
        columns = section_features(self.tree, self.nodes[chosen], self.spans[chosen], self.anchors)
        columns |= {name: column[chosen] for name, column in self._traits.items()}
        columns |= _support(holds[:, chosen], chances) | self._among(chosen)
        words = self._words(self.nodes[chosen].tolist(), self.spans[chosen])
        return chosen, Table.of(columns), words

    def _member_traits(self) -> Columns:
        said = {name for member in self.members for name in member.features}
        traits = {
            name: np.array([member.features.get(name, 0) for member in self.members], dtype=float)
            if name in said
            else np.zeros(len(self.members))
            for name in _OF_MEMBERS
        }
        return traits | (
            gallery_features(self.tree, self.members, self.anchors) if self.kind == FieldType.IMAGE else {}
        )

    def _likeness(self, exemplars: Exemplars) -> Columns:
        """Of each member, and of its set: those with the same tags and class in the same grandparent."""
        tree, up, columns = self.tree, np.maximum(self.tree.parent, 0), exemplars.likeness(self.views())
        overall = np.mean(list(columns.values()), axis=0)
        sets = numbered(
            (
                up[up[node]],
                tree.tag[up[node]],
                tree.tag[node],
                tree.attributes[node].get("class", "")[:20],
                *member.features,
            )
            for node, member in zip(self.nodes.tolist(), self.members, strict=True)
        )
        of_set = sum_within(sets, overall) / (sum_within(sets, 1) + 1)
        return columns | {
            "likeness": overall,
            "likeness against the best": overall - overall.max(initial=0),
            "likeness of its set": of_set,
            "likeness of its set against the best": of_set - of_set.max(initial=0),
            "members in its set": sum_within(sets, 1),
        }

    def _among(self, chosen: NDArray[np.intp]) -> Columns:
        """How each stands among the likely members."""
        (start, stop), members = self.spans[chosen].T, [self.members[place] for place in chosen]
        copies, earlier = count_alike(np.array([hash(identity(self.kind, member.value)) for member in members]))
        overlap = (start[:, None] < stop) & (start < stop[:, None])
        parents = np.maximum(self.tree.parent[self.nodes[chosen]], 0)
        return {
            "copies": copies,
            "earlier copies": earlier,
            "longer members around it": (overlap & ((stop - start)[:, None] < stop - start)).sum(axis=1),
            "shorter members inside it": (overlap & ((stop - start)[:, None] > stop - start)).sum(axis=1),
            "members with its parent": count_alike(parents)[0],
            "length of the next": np.append(stop - start, 0)[1:],
            "length of the previous": np.append(0, stop - start)[:-1],
        }

    def _words(self, nodes: list[int], spans: NDArray[np.intp]) -> Words:
        """Of each one's attributes and its ancestors', of its text, and of the heading and the line above it."""
        lines, text, words = lines_of(self.tree), Flow.whole(self.tree).text, []
        for node, (start, stop), line in zip(nodes, spans.tolist(), lines.holding(spans[:, 0]).tolist(), strict=True):
            views = (
                _hashed_text("starts", text[start : min(stop, start + 30)]),
                _hashed_text("has", text[start : min(stop, start + 200)]),
                _hashed_text("under", lines.texts[lines.heading[line]][:50]),
                _hashed_text("after", lines.texts[max(0, line - 1)][-30:]),
            )
            words.append(np.concatenate([hashed_names(self.tree, node), *views]))
        return words


@dataclass(frozen=True)
class ListModel:
    shortlister: Forest
    containers: Scorer
    members: Scorer
    exemplars: Exemplars | None = None

    def __call__(self, survey: Survey) -> list[tuple[Member, float]]:
        """The likely members, in the page's order, each with its chance."""
        shortlisted, table, words = survey.shortlist(self.shortlister)
        chosen, table, words = survey.likely_members(shortlisted, logistic(self.containers(table, words)))
        return list(
            zip([survey.members[place] for place in chosen], logistic(self.members(table, words)).tolist(), strict=True)
        )


def anchors_of(card: ModelCard, readings: Mapping[str, Reading]) -> Anchors:
    """A former price and the shop's cart say nothing of where a product's parts are."""
    names = [name for name in card.fields if card.schema[name].role not in ("regular_price", "cart")]
    return {name: readings[name].node if name in readings else None for name in names}


@lru_cache(maxsize=4096)
def _hashed_text(view: str, text: str) -> NDArray[np.uint32]:
    return hashed([f"{view} {word}" for word in word_set(text)])


def _support(holds: NDArray[np.bool_], chances: NDArray[Any]) -> Columns:
    """What the containers that hold each member say of it."""
    if not holds.size:
        holds, chances = np.zeros((1, holds.shape[1]), dtype=bool), np.zeros(1)
    support, sizes = holds * chances[:, None], holds.sum(axis=1)
    best, members = support.argmax(axis=0), np.arange(holds.shape[1])
    before = (np.cumsum(holds, axis=1) - 1)[best, members]
    return {
        "best container": support.max(axis=0),
        "best container against the page's": support.max(axis=0) - chances.max(),
        "page's best container": np.full(len(members), chances.max()),
        "share of the containers' chances": support.sum(axis=0) / max(1e-6, chances.sum()),
        "innermost container": chances[np.where(holds, sizes[:, None], np.inf).argmin(axis=0)],
        "best container without it": (~holds * chances[:, None]).max(axis=0),
        "members before in its container": before,
        "members after in its container": sizes[best] - before - 1,
    }
