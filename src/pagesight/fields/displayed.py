"""The candidates of a field that points at one displayed value."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pagesight.fields.features.context import concepts, place, quick_features
from pagesight.fields.features.measures import numbered
from pagesight.fields.features.nodes import node_features
from pagesight.fields.features.view import PageView
from pagesight.fields.features.words import words_around
from pagesight.fields.parts import Parts
from pagesight.fields.relations import positions_of
from pagesight.fields.types.value_type import Search, find_parts, value_type
from pagesight.page import RenderTree
from pagesight.ranking.candidates import Candidate, Places, Shortlist
from pagesight.ranking.table import Table, places_by_name
from pagesight.values import FieldType, plain, read_value

_CHOICE_FEATURES = ("in a chosen tile", "in the chosen option")
_NEAR = 200  # characters


@dataclass(frozen=True)
class DisplayedPool:
    tree: RenderTree
    kind: FieldType
    parts: Parts
    joins_copies: bool = True  # by the type's own rule, where it has one

    @classmethod
    def of(cls, tree: RenderTree, kind: FieldType, search: Search) -> Self:
        return cls(tree, kind, find_parts(tree, kind, search))

    def __len__(self) -> int:
        return len(self.parts)

    def quick_table(self) -> Table:
        page = PageView.of(self.tree)
        table, of_type = quick_features(page, self.parts), value_type(self.kind).quick_features(page, self.parts)
        return table.beside(Table.of(of_type)) if of_type else table

    def take(self, places: Places) -> Self:
        return replace(self, parts=self.parts.take(places))

    @cached_property
    def table(self) -> Table:
        return part_features(self.tree, self.kind, self.parts)

    def shortlist(self, places: Places) -> Shortlist:
        page, parts, table = PageView.of(self.tree), self.parts.take(places), self.table.take(places)
        answers, reach = numbered(self._answers(parts)), page.words.reach(parts.spans)
        return Shortlist(
            [Candidate(None, node, span) for node, span in parts.places()],
            table.beside(_contrasts(table, parts, answers)),
            words_around(self.tree, page.element.take(parts.nodes).tolist(), reach),
            answers,
            context=positions_of(page, self.kind, parts, reach),
        )

    def _answers(self, parts: Parts) -> Sequence[Hashable]:
        if self.joins_copies and (answers := value_type(self.kind).answers):
            return answers(self.tree, parts)
        readings = ((node, read_value(self.tree, self.kind, node, span)) for node, span in parts.places())
        return [(reading and plain(reading.value)) or node for node, reading in readings]


def part_features(tree: RenderTree, kind: FieldType, parts: Parts) -> Table:
    page, of_nodes = PageView.of(tree), node_features(tree).take(parts.nodes)
    columns = value_type(kind).features(page, parts)
    for name in columns.keys() & places_by_name(of_nodes.columns):  # a type may know better
        of_nodes.column(name)[:] = columns.pop(name)
    for name in ("font size", "area"):
        sizes = of_nodes.column(name)
        columns[f"{name} against the largest"] = sizes / np.float64(sizes.max(initial=1))
        columns[f"{name} rank"] = np.sort(-sizes).searchsorted(-sizes)
    return of_nodes.beside(place(page, parts), concepts(page, parts), Table.of(columns))


def _contrasts(table: Table, parts: Parts, answers: Places) -> Table:
    """Whether a candidate is in a chosen option beside another in an unchosen one, or the other way round.

    Tabs and slides are chosen too, so that says much more than either state alone.
    """
    states, starts = np.sign(np.add(*map(table.column, _CHOICE_FEATURES))), parts.spans[:, 0]
    if states.any():
        are_rivals = (np.abs(starts[:, None] - starts) < _NEAR) & (answers[:, None] != answers)
        states = states * (are_rivals & (states[:, None] * states < 0)).any(axis=1)
    return Table.of({"chosen among options": states})
