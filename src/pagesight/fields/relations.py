"""Features of how the fields' choices stand to each other. A name that ends in `@price` is about that field's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.concepts import CONCEPTS
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import Parts
from pagesight.page.css import font_sizes
from pagesight.ranking.candidates import Shortlist
from pagesight.ranking.chances import by_answer, probabilities, standing
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Columns, Table
from pagesight.values import FieldType

TELLING_CONCEPTS = ("cart", "checkout", "add", "buy")  # which tell a product from a cart


class Outline(NamedTuple):
    """By node, as much of the tree as relations need, so that training need not keep the tree."""

    parent: NDArray[np.int32]
    end: NDArray[np.int32]
    depth: NDArray[np.int32]
    shown_before: NDArray[np.int32]


class Positions(NamedTuple):
    """A row for each of a shortlist's candidates. The last row stands for none, and lies at the page's root."""

    nodes: NDArray[np.intp]
    starts: NDArray[np.intp]
    amounts: NDArray[np.float64]
    boxes: NDArray[np.float32]
    font_sizes: NDArray[np.float64]
    telling: NDArray[np.bool_]  # whether it, or its line before it, has each of the telling concepts


def positions_of(page: PageView, kind: FieldType, parts: Parts, reach: NDArray[np.intp]) -> Positions:
    nodes, amounts = np.append(parts.nodes, 0), np.zeros(len(parts) + 1)
    if kind in (FieldType.MONEY, FieldType.NUMBER):
        amounts[:-1] = [amount.value for amount in parts.values]
    line_start, last = np.append(reach[1], 0), np.append(reach[3], 0)
    said = page.words.shown_concepts.between(line_start, last)[:, list(map(CONCEPTS.index, TELLING_CONCEPTS))]
    starts = np.append(parts.spans[:, 0], 0)
    return Positions(nodes, starts, amounts, page.tree.box[nodes], font_sizes(page.tree)[nodes], said > 0)


def outline_of(page: PageView) -> Outline:
    return Outline(page.tree.parent, page.tree.end, page.tree.depth, page.shown_before.astype(np.int32))


class Choices:
    """The candidates of all fields in one row after the other, and each field's choice among them."""

    def __init__(self, rankings: Mapping[str, Ranking], outline: Outline):
        self._outline, self.rankings = outline, rankings
        of_fields = [ranking.shortlist.context for ranking in rankings.values()]
        self.positions = Positions(*map(np.concatenate, zip(*of_fields, strict=True)))
        sizes = np.array([len(positions.nodes) for positions in of_fields])
        self.firsts, self._sizes = sizes.cumsum() - sizes, sizes
        self._is_none = np.zeros(sizes.sum(), dtype=bool)
        self._is_none[sizes.cumsum() - 1] = True
        chances, answer_chances, best = list[Any](), list[Any](), list[Any]()
        for ranking in rankings.values():
            of_copies = probabilities(ranking.scores)
            of_answers = by_answer(of_copies, ranking.shortlist.answers)
            best.append(np.lexsort((-of_copies, -of_answers))[0] if len(of_copies) else 0)
            chances += (of_copies, [0])
            answer_chances += (of_answers, [0])
        self.chances, self.answer_chances = np.concatenate(chances), np.concatenate(answer_chances)
        self.best = self.firsts + best  # by field

    def beside(self, chosen: int) -> Columns:
        """Where each row stands in relation to one."""
        (nodes, starts, amounts, boxes, font_sizes, _), (parent, end, depth, shown_before) = (
            self.positions,
            self._outline,
        )
        ancestors = [anchor := int(nodes[chosen])]
        while ancestors[-1]:
            ancestors.append(parent.item(ancestors[-1]))
        chain = np.array(ancestors)
        steps = ((chain <= nodes[:, None]) & (nodes[:, None] < end[chain])).argmax(axis=1)
        shared, fewest = chain[steps], np.minimum.reduceat(np.where(self._is_none, 99, steps), self.firsts)
        box, corners, sizes = boxes[chosen], boxes[:, :2], boxes[:, 2:]
        gap_beside, gap_below = np.maximum(np.maximum(corners - box[:2] - box[2:], box[:2] - corners - sizes), 0).T
        amount, unknown = amounts[chosen], np.full(len(nodes), -1)
        return {
            "steps up": steps,
            "steps up against the fewest": steps - fewest.repeat(self._sizes),
            "steps down": depth[nodes] - depth[shared],
            "elements around both": shown_before[end[shared] - 1] - shown_before[shared],
            "elements after": shown_before[nodes] - shown_before[anchor],
            "text after": starts - starts[chosen],
            "below": boxes[:, 1] - box[1],
            "gap beside": gap_beside,
            "distance": np.hypot(gap_beside, gap_below),
            "amount against": amounts / amount if amount else unknown,
            "font size against": font_sizes - font_sizes[chosen] if amount else unknown,
        }


def second_round(first: Mapping[str, Ranking], outline: Outline, landmarks: Sequence[str]) -> dict[str, Shortlist]:
    """The same candidates, with their first scores and their places beside each landmark field's first choice."""
    if not first:
        return {}
    choices = Choices(first, outline)
    columns = {"first chance of its answer": choices.answer_chances}
    best = dict(zip(first, choices.best.tolist(), strict=True))
    for field in landmarks:
        chosen = best[field]
        related = {"chance": np.full(len(choices.chances), choices.chances[chosen]), **choices.beside(chosen)}
        columns |= {f"{name} @{field}": column for name, column in related.items()}
    table, shortlists = Table.of(columns), {}
    for (field, ranking), start in zip(first.items(), choices.firsts.tolist(), strict=True):
        of_field = Table(table.columns, table.rows[start : start + len(ranking.scores)])
        inputs = ranking.inputs.beside(standing("first", ranking.scores), of_field)
        shortlists[field] = replace(ranking.shortlist, table=inputs, words=())
    return shortlists


def both_rounds(first: Mapping[str, Ranking], second: Mapping[str, Ranking]) -> dict[str, Ranking]:
    return {field: again._replace(scores=(first[field].scores + again.scores) / 2) for field, again in second.items()}
