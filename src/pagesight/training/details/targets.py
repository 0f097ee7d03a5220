"""Which of a page's members and containers a label makes right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.datasets.labels import Truth
from pagesight.models.details.assembly import size_of
from pagesight.models.details.lists import Survey
from pagesight.training.losses import IGNORED, RIGHT, WRONG
from pagesight.tree.address import find_xpath
from pagesight.values import FieldType, plain
from pagesight.values.members import closeness, identity

_LONG_LINE = 30  # letters; a shorter one may be in a text by chance


def member_grades(survey: Survey, truth: Truth | None) -> NDArray[Any]:
    """A copy of a right member outside the labelled containers is ignored, if it is long enough to be no accident."""
    if not truth:
        return np.full(len(survey.members), WRONG, dtype=float)
    said = [identity(survey.kind, member.value) for member in survey.members]
    is_long = np.array([len(text) >= _LONG_LINE for text in said], dtype=bool)
    if survey.kind == FieldType.LONG_TEXT:
        whole = plain("".join(map(str, truth.members)))
        matches = np.array([text in whole for text in said], dtype=bool)
    elif survey.kind == FieldType.TEXT:
        return _text_grades(survey, truth)
    else:
        wanted = {identity(survey.kind, member) for member in truth.members}
        matches = np.array([text in wanted for text in said], dtype=bool)
    if not len(parts := _labelled_containers(survey, truth)):
        return np.where(matches & (is_long | (survey.kind != FieldType.LONG_TEXT)), RIGHT, WRONG).astype(float)
    is_copy = matches & (is_long | (survey.kind == FieldType.PAIR)) & (survey.kind != FieldType.NAMED_LINK)
    return np.where(matches & survey.holds(parts).any(axis=0), RIGHT, np.where(is_copy, IGNORED, WRONG)).astype(float)


def _text_grades(survey: Survey, truth: Truth) -> NDArray[Any]:
    """For each true member, its closest readings in the labelled containers are right, and other close ones ignored."""
    close = closeness(survey.kind, [member.value for member in survey.members], truth.members)
    parts = _labelled_containers(survey, truth)
    inside = (close.T * survey.holds(parts).any(axis=0)).T if len(parts) else close
    is_right = ((inside > 0) & (inside == inside.max(axis=0, initial=0))).any(axis=1)
    return np.where(is_right, RIGHT, np.where(close.any(axis=1), IGNORED, WRONG)).astype(float)


def container_grades(survey: Survey, truth: Truth | None) -> NDArray[Any]:
    """From 0 to 1: how well each holds the whole answer, or one of its labelled parts, and little else."""
    grades = member_grades(survey, truth)
    right = grades == RIGHT
    if not truth or not right.any():
        return np.zeros(len(survey.containers))
    sizes = np.array([size_of(survey.kind, member.value) for member in survey.members], dtype=float)
    # Another reading of a right member, such as its inner pair, is no fault of its container.
    start, stop = survey.spans.T
    is_rival = ~right & ((start[:, None] < stop[right]) & (start[right] < stop[:, None])).any(axis=1)
    held = survey.held(sizes * ~is_rival)
    if survey.kind == FieldType.IMAGE:  # a page has several copies of a gallery, and one is enough
        found = survey.held(right)
        return (found / np.maximum(1, held) * np.minimum(1, found / len(truth.members)) ** 0.5) ** 2
    parts = [right, *(right & inside for inside in survey.holds(_labelled_containers(survey, truth)))]
    f1 = [2 * survey.held(sizes * part) / np.maximum(1, held + sizes[part].sum()) for part in parts]
    return np.max(f1, axis=0) ** 3


def _labelled_containers(survey: Survey, truth: Truth) -> NDArray[np.intp]:
    nodes = (find_xpath(survey.tree, path) for path in truth.containers)
    return np.array([node for node in nodes if node is not None], dtype=np.intp)
