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
from pagesight.page.naming import nodes_by_value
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
    ink, paper = (tree.map_style(name, css.rgba) for name in ("color", "background-color"))
    usual_size = np.median(sizes[page.flow.pieces]) if page.flow.pieces else 16
    is_on = lambda name, test: tree.sum_down(tree.map_style(name, test) & tree.is_element) > 0  # noqa: E731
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
        "lightness": ink[:, :3].mean(axis=1),
        "saturation": np.ptp(ink[:, :3], axis=1),
        "redness": ink[:, 0] - ink[:, 1:3].max(axis=1),
        "fill": paper[:, 3] * (255 - paper[:, :3].min(axis=1)),
        "border": tree.map_style("border-width", css.number),
        "block": tree.map_style("display", lambda value: not value.startswith("inline")),
        "transparent": is_on("opacity", lambda value: value == "0"),
        "fixed": is_on("position", lambda value: value == "fixed"),
        "absolute": is_on("position", lambda value: value == "absolute"),
        "has layout": np.full(len(tree), tree.has_layout),
        "default links": np.full(
            len(tree), np.mean([tree.style(a, "color") == "rgb(0, 0, 238)" for a in tree.find("a")[:50]] or [False])
        ),
    }


def _structure(page: PageView) -> Columns:
    tree = page.tree
    # Cards and menu entries repeat one pattern of tags and classes, and the page's subject does not.
    kind = _kinds(tree)
    kinds = kind.max() + 1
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
    first_class, numbers = [0] * len(tree), {"": 0}
    for classes, nodes in nodes_by_value(tree, "class").items():
        number = numbers.setdefault(classes.partition(" ")[0], len(numbers))
        for node in nodes:
            first_class[node] = number
    return np.unique(tree.tag_numbers * len(numbers) + first_class, return_inverse=True)[1]


def _chosen(page: PageView) -> NDArray[Any]:
    """1 inside the label of a radio button that is checked, and -1 inside that of one that is not."""
    tree, marks = page.tree, np.zeros(len(page.tree))
    for label, radio in radio_labels(tree).items():
        marks[label] = 1 if CHECKED in tree.attributes[radio] else -1
    return tree.sum_down(marks)


def _chosen_tiles(tree: RenderTree) -> NDArray[Any]:
    """Above zero inside a choice that its state or class marks as chosen, and below zero inside its siblings."""
    marks = np.zeros(len(tree))
    classed = (
        node for classes, nodes in nodes_by_value(tree, "class").items() if _is_selected(classes) for node in nodes
    )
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
