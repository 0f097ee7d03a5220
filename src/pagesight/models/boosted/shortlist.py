"""The few candidates of each field that are worth a close look, and how they relate to each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted.candidates import NUMERIC, Candidates, find_candidates
from pagesight.models.boosted.features import PageFeatures
from pagesight.models.boosted.forest import Forest
from pagesight.models.boosted.words import hashed_contexts
from pagesight.models.protocol import ModelCard
from pagesight.tree import RenderTree
from pagesight.tree.css import font_sizes
from pagesight.values import FieldType, plain, read_value

LENGTH = 16
STANDING_COLUMNS = 3

_NO_WORDS = np.zeros(0, dtype=np.uint32)


@dataclass(frozen=True)
class Shortlists:
    """Arrays of shape (fields, LENGTH, ...), padded where a page has fewer candidates."""

    present: NDArray[np.bool_]
    nodes: NDArray[np.intp]
    spans: NDArray[np.intp]
    groups: NDArray[np.intp]  # candidates of one field that give the same answer share a group
    amounts: NDArray[np.float64]
    boxes: NDArray[np.float32]
    font_sizes: NDArray[np.float64]
    features: list[NDArray[np.float32]]
    columns: list[tuple[str, ...]]  # the features' names
    words: list[list[NDArray[np.uint32]]]
    page_features: list[float]
    telling: NDArray[np.bool_]  # whether a candidate or its line has words that tell a product from a cart
    # By node, as much of the tree as relations need, so that training need not keep it.
    parent: NDArray[np.int32]
    end: NDArray[np.int32]
    depth: NDArray[np.int32]
    shown_before: NDArray[np.int32]


def describe(page: PageFeatures, card: ModelCard) -> dict[FieldType, tuple[Candidates, NDArray[np.float32]]]:
    found = {
        kind: find_candidates(page.tree, kind, card.settings["longest_text"]) for kind in set(card.fields.values())
    }
    return {kind: (candidates, page.matrix(kind, candidates)) for kind, candidates in found.items()}


def make_shortlists(tree: RenderTree, card: ModelCard, sieves: Mapping[str, Forest]) -> Shortlists:
    page, fields = PageFeatures(tree), card.fields
    described = describe(page, card)
    shape = (len(fields), LENGTH)
    present, amounts = np.zeros(shape, dtype=bool), np.zeros(shape)
    nodes, groups, spans = np.zeros(shape, dtype=np.intp), np.full(shape, -1), np.zeros((*shape, 2), dtype=np.intp)
    features, words = [], []
    for row, (name, kind) in enumerate(fields.items()):
        candidates, matrix = described[kind]
        best = np.sort(np.argsort(-sieves[name](matrix), kind="stable")[:LENGTH])
        count = len(best)
        present[row, :count], nodes[row, :count], spans[row, :count] = (
            True,
            candidates.nodes[best],
            candidates.spans[best],
        )
        if kind in NUMERIC:
            amounts[row, :count] = [candidates.amounts[index].value for index in best]
        answers = [_answer(tree, kind, candidates, index) for index in best]
        groups[row, :count] = [answers.index(answer) for answer in answers]
        features.append(np.pad(matrix[best], ((0, LENGTH - count), (0, 0))))
        elements = [tree.element_of(node) for node in candidates.nodes[best].tolist()]
        contexts = hashed_contexts(tree, elements, candidates.spans[best])
        words.append(contexts + [_NO_WORDS] * (LENGTH - count))
    return Shortlists(
        present=present,
        nodes=nodes,
        spans=spans,
        groups=groups,
        amounts=amounts,
        boxes=tree.box[nodes],
        font_sizes=font_sizes(tree)[nodes],
        features=features,
        columns=[page.names[kind] for kind in fields.values()],
        words=words,
        page_features=page.of_page(),
        telling=page.telling_words(spans.reshape(-1, 2)).reshape(*shape, -1),
        parent=tree.parent,
        end=tree.end,
        depth=tree.depth,
        shown_before=page.shown_before.astype(np.int32),
    )


def _answer(tree: RenderTree, kind: FieldType, candidates: Candidates, index: int) -> object:
    if kind in NUMERIC:
        return candidates.amounts[index].value
    node = int(candidates.nodes[index])
    if not (reading := read_value(tree, kind, node, candidates.span(index))):
        return node
    if kind == FieldType.ELEMENT:
        address = tree.attributes[node].get("href", "")
        return address if len(address) > 1 and not address.startswith("javascript") else node
    return plain(reading.value) or node


def probabilities(scores: NDArray[Any], present: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A softmax over each list and one more option, "none of these", whose score is zero."""
    odds = np.where(present, np.exp(np.clip(scores, -30, 30, dtype=np.float64)), 0)
    return odds / (1 + odds.sum(axis=-1, keepdims=True))


def by_answer(chances: NDArray[np.float64], groups: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each candidate, the chance that its answer is right, whichever copy of it is meant."""
    return ((groups[..., :, None] == groups[..., None, :]) * chances[..., None, :]).sum(axis=-1)


def choose(chances: NDArray[np.float64], groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each list's order: by answer, and then by copy."""
    return np.lexsort((-chances, -by_answer(chances, groups)))


def standing(scores: NDArray[Any], present: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Columns for a score: itself, its distance from the list's best, and its probability."""
    best = np.where(present, scores, -99).max(axis=-1, keepdims=True)
    return np.stack([scores, scores - best, probabilities(scores, present)], axis=-1).astype(np.float32)


def relations(lists: Shortlists, scores: NDArray[Any]) -> NDArray[np.float32]:
    """Where each candidate stands in relation to the last round's choice for every field. (fields, LENGTH, columns)"""
    chances = probabilities(scores, lists.present)
    columns = [*np.moveaxis(standing(scores, lists.present), -1, 0), by_answer(chances, lists.groups)]
    for row, place in enumerate(choose(chances, lists.groups)[:, 0]):
        chain = [anchor := int(lists.nodes[row, place])]
        while chain[-1]:
            chain.append(int(lists.parent[chain[-1]]))
        steps = ((chain <= lists.nodes[..., None]) & (lists.nodes[..., None] < lists.end[chain])).argmax(axis=-1)
        shared = np.array(chain)[steps]
        box = lists.boxes[row, place]
        gaps = np.maximum(
            lists.boxes[..., :2] - box[:2] - box[2:], box[:2] - lists.boxes[..., :2] - lists.boxes[..., 2:]
        ).clip(0)
        columns += [
            np.full(scores.shape, chances[row, place]),
            steps,
            steps - np.where(lists.present, steps, 99).min(axis=-1, keepdims=True),
            lists.depth[lists.nodes] - lists.depth[shared],
            lists.shown_before[lists.end[shared] - 1] - lists.shown_before[shared],
            lists.shown_before[lists.nodes] - lists.shown_before[anchor],
            lists.spans[..., 0] - lists.spans[row, place, 0],
            lists.boxes[..., 1] - box[1],
            gaps[..., 0],
            np.hypot(gaps[..., 0], gaps[..., 1]),
        ]
        if lists.amounts[row, place]:
            columns += [lists.amounts / lists.amounts[row, place], lists.font_sizes - lists.font_sizes[row, place]]
        else:
            columns += [np.full(scores.shape, -1)] * 2
    return np.stack(columns, axis=-1).astype(np.float32)


def summary(lists: Shortlists, scores: NDArray[Any]) -> NDArray[np.float32]:
    """What the decision about the whole page sees: how clear each field's choice is, and where the choices stand."""
    chances = probabilities(scores, lists.present)
    best = np.arange(len(scores)), choose(chances, lists.groups)[:, 0]
    by_field = (
        np.where(lists.present, scores, -20)[best],
        by_answer(chances, lists.groups)[best],
        lists.font_sizes[best],
        lists.boxes[best][:, 2],
    )
    return np.concatenate([*by_field, lists.telling[best].ravel(), lists.page_features]).astype(np.float32)
