"""Not in either paper: what the default model's candidates add to a page's labels."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from pagesight.models import load_model
from pagesight.papers.neural.cues import described
from pagesight.papers.neural.network import Guidance
from pagesight.training.boosted.targets import grade
from pagesight.training.examples import Example
from pagesight.training.losses import RIGHT, WRONG
from pagesight.tree import RenderTree
from pagesight.values import FieldType

_RIVALS = 3  # for each field


def guidance_for(example: Example, tree: RenderTree, kinds: Mapping[str, FieldType]) -> Guidance:
    guidance, default = Guidance([], [], []), _default_model()
    for name, kind in kinds.items():
        right = harmless = labelled = example.targets(tree, name)
        if labelled is not None and kind in described(tree):
            candidates, table = described(tree)[kind]
            grades = grade(example, tree, name, kind, candidates.nodes, candidates.spans)
            elements = np.array(list(map(tree.element_of, candidates.nodes.tolist())), dtype=int)
            if right_ones := elements[grades == RIGHT].tolist():
                right, harmless = right_ones, [*labelled, *elements[grades != WRONG].tolist()]
            if default.card.fields.get(name) == kind:
                scores = default.shortlisters[name](table)[grades == WRONG]
                guidance.rivals.extend(elements[grades == WRONG][np.argsort(-scores)[:_RIVALS]].tolist())
        guidance.targets.append(right)
        guidance.harmless.append(harmless or [])
    return guidance


@cache
def _default_model() -> Any:
    return load_model("default")
