"""Features of every node: how it looks, and how it sits in the tree."""

import re
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.measures import count_alike
from pagesight.fields.features.view import PageView
from pagesight.page import CHECKED, RenderTree, css, has_tag
from pagesight.page.cards import in_linked_cards, leads_away
from pagesight.page.tree import per_tree
from pagesight.products.notices import notices
from pagesight.ranking.table import Columns, Table
from pagesight.values.controls import CHOICE_STATES, is_chosen, radio_labels

_TAG_GROUPS = {
    "h1": ("h1",),
    "h2": ("h2",),
    "small heading": ("h3", "h4", "h5", "h6"),
    "link": ("a",),
    "button": ("button",),
    "form": ("form",),
    "header": ("header",),
    "nav": ("nav",),
    "footer": ("footer", "aside"),
    "main": ("main",),
    "list item": ("li",),
    "table": ("table",),
    "choice": ("label", "select"),
    "bold": ("b", "strong", "ins"),
}

_MAY_BE_SELECTED = re.compile(r"(?:selected|active|checked|current|on)(?![a-z-])")  # several times faster than the next
_SELECTED = re.compile(rf"(?<![a-z])(?<!not.){_MAY_BE_SELECTED.pattern}")


@per_tree
def node_features(tree: RenderTree) -> Table:
    page = PageView.of(tree)
    return Table.of(_looks(page) | _structure(page))


def _looks(page: PageView) -> Columns:
    tree = page.tree
    x, y, width, height = tree.box.T
    right_to_left = tree.style(page.heading, "direction") == "rtl"
    x = tree.viewport[0] - x - width if right_to_left else x
    sizes = css.font_sizes(tree)
    lightness, saturation, redness = tree.map_style("color", _of_ink).T
    usual_size = _median(sizes.take(page.flow.pieces)) if page.flow.pieces else 16
    link_colours = [tree.style(link, "color") for link in tree.find("a")[:50]]
    return {
        "left": x / tree.viewport[0],
        "centre": (x + width / 2) / tree.viewport[0],
        "top": y,
        "top share": y / max(1, (y + height).max()),
        "width": width,
        "height": height,
        "area": width * height,
        "aspect": width / np.maximum(height, 1),
        "unclipped": css.unclipped_share(tree),
        "font size": sizes,
        "font size against the usual": sizes / max(1, usual_size),
        "weight": tree.map_style("font-weight", css.number),
        "struck": css.struck_through(tree),
        "lightness": lightness,
        "saturation": saturation,
        "redness": redness,
        "fill": tree.map_style("background-color", _fill),
        "border": tree.map_style("border-width", css.number),
        "block": tree.map_style("display", lambda value: not value.startswith("inline")),
        "transparent": _is_within(tree, "opacity", "0"),
        "fixed": _is_within(tree, "position", "fixed"),
        "absolute": _is_within(tree, "position", "absolute"),
        "has layout": np.full(len(tree), tree.has_layout),
        "default links": np.full(len(tree), link_colours.count(css.DEFAULT_LINK_COLOUR) / max(1, len(link_colours))),
    }


def _median(values: NDArray[Any]) -> float:
    """NumPy's takes ten times as long for so few values."""
    ordered = np.sort(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def _of_ink(colour: str) -> tuple[float, float, float]:
    red, green, blue, _ = css.rgba(colour)
    return (red + green + blue) / 3, max(red, green, blue) - min(red, green, blue), red - max(green, blue)


def _fill(colour: str) -> float:
    *channels, alpha = css.rgba(colour)
    return alpha * (255 - min(channels))


def _is_within(tree: RenderTree, style: str, value: str) -> NDArray[np.bool_]:
    """By node: whether it, or an element around it, has the value."""
    has_it = tree.map_style(style, value.__eq__) & tree.is_element
    return tree.sum_down(has_it) > 0 if has_it.any() else has_it


def _structure(page: PageView) -> Columns:
    tree = page.tree
    # Cards and menu entries repeat one pattern of tags and classes, and the page's subject does not.
    kind = _kinds(tree)
    kinds = (kind.max() + 1) | 1  # odd, so that no part is lost where a huge page's numbers overflow
    pattern = (kind * kinds + kind[tree.up]) * kinds + kind[tree.up[tree.up]]
    shown = tree.displayed & tree.is_element
    repeats, earlier = count_alike(np.where(shown, pattern, -1))
    twins, earlier_twins = count_alike(np.where(shown, kind * len(tree) + tree.up, -1))
    images = tree.sum_up(has_tag(tree, "img") & tree.displayed)
    is_card = shown & (twins > 2) & (images > 0) & (page.length < 500)

    columns: Columns = {name: tree.sum_down(has_tag(tree, *tags)) for name, tags in _TAG_GROUPS.items()}
    columns |= {
        "depth": tree.depth,
        "elements inside": page.size,
        "images inside": images,
        "repeats": repeats[page.element],
        "earlier repeats": earlier[page.element],
        "in a card": tree.sum_down(is_card),
        "in a later twin": tree.sum_down(shown & (earlier_twins > 0) & (page.length < 500)),
        "leads away": tree.sum_down(leads_away(tree)),
        "in the chosen option": _chosen(page),
        "in a chosen tile": _chosen_tiles(tree),
        "in a linked card": in_linked_cards(tree) & ~in_linked_cards(tree)[page.heading],
        "after a notice that it has gone": _after_notices(page, ("gone",)),
        "after a notice that it is sold out": _after_notices(page, ("sold out", "later")),
    }
    links, outer = tree.sum_up(leads_away(tree) & tree.displayed), page.element
    for level in range(1, 5):
        outer = tree.up[outer]
        columns |= {f"text {level} up": page.length[outer], f"twins {level} up": twins[outer]}
        if level % 2 == 0:
            columns |= {
                f"images {level} up": images[outer],
                f"links {level} up": links[outer],
                f"width {level} up": tree.box[outer, 2],
            }
    return columns


def _kinds(tree: RenderTree) -> NDArray[np.intp]:
    """A number for each pair of a tag and a first class."""
    numbers = {"": 0}

    def number_of(classes: str) -> int:
        return numbers.setdefault(classes.partition(" ")[0], len(numbers))

    first_class = tree.map_attribute("class", number_of, int)
    return tree.tag_numbers * len(numbers) + first_class


def _chosen(page: PageView) -> NDArray[Any]:
    """1 inside the label of a radio button that is checked, and -1 inside that of one that is not."""
    tree, marks = page.tree, np.zeros(len(page.tree))
    for label, radio in radio_labels(tree).items():
        marks[label] = 1 if CHECKED in tree.attributes[radio] else -1
    return tree.sum_down(marks)


def _chosen_tiles(tree: RenderTree) -> NDArray[Any]:
    """Above zero inside a choice that its state or class marks as chosen, and below zero inside its siblings."""
    marks = np.zeros(len(tree))
    classed = np.flatnonzero(tree.map_attribute("class", _is_selected, bool)).tolist()
    for node in sorted({*tree.having(*CHOICE_STATES), *classed}):
        attributes = tree.attributes[node]
        if node and tree.end[node] - node < 40:
            has_state = not attributes.keys().isdisjoint(CHOICE_STATES)
            if not has_state or is_chosen(tree, node):
                siblings = [
                    child
                    for child in islice(tree.children(tree.parents[node]), 20)
                    if tree.tag[child] == tree.tag[node]
                ]
                marks[siblings] = np.where(marks[siblings], marks[siblings], -1)
                marks[node] = len(siblings) > 1
            else:
                marks[node] = -1
    return tree.sum_down(marks)


@lru_cache(maxsize=50_000)
def _is_selected(classes: str) -> bool:
    return bool(_MAY_BE_SELECTED.search(classes := classes.lower()) and _SELECTED.search(classes))


def _after_notices(page: PageView, kinds: tuple[str, ...]) -> NDArray[Any]:
    """How far each node stands after the first such notice near the heading, or -1."""
    start, starts = page.flow.start[page.heading], page.flow.spans[:, 0]
    found = (span[1] for kind, span in notices(page.tree, start - 200, start + 1000) if kind in kinds)
    return np.maximum(starts - next(found, len(page.flow.text) + 1), -1)
