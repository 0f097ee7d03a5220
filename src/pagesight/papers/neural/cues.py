"""Not in either paper: the default model's features of each element, as a further input.

They measure an element against its whole page, which a short segment cannot show: its agreement with the title, its
repeats, an amount's sums with its neighbours. No score of that model is among them, and nothing from markup.
"""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.fields.displayed import part_features
from pagesight.fields.parts import Parts
from pagesight.fields.types.value_type import Search, find_parts
from pagesight.page import RenderTree
from pagesight.page.tree import per_tree
from pagesight.ranking.table import Table
from pagesight.values import FieldType

# Those that all types share, and each type's further ones. Saved models count on their order.
_NAMES: dict[str, list[str]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
_SHARED = _NAMES.pop("every type")
_COUNT = len(_SHARED) + sum(len(names) + 1 for names in _NAMES.values())
_ONE = 16  # about what the value 1 is stored as
_HIDDEN = 256
INPUT_SCALE = 0.1  # word embeddings are this much smaller than the encoder's states


@per_tree
def described(tree: RenderTree) -> dict[FieldType, tuple[Parts, Table]]:
    found = {FieldType(kind): find_parts(tree, FieldType(kind), Search()) for kind in _NAMES}
    return {kind: (candidates, part_features(tree, kind, candidates)) for kind, candidates in found.items()}


def cues_of(tree: RenderTree, nodes: NDArray[np.int32]) -> NDArray[np.int8]:
    """(nodes, cues), for each node's element. They are zero where that is no candidate of any type."""
    cues, start = np.zeros((len(tree), _COUNT), dtype=np.int8), len(_SHARED)
    for kind, (candidates, table) in described(tree).items():
        places = [table.columns.index(name) for name in (*_SHARED, *_NAMES[kind])]
        rows = np.pad(table.rows[:, places], ((0, 0), (0, 1)), constant_values=1)
        rows = (_ONE / 2 * np.arcsinh(4 * rows)).round().clip(-127, 127)  # fine near zero, and coarse far from it
        stop = start + len(_NAMES[kind]) + 1
        for node, row in zip(candidates.nodes.tolist()[::-1], rows[::-1], strict=True):
            element = tree.element_of(node)
            is_split = kind in (FieldType.MONEY, FieldType.ELEMENT) and node == element  # its parts are read with it
            cues[element, : len(_SHARED)] = row[: len(_SHARED)]
            cues[element : tree.end[element] if is_split else element + 1, start:stop] = row[len(_SHARED) :]
        start = stop
    return cues[np.where(tree.is_element[nodes], nodes, tree.parent[nodes])]


class CueEmbedding(nn.Sequential):
    def __init__(self, width: int, dropout: float):
        super().__init__(
            nn.Dropout(dropout), nn.Linear(_COUNT, _HIDDEN), nn.GELU(), nn.Dropout(dropout), nn.Linear(_HIDDEN, width)
        )

    def forward(self, cues: Tensor) -> Tensor:  # (..., cues) -> (..., width)
        return super().forward(cues / _ONE)
