"""Which of a page's candidates a label makes right."""

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.displayed import CONTROLS
from pagesight.datasets.labels import Truth
from pagesight.datasets.scoring import has_value
from pagesight.training.examples import Example
from pagesight.training.losses import IGNORED, RIGHT, WRONG
from pagesight.tree import Flow, RenderTree
from pagesight.values import FieldType, plain, read_value


def grade(
    example: Example, tree: RenderTree, field: str, kind: FieldType, nodes: NDArray[np.intp], spans: NDArray[np.intp]
) -> NDArray[np.int8]:
    """An unlabelled copy of the right value is ignored. So is a page whose label no candidate can meet."""
    targets, truth = example.targets(tree, field), example.page.fields.get(field)
    if truth and truth.members:  # of a short list, any member is right
        wanted, flow = set(map(plain, truth.members)), Flow.of(tree)
        right = np.array([plain(flow.read(span)) in wanted for span in spans.tolist()], dtype=bool)
        return np.where(right, RIGHT, WRONG if right.any() else IGNORED).astype(np.int8)
    if not targets or not truth:
        return np.full(len(nodes), IGNORED if targets is None else WRONG, dtype=np.int8)
    if kind == FieldType.ELEMENT:
        targets = [
            next((outer for outer in (target, *tree.ancestors(target)) if tree.tag[outer] in CONTROLS), target)
            for target in targets
        ]
    inside = np.any([(target <= nodes) & (nodes < tree.end[target]) for target in targets], axis=0)
    around = np.any([(nodes <= target) & (target < tree.end[nodes]) for target in targets], axis=0)

    if kind == FieldType.ELEMENT:
        pressable = np.array([tree.tag[node] in (*CONTROLS, "input") for node in nodes], dtype=bool)
        right, acceptable = inside & (around | pressable), inside
    else:
        shown = [str(reading.value) for target in targets if (reading := read_value(tree, kind, target))]
        truth = Truth(
            values=(*truth.values, *(shown if kind in (FieldType.IMAGE, FieldType.LINK) or not truth.values else ()))
        )
        longest = 2 * max(map(len, truth.values), default=0) + 20 + 300 * (kind == FieldType.LINK)
        readings = (
            read_value(tree, kind, node, (start, stop)) if stop - start < longest else None
            for node, (start, stop) in zip(nodes.tolist(), spans.tolist(), strict=True)
        )
        acceptable = np.array(
            [bool(reading and has_value(kind, reading.value, truth)) for reading in readings], dtype=bool
        )
        right = inside if kind == FieldType.IMAGE else acceptable & (inside | around)
    right = right if right.any() else acceptable
    return np.where(right, RIGHT, np.where(acceptable | ~right.any(), IGNORED, WRONG)).astype(np.int8)
