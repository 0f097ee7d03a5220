"""The candidates of a list or a long text: first the containers that hold members, then the likely ones' members."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.measures import count_alike, numbered, sum_within, word_set
from pagesight.fields.features.sections import Anchors, lines_of, quick_section_features, section_features
from pagesight.fields.features.words import named_words
from pagesight.fields.parts import are_innermost
from pagesight.fields.taught.exemplars import Exemplars
from pagesight.fields.taught.views import Views, view_parts
from pagesight.fields.types.value_type import WHOLE_PAGE, Regions, Search, value_type, within
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.css import are_painted
from pagesight.page.tree import per_tree
from pagesight.ranking.candidates import Candidate, Places, Shortlist
from pagesight.ranking.chances import logistic
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Columns, Table, table_of_sparse
from pagesight.ranking.words import Bag, Words, prefixed_bag
from pagesight.values import FieldType, read_value
from pagesight.values.members import identity

_LIKELY = 0.04  # the chance from which a container's members are scored
_MOST_FOUND, _MOST_SCORED = 6000, 400  # members

_OF_MEMBERS = (  # what a member's finder may say of it
    *("is a link", "has no text", "is a background", "is part of a line", "name's length", "value's length"),
    *("name has digits", "value's lines", "value has a colon", "has a colon on its line", "is a definition"),
    *("is a row", "is two elements", "is an element and the rest", "takes turns"),
)


@dataclass(frozen=True)
class ListPool:
    """Pruning keeps a few regions of the page, and members are looked for only in those."""

    tree: RenderTree
    kind: FieldType
    anchors: Anchors
    exemplars: Exemplars | None = None  # of a field that is no product's
    regions: Regions = WHOLE_PAGE

    def __len__(self) -> int:
        return len(possible_regions(self.tree))

    def quick_table(self) -> Table:
        return _quick_table(self.tree, self.anchors)

    def take(self, places: Places) -> Self:
        return replace(self, regions=outermost(self.tree, possible_regions(self.tree)[places].tolist()))

    @cached_property
    def members(self) -> list[Candidate]:
        return find_members(self.tree, self.kind, self.regions, Search(is_wide=self.exemplars is not None))

    @cached_property
    def nodes(self) -> NDArray[np.intp]:
        """Of the members, like the next."""
        return np.array([member.node for member in self.members], dtype=np.intp)

    @cached_property
    def spans(self) -> NDArray[np.intp]:
        return np.array([member.span for member in self.members], dtype=np.intp).reshape(-1, 2)

    @cached_property
    def containers(self) -> NDArray[np.intp]:
        """The elements that hold members. Of those that hold the same ones, the innermost stands for all."""
        held = self.tree.sum_up(np.bincount(self.nodes, minlength=len(self.tree)))
        found = np.flatnonzero((held > 0) & are_innermost(self.tree, held))
        return np.array(list(within(self.tree, self.regions, found.tolist())), dtype=np.intp)

    @cached_property
    def table(self) -> Table:
        spans, traits = Flow.whole(self.tree).spans[self.containers], self._traits
        count, lengths = self.held(self.containers, 1), self.held(self.containers, np.diff(self.spans)[:, 0])
        of_members = {"members": count, "share in members": lengths / np.maximum(1, spans[:, 1] - spans[:, 0])}
        means = (self.held(self.containers, traits.rows).T / count).T.astype(np.float32)
        return section_features(self.tree, self.containers, spans, self.anchors).beside(
            Table.of(of_members), Table(tuple(f"members': {name}" for name in traits.columns), means)
        )

    def shortlist(self, places: Places) -> Shortlist:
        nodes = self.containers[places]
        spans = Flow.whole(self.tree).spans[nodes]
        lengths, is_inside = spans[:, 1] - spans[:, 0], (nodes[:, None] < nodes) & (nodes < self.tree.end[nodes, None])
        among = {
            "shortlisted inside": is_inside.sum(axis=1),
            "shortlisted around": is_inside.sum(axis=0),
            "length against the longest": lengths / max(1, lengths.max(initial=0)),
        }
        candidates = [Candidate(node=node) for node in nodes.tolist()]
        return Shortlist(candidates, self.table.take(places).beside(Table.of(among)), self._words(nodes, spans))

    def likely_members(self, containers: Ranking) -> Shortlist:
        """Its context is their places among all members."""
        chances = logistic(containers.scores)
        holds = self.holds(np.array([container.node for container in containers.shortlist.candidates], dtype=np.intp))
        best = (holds * chances[:, None]).max(axis=0, initial=0)
        likeliest = np.argsort(-best, kind="stable")[:_MOST_SCORED]
        chosen = np.sort(likeliest[best[likeliest] >= _LIKELY])
        members, nodes, spans = (
            [self.members[place] for place in chosen.tolist()],
            self.nodes[chosen],
            self.spans[chosen],
        )
        among = _support(holds[:, chosen], chances) | self._among(members, nodes, spans)
        table = section_features(self.tree, nodes, spans, self.anchors).beside(
            self._traits.take(chosen), Table.of(among)
        )
        return Shortlist(members, table, self._words(nodes, spans), context=chosen)

    def views(self) -> Views:
        return view_parts(self.tree, Flow.whole(self.tree), self.nodes, self.spans)

    def holds(self, containers: NDArray[np.intp]) -> NDArray[np.bool_]:
        """(containers, members)"""
        return (containers[:, None] <= self.nodes) & (self.nodes < self.tree.end[containers, None])

    def held(self, containers: NDArray[np.intp], amounts: Any) -> NDArray[np.float64]:
        """For each container, the sum over its members of an amount, or of a row of amounts."""
        order = self.nodes.argsort(kind="stable")
        first, after = self.nodes[order].searchsorted(np.array([containers, self.tree.end[containers]]))
        running = np.zeros((len(order) + 1, *np.shape(amounts)[1:]))
        running[1:] = amounts[order] if np.ndim(amounts) else amounts
        np.cumsum(running, axis=0, out=running)
        return running[after] - running[first]

    @cached_property
    def _traits(self) -> Table:
        """What is known of each member by itself."""
        said = table_of_sparse([member.features for member in self.members], _OF_MEMBERS)
        more = value_type(self.kind).member_features(self.tree, self.members, dict(self.anchors))
        more |= self._likeness(self.exemplars) if self.exemplars else {}
        return said.beside(Table.of(more)) if more else said

    def _likeness(self, exemplars: Exemplars) -> Columns:
        """Of each member, and of its set: those with the same tags and class in the same grandparent."""
        tree, up, columns = self.tree, self.tree.up, exemplars.likeness(self.views())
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

    def _among(self, members: Sequence[Candidate], nodes: NDArray[np.intp], spans: NDArray[np.intp]) -> Columns:
        """How each stands among the likely members."""
        start, stop = spans.T
        copies, earlier = count_alike(np.array([hash(identity(self.kind, member.value)) for member in members]))
        overlap = (start[:, None] < stop) & (start < stop[:, None])
        return {
            "copies": copies,
            "earlier copies": earlier,
            "longer members around it": (overlap & ((stop - start)[:, None] < stop - start)).sum(axis=1),
            "shorter members inside it": (overlap & ((stop - start)[:, None] > stop - start)).sum(axis=1),
            "members with its parent": count_alike(self.tree.up[nodes])[0],
            "length of the next": np.append(stop - start, 0)[1:],
            "length of the previous": np.append(0, stop - start)[:-1],
        }

    def _words(self, nodes: NDArray[np.intp], spans: NDArray[np.intp]) -> list[Words]:
        """Of each one's attributes and its ancestors', of its text, and of the heading and the line above it."""
        lines, text = lines_of(self.tree), Flow.whole(self.tree).text
        on_line = lines.holding(spans[:, 0])
        places = zip(nodes.tolist(), spans.tolist(), on_line.tolist(), lines.heading[on_line].tolist(), strict=True)
        return [
            (
                *named_words(self.tree, node),
                _bag_of_text("starts", text[start : min(stop, start + 30)]),
                _bag_of_text("has", text[start : min(stop, start + 200)]),
                _bag_of_text("under", lines.texts[heading][:50]),
                _bag_of_text("after", lines.texts[max(0, line - 1)][-30:]),
            )
            for node, (start, stop), line, heading in places
        ]


def find_members(tree: RenderTree, kind: FieldType, regions: Regions, search: Search) -> list[Candidate]:
    """In the order of the page."""
    finder = value_type(kind).members
    found = finder(tree, regions, search) if finder else _displayed_values(tree, kind)
    return sorted(found, key=lambda member: (member.place[1][0], member.node))[:_MOST_FOUND]


@per_tree
def possible_regions(tree: RenderTree) -> NDArray[np.intp]:
    """The elements with text, links or pictures, short of those that only wrap another."""
    content = Flow.whole(tree).lengths * tree.is_element + tree.sum_up(has_tag(tree, "a", "img") | are_painted(tree))
    return np.flatnonzero((content > 0) & are_innermost(tree, content))


@per_tree
def _quick_table(tree: RenderTree, anchors: Anchors) -> Table:
    return quick_section_features(tree, possible_regions(tree), anchors)


def _displayed_values(tree: RenderTree, kind: FieldType) -> Iterator[Candidate]:
    """Amounts, dates and controls are read from the displayed text."""
    displayed = Flow.of(tree)
    if kind in (FieldType.LINK, FieldType.ELEMENT):
        nodes = [*tree.find("a"), *(tree.find("button") if kind == FieldType.ELEMENT else ())]
    else:
        nodes = list(dict.fromkeys(map(tree.element_of, displayed.pieces)))
    readings = (read_value(tree, kind, node) for node in nodes)
    for reading in {
        reading.span if kind != FieldType.LINK else reading.node: reading for reading in readings if reading
    }.values():
        yield Candidate(reading.value, reading.node, Flow.whole(tree).span(reading.node))


@lru_cache(maxsize=4096)
def _bag_of_text(view: str, text: str) -> Bag:
    return prefixed_bag(view, word_set(text))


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


def outermost(tree: RenderTree, nodes: Iterable[int]) -> list[int]:
    """Of nodes in the page's order, those that no other one holds."""
    kept: list[int] = []
    for node in nodes:
        if not (kept and tree.contains(kept[-1], node)):
            kept.append(node)
    return kept
