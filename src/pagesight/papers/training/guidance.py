"""Not in either paper: what the default model's candidates add to a page's labels."""

from collections.abc import Mapping

import numpy as np

from pagesight.models.store import default_model
from pagesight.models.weights_file import Step
from pagesight.page import RenderTree
from pagesight.papers.neural.cues import described
from pagesight.papers.neural.network import Guidance
from pagesight.training.examples import Example
from pagesight.training.grading import grade_parts
from pagesight.training.losses import RIGHT, WRONG
from pagesight.values import FieldType

_RIVALS = 3  # for each field


def guidance_for(example: Example, tree: RenderTree, kinds: Mapping[str, FieldType]) -> Guidance:
    guidance, default = Guidance([], [], []), default_model()
    for name, kind in kinds.items():
        right = harmless = labelled = example.targets(tree, name)
        if labelled is not None and kind in described(tree):
            candidates, table = described(tree)[kind]
            grades = grade_parts(example, tree, name, kind, candidates)
            elements = np.array(list(map(tree.element_of, candidates.nodes.tolist())), dtype=int)
            if right_ones := elements[grades == RIGHT].tolist():
                right, harmless = right_ones, [*labelled, *elements[grades != WRONG].tolist()]
            if default.card.fields.get(name) == kind and (shortlister := default.rankers[Step.FIRST, name].shortlister):
                scores = shortlister.forest(table)[grades == WRONG]
                guidance.rivals.extend(elements[grades == WRONG][np.argsort(-scores)[:_RIVALS]].tolist())
        guidance.targets.append(right)
        guidance.harmless.append(harmless or [])
    return guidance
