"""From each token's probability to spans, and from those back to elements."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.page import Flow, RenderTree, Span
from pagesight.ranking.candidates import Candidate
from pagesight.training.datasets.hypertext import Hypertext
from pagesight.values import FieldType

_CONTROLS = ("a", "button", "input", "summary", "label")


def runs(chosen: NDArray[np.bool_]) -> list[Span]:
    """The ranges of tokens that are chosen without a gap. Windows play no part, so a span may cross their edges.

    >>> runs(np.array([True, True, False, True]))
    [(0, 2), (3, 4)]
    """
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def candidates(tree: RenderTree, kind: FieldType, probabilities: NDArray[Any], count: int) -> list[Candidate]:
    """Around each likely token, the part of its line that is at least half as likely."""
    text, flow = Hypertext.of(tree), Flow.of(tree)
    if kind == FieldType.IMAGE:
        left = np.where(text.flag("is_image"), probabilities, 0)
        return [
            Candidate(node=int(text.nodes[at]), score=float(left[at])) for at in np.argsort(-left)[:count] if left[at]
        ]

    is_read = text.ranges[:, 1] > text.ranges[:, 0]
    left = np.where(is_read | (kind == FieldType.ELEMENT), probabilities, 0)
    starts_line, found = text.flag("after_line_break"), list[Candidate]()
    while len(found) < count and left.any():
        peak = start = stop = int(left.argmax())
        while start > 0 and not starts_line[start] and left[start - 1] >= left[peak] / 2:
            start -= 1
        while stop + 1 < len(left) and not starts_line[stop + 1] and left[stop + 1] >= left[peak] / 2:
            stop += 1
        tokens = slice(start, stop + 1)
        first, last, score = int(text.nodes[tokens].min()), int(text.nodes[tokens].max()), float(left[peak])
        element = tree.element_of(tree.common_ancestor(first, last))
        if kind == FieldType.ELEMENT:
            found.append(Candidate(node=_control(tree, tree.element_of(int(text.nodes[peak]))), score=score))
        elif kind == FieldType.TEXT:  # a text that is cut inside one of its nodes is nearly always cut by mistake
            found.append(Candidate(node=element, score=score, span=(flow.start[first], flow.stop[last])))
        else:
            found.append(
                Candidate(
                    node=element, score=score, span=(int(text.ranges[tokens].min()), int(text.ranges[tokens].max()))
                )
            )
        left[tokens] = 0
    return found


def _control(tree: RenderTree, element: int) -> int:
    return next((node for node in (element, *tree.ancestors(element)) if tree.tag[node] in _CONTROLS), element)
