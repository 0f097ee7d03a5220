"""Which of a page's candidates a label makes right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.assembly import size_of
from pagesight.fields.lists import ListPool
from pagesight.fields.parts import Parts
from pagesight.fields.types.element import CONTROLS
from pagesight.page import Flow, RenderTree
from pagesight.page.address import find_xpath
from pagesight.training.datasets.labels import Truth
from pagesight.training.datasets.scoring import has_value
from pagesight.training.examples import Example
from pagesight.training.losses import IGNORED, RIGHT, WRONG
from pagesight.values import FieldType, plain, read_value
from pagesight.values.members import closeness, identity

_LONG_LINE = 30  # letters; a shorter one may be in a text by chance


def grade_parts(example: Example, tree: RenderTree, field: str, kind: FieldType, parts: Parts) -> NDArray[np.int8]:
    """An unlabelled copy of the right value is ignored. So is a page whose label no candidate can meet."""
    nodes, spans = parts.nodes, parts.spans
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


def member_grades(pool: ListPool, truth: Truth | None) -> NDArray[Any]:
    """A copy of a right member outside the labelled containers is ignored, if it is long enough to be no accident."""
    if not truth:
        return np.full(len(pool.members), WRONG, dtype=float)
    said = [identity(pool.kind, member.value) for member in pool.members]
    is_long = np.array([len(text) >= _LONG_LINE for text in said], dtype=bool)
    if pool.kind == FieldType.LONG_TEXT:
        whole = plain("".join(map(str, truth.members)))
        matches = np.array([text in whole for text in said], dtype=bool)
    elif pool.kind == FieldType.TEXT:
        return _text_grades(pool, truth)
    else:
        wanted = {identity(pool.kind, member) for member in truth.members}
        matches = np.array([text in wanted for text in said], dtype=bool)
    if not len(parts := _labelled_containers(pool, truth)):
        return np.where(matches & (is_long | (pool.kind != FieldType.LONG_TEXT)), RIGHT, WRONG).astype(float)
    is_copy = matches & (is_long | (pool.kind == FieldType.PAIR)) & (pool.kind != FieldType.NAMED_LINK)
    return np.where(matches & pool.holds(parts).any(axis=0), RIGHT, np.where(is_copy, IGNORED, WRONG)).astype(float)


def _text_grades(pool: ListPool, truth: Truth) -> NDArray[Any]:
    """For each true member, its closest readings in the labelled containers are right, and other close ones ignored."""
    close = closeness(pool.kind, [member.value for member in pool.members], truth.members)
    parts = _labelled_containers(pool, truth)
    inside = (close.T * pool.holds(parts).any(axis=0)).T if len(parts) else close
    is_right = ((inside > 0) & (inside == inside.max(axis=0, initial=0))).any(axis=1)
    return np.where(is_right, RIGHT, np.where(close.any(axis=1), IGNORED, WRONG)).astype(float)


def container_grades(pool: ListPool, containers: NDArray[np.intp], truth: Truth | None) -> NDArray[Any]:
    """From 0 to 1: how well each holds the whole answer, or one of its labelled parts, and little else."""
    grades = member_grades(pool, truth)
    right = grades == RIGHT
    if not truth or not right.any():
        return np.zeros(len(containers))
    sizes = np.array([size_of(pool.kind, member.value) for member in pool.members], dtype=float)
    # Another reading of a right member, such as its inner pair, is no fault of its container.
    start, stop = pool.spans.T
    is_rival = ~right & ((start[:, None] < stop[right]) & (start[right] < stop[:, None])).any(axis=1)
    held = pool.held(containers, sizes * ~is_rival)
    if pool.kind == FieldType.IMAGE:  # a page has several copies of a gallery, and one is enough
        found = pool.held(containers, right)
        return (found / np.maximum(1, held) * np.minimum(1, found / len(truth.members)) ** 0.5) ** 2
    parts = [right, *(right & inside for inside in pool.holds(_labelled_containers(pool, truth)))]
    f1 = [2 * pool.held(containers, sizes * part) / np.maximum(1, held + sizes[part].sum()) for part in parts]
    return np.max(f1, axis=0) ** 3


def _labelled_containers(pool: ListPool, truth: Truth) -> NDArray[np.intp]:
    nodes = (find_xpath(pool.tree, path) for path in truth.containers)
    return np.array([node for node in nodes if node is not None], dtype=np.intp)
