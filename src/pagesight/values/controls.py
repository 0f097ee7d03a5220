"""Whether a control can be pressed."""

import re

import numpy as np

from pagesight.page import CHECKED, RenderTree, css
from pagesight.page.tree import per_tree

CHOICE_STATES = ("aria-checked", "aria-pressed", "aria-selected")

_DISABLED_CLASS = re.compile(r"(?:^|[\s_-])disabled(?:\s|$)")
_FILLS_WINDOW = 0.9


def is_enabled(tree: RenderTree, element: int) -> bool:
    """By the attributes, since Chromium disables every control of an MHTML page."""
    if "disabled" in tree.attributes[element] or _DISABLED_CLASS.search(tree.attributes[element].get("class", "")):
        return False
    for node in (element, *tree.ancestors(element)):
        attributes = tree.attributes[node]
        is_switched_off = "disabled" in attributes and tree.tag[node] in ("fieldset", "button")
        if is_switched_off or attributes.get("aria-disabled") == "true":
            return False
    return True


def is_covered(tree: RenderTree, element: int) -> bool | None:
    """Whether a click on its centre would hit something else. None where the order of drawing is unknown."""
    if tree.paint_order is None:
        return None
    # A modal dialog blocks the whole page through its backdrop, which is no node.
    modal = [node for node in tree.find("dialog") if tree.displayed[node] and tree.style(node, "position") == "fixed"]
    if modal and not any(tree.contains(node, element) for node in modal):
        return True
    nodes, (left, top, width, height) = np.arange(len(tree)), tree.box.T
    x, y = tree.box[element, :2] + tree.box[element, 2:] / 2
    is_related = ((nodes <= element) & (element < tree.end)) | ((element <= nodes) & (nodes < tree.end[element]))
    is_fixed = tree.sum_down(tree.map_style("position", lambda value: value == "fixed") & tree.is_element) > 0
    is_behind = tree.sum_down(tree.map_style("z-index", lambda value: value.startswith("-")) & tree.is_element) > 0
    # What is fixed and fills the window stays in the way however far the page is scrolled.
    spans_y = ((top <= y) & (y < top + height)) | (is_fixed & (height >= _FILLS_WINDOW * tree.viewport[1]) & (top < y))
    in_the_way = (
        (tree.is_element & tree.displayed & ~is_related & ~is_behind & (tree.paint_order > tree.paint_order[element]))
        & ((left <= x) & (x < left + width) & spans_y)
        & tree.map_style("visibility", lambda value: value == "visible")
        & tree.map_style("pointer-events", lambda value: value != "none")
        & tree.map_style("display", lambda value: value != "inline")  # whose box spans all its lines
    )
    return bool(in_the_way.any() and (in_the_way & (css.unclipped_share(tree) > 0.5)).any())


def is_chosen(tree: RenderTree, element: int) -> bool:
    attributes = tree.attributes[element]
    return CHECKED in attributes or any(attributes.get(key) == "true" for key in CHOICE_STATES)


@per_tree
def radio_labels(tree: RenderTree) -> dict[int, int]:
    """The radio button of each label that has one."""
    radios = [node for node in tree.find("input") if tree.attributes[node].get("type") == "radio"]
    by_id = {tree.attributes[node].get("for"): node for node in tree.find("label")} if radios else {}
    labels = (
        tree.parents[radio]
        if tree.tag[tree.parents[radio]] == "label"
        else by_id.get(tree.attributes[radio].get("id", ""))
        for radio in radios
    )
    return {label: radio for label, radio in zip(labels, radios, strict=True) if label is not None}
