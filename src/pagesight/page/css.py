"""Computed style values as numbers."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pagesight.page.tree import RenderTree, per_tree

DEFAULT_LINK_COLOUR = "rgb(0, 0, 238)"  # which links keep on a page that lacks its style sheets

_NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]?\d+)?")


def number(value: str, default: float = 0.0) -> float:
    """The first number in a value.

    >>> number("1.5px 0px"), number("normal", 400)
    (1.5, 400)
    """
    found = _NUMBER.search(value)
    return float(found[0]) if found else default


def rgba(value: str) -> tuple[float, float, float, float]:
    """Red, green and blue from 0 to 255, and alpha from 0 to 1, from any colour space.

    >>> rgba("rgba(255, 0, 10, 0.5)"), rgba("oklch(0.577 0.245 27.325)"), rgba("")
    ((255.0, 0.0, 10.0, 0.5), (231.0, 0.0, 11.0, 1.0), (0.0, 0.0, 0.0, 0.0))
    """
    numbers = [float(found) for found in _NUMBER.findall(value)]
    if "(" in value and not value.startswith("rgb"):
        numbers = _in_srgb(value)
    red, green, blue, alpha = (*numbers, 1.0)[:4] if len(numbers) >= 3 else (0.0,) * 4
    return red, green, blue, alpha


@lru_cache(maxsize=1024)
def _in_srgb(value: str) -> list[float]:
    from coloraide import Color  # slow to import, and most pages have no such colour

    if not (found := Color.match(value)):
        return []
    colour = found.color.convert("srgb").clip()  # as browsers paint a colour that the screen lacks
    return [*(float(round(255 * channel)) for channel in colour.coords(nans=False)), colour.alpha(nans=False)]


@per_tree
def font_sizes(tree: RenderTree) -> NDArray[np.float64]:
    return tree.map_style("font-size", number)


@per_tree
def struck_through(tree: RenderTree) -> NDArray[np.bool_]:
    """The line is drawn through all descendants, although the style is not inherited."""
    return tree.sum_down(tree.map_style("text-decoration-line", lambda value: "line-through" in value)) > 0


@per_tree
def unclipped_share(tree: RenderTree) -> NDArray[np.float64]:
    """How much of each box is left by the page's edges and by ancestors that cut off their overflow."""
    if not tree.has_layout:
        return np.zeros(len(tree))
    corners = np.hstack([tree.box[:, :2], tree.box[:, :2] + tree.box[:, 2:]]).astype(np.float64)
    clips = tree.map_style("overflow", lambda value: "hidden" in value or "clip" in value) & tree.is_element
    clips &= tree.depth > 1  # on html and body, overflow only stops the window from scrolling
    escapes = tree.map_style("position", lambda value: value == "fixed")
    page = (0, 0, tree.viewport[0], np.inf)
    window = np.tile(page, (len(tree), 1))
    for node in np.flatnonzero(clips | (escapes & tree.is_element)):  # preorder, so outer windows come first
        outer = window[node] = page if escapes[node] else window[node]
        if clips[node]:
            outer = (*np.maximum(outer[:2], corners[node, :2]), *np.minimum(outer[2:], corners[node, 2:]))
        window[node + 1 : tree.end[node]] = outer
    left = np.minimum(corners[:, 2:], window[:, 2:]) - np.maximum(corners[:, :2], window[:, :2])
    return left.clip(0).prod(axis=1) / np.maximum(tree.box[:, 2:].prod(axis=1), 1)


@per_tree
def are_painted(tree: RenderTree) -> NDArray[np.bool_]:
    """By node: whether it has a picture as its background."""
    return tree.map_style("background-image", lambda value: value.startswith("url(")) & tree.is_element
