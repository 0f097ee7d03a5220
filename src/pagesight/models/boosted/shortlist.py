"""The few candidates of each field that are worth a close look."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.displayed import NUMERIC, Candidates, find_candidates
from pagesight.models.boosted.features import candidate_features
from pagesight.models.boosted.features.page import page_features, page_words, telling_words
from pagesight.models.boosted.features.view import PageView
from pagesight.models.boosted.words import hashed_contexts
from pagesight.models.forest import Forest, Table
from pagesight.models.protocol import ModelCard
from pagesight.models.taught.field import TaughtField
from pagesight.models.taught.linear import linear_scores
from pagesight.tree import RenderTree
from pagesight.tree.css import font_sizes
from pagesight.values import FieldType, plain, read_value
from pagesight.values.image import image_address, is_placeholder
from pagesight.values.pictures import picture_key

LENGTH = 16

_NO_WORDS = np.zeros(0, dtype=np.uint32)


@dataclass(frozen=True)
class Shortlists:
    """Arrays of shape (fields, LENGTH, ...), padded where a page has fewer candidates."""

    fields: tuple[str, ...]
    present: NDArray[np.bool_]
    nodes: NDArray[np.intp]
    spans: NDArray[np.intp]
    groups: NDArray[np.intp]  # candidates of one field that give the same answer share a group
    amounts: NDArray[np.float64]
    boxes: NDArray[np.float32]
    font_sizes: NDArray[np.float64]
    features: list[Table]
    words: list[list[NDArray[np.uint32]]]
    page_features: Table
    page_words: NDArray[np.uint32]
    telling: Table  # whether a candidate or its line has words that tell a product from a cart
    # By node, as much of the tree as relations need, so that training need not keep it.
    parent: NDArray[np.int32]
    end: NDArray[np.int32]
    depth: NDArray[np.int32]
    shown_before: NDArray[np.int32]


def describe(tree: RenderTree, card: ModelCard, taught: Mapping[str, TaughtField]) -> list[tuple[Candidates, Table]]:
    """Each field's candidates, with their features."""
    longest = card.settings["longest_text"]

    @cache
    def of_type(kind: FieldType) -> tuple[Candidates, Table]:
        candidates = find_candidates(tree, kind, longest)
        return candidates, candidate_features(tree, kind, candidates)

    fields = card.fields.items()
    return [taught[name].describe(tree, kind, longest) if name in taught else of_type(kind) for name, kind in fields]


def make_shortlists(
    tree: RenderTree, card: ModelCard, shortlisters: Mapping[str, Forest], taught: Mapping[str, TaughtField]
) -> Shortlists:
    page, described, shape = PageView.of(tree), describe(tree, card, taught), (len(card.fields), LENGTH)
    present, amounts = np.zeros(shape, dtype=bool), np.zeros(shape)
    nodes, groups, spans = np.zeros(shape, dtype=np.intp), np.full(shape, -1), np.zeros((*shape, 2), dtype=np.intp)
    features, words = [], []
    for row, (name, kind) in enumerate(card.fields.items()):
        candidates, table = described[row]
        best = np.sort(np.argsort(-shortlisters[name](table) - linear_scores(table), kind="stable")[:LENGTH])
        count = len(best)
        present[row, :count] = True
        nodes[row, :count] = candidates.nodes[best]
        spans[row, :count] = candidates.spans[best]
        if kind in NUMERIC:
            amounts[row, :count] = [candidates.amounts[index].value for index in best]
        answers = [_answer(tree, kind, candidates, index) for index in best]
        if kind == FieldType.IMAGE and card.settings["feature_version"] > 1:  # any size of a picture is one answer
            answers = [_picture(tree, node) for node in candidates.nodes[best].tolist()]
        groups[row, :count] = [answers.index(answer) for answer in answers]
        features.append(Table(table.columns, np.zeros((LENGTH, len(table.columns)), dtype=np.float32)))
        features[-1].rows[:count] = table.rows[best]
        elements = [tree.element_of(node) for node in candidates.nodes[best].tolist()]
        contexts = hashed_contexts(tree, elements, candidates.spans[best])
        words.append(contexts + [_NO_WORDS] * (LENGTH - count))
    return Shortlists(
        fields=tuple(card.fields),
        present=present,
        nodes=nodes,
        spans=spans,
        groups=groups,
        amounts=amounts,
        boxes=tree.box[nodes],
        font_sizes=font_sizes(tree)[nodes],
        features=features,
        words=words,
        page_features=page_features(page),
        page_words=page_words(page),
        telling=telling_words(page, spans),
        parent=tree.parent,
        end=tree.end,
        depth=tree.depth,
        shown_before=page.shown_before.astype(np.int32),
    )


def _picture(tree: RenderTree, node: int) -> object:
    address = image_address(tree, node)
    return picture_key(address) if address and not is_placeholder(address) else node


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
