"""A DevTools `DOMSnapshot` turned into a `RenderTree`."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.common.errors import ErrorCode, PageError
from pagesight.page import BUTTON_TYPES, CHECKED, CURRENT_SOURCE, STYLES, TEXT, RenderTree, Shadow
from pagesight.sources import limits

CAPTURE = "DOMSnapshot.captureSnapshot"
REQUEST = {"computedStyles": STYLES, "includePaintOrder": True}

_ELEMENT, _TEXT = 1, 3
_SHADOWS = {"open": Shadow.OPEN, "closed": Shadow.CLOSED}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def build_tree(snapshot: dict[str, Any], viewport: tuple[int, int]) -> RenderTree:
    """Reads the main document; frames are left out. The snapshot's first styles must be `STYLES`."""
    strings = [*_well_formed(snapshot["strings"]), ""]  # the empty string has the index -1
    document = snapshot["documents"][0]
    nodes, layout = document["nodes"], document["layout"]

    limits.check_text(sum(len(strings[shown]) for shown in layout["text"]))
    kept, parent = _preorder(nodes, strings)
    if not kept:
        raise PageError(ErrorCode.EMPTY, "the page has no content")
    place = np.full(len(nodes["parentIndex"]), -1)
    place[kept] = np.arange(len(kept))
    lower_names = {name: strings[name].lower() for name in set(nodes["nodeName"])}
    tag = [lower_names[nodes["nodeName"][node]] for node in kept]
    attributes = _attributes(nodes, strings, kept, place)

    # A pseudo-element has a second row for its text, and the first row of any node has its box.
    row_nodes = place[layout["nodeIndex"]]
    drawn, rows = np.unique(row_nodes, return_index=True)
    drawn, rows = drawn[drawn >= 0], rows[drawn >= 0]
    box = np.zeros((len(kept), 4), dtype=np.float32)
    box[drawn] = np.array(layout["bounds"], dtype=np.float32).reshape(-1, 4)[rows]
    paint_order = np.zeros(len(kept), dtype=np.int32)
    paint_order[drawn] = np.array(layout["paintOrders"], dtype=np.int32)[rows]
    style_ids = np.full((len(kept), len(STYLES)), -1)
    if len(drawn):
        style_ids[drawn] = [layout["styles"][row][: len(STYLES)] or [-1] * len(STYLES) for row in rows.tolist()]
    used_styles, style_ids = np.unique(style_ids, return_inverse=True)

    text = [strings[nodes["nodeValue"][node]] for node in kept]
    for node, shown in zip(row_nodes.tolist(), layout["text"], strict=True):
        if shown >= 0 and node >= 0 and tag[node][0] == ":":
            text[node] += strings[shown]
    for node, name in enumerate(tag):
        if name == "input" and attributes[node].get("type", "").lower() in BUTTON_TYPES:
            text[node] = attributes[node].get("value", "")
        elif name == TEXT and tag[parent[node]] == "style":
            text[node] = ""

    shadow = np.zeros(len(kept), dtype=np.int8)
    for node, kind in _rare(nodes, "shadowRootType", place):
        shadow[node] = _SHADOWS.get(strings[kind], Shadow.NONE)

    line_range, line_box = _lines(document, strings, row_nodes, text)
    tree = RenderTree(
        parent=np.array(parent, dtype=np.int32),
        tag=tag,
        text=text,
        attributes=attributes,
        shadow=shadow,
        displayed=_include_ancestors(drawn, parent, box),
        box=box,
        style_ids=style_ids.reshape(len(kept), -1).astype(np.int32),
        style_names=STYLES,
        style_values=[_shorten(strings[value]) for value in used_styles],
        line_range=line_range,
        line_box=line_box,
        viewport=viewport,
        url=strings[document["documentURL"]],
        base_url=strings[document["baseURL"]],
        paint_order=paint_order,
    )
    limits.check_shape(int(tree.is_element.sum()), int(tree.depth[tree.is_element].max()))
    return tree


def _well_formed(strings: list[str]) -> list[str]:
    """A script that cuts a text short can leave half of an emoji, which no encoding can write."""
    return [string if string.isascii() else _LONE_SURROGATE.sub("\ufffd", string) for string in strings]


def _preorder(nodes: dict[str, Any], strings: list[str]) -> tuple[list[int], list[int]]:
    """The snapshot's elements and texts in reading order, which puts `::after` last, and their new parents."""
    children: list[list[int]] = [[] for _ in nodes["parentIndex"]]
    pseudo = dict(zip(nodes["pseudoType"]["index"], nodes["pseudoType"]["value"], strict=True))
    for node, (parent, kind) in enumerate(zip(nodes["parentIndex"], nodes["nodeType"], strict=True)):
        if kind in (_ELEMENT, _TEXT) and (node not in pseudo or strings[pseudo[node]] == "before"):
            children[parent].append(node)
    for node, kind in pseudo.items():
        if strings[kind] == "after":
            children[nodes["parentIndex"][node]].append(node)

    kept: list[int] = []
    parents: list[int] = []
    stack = [(root, -1) for root in children[0][:1]]
    while stack:
        node, parent = stack.pop()
        if below := children[node]:
            here = len(kept)
            stack += [(child, here) for child in reversed(below)]
        kept.append(node)
        parents.append(parent)
    return kept, parents


def _attributes(
    nodes: dict[str, Any], strings: list[str], kept: list[int], place: NDArray[Any]
) -> list[dict[str, str]]:
    attributes = []
    for node in kept:
        pairs = nodes["attributes"][node]
        attributes.append({strings[pairs[i]]: strings[pairs[i + 1]] for i in range(0, len(pairs), 2)} if pairs else {})
    for node, address in _rare(nodes, "currentSourceURL", place):
        if strings[address] and not strings[address].startswith("data:"):
            attributes[node][CURRENT_SOURCE] = strings[address]
    for column in ("inputChecked", "optionSelected"):
        for node in place[nodes[column]["index"]].tolist():
            attributes[node][CHECKED] = ""
    return attributes


def _shorten(value: str) -> str:
    """Backgrounds embedded as data can be megabytes long, and nothing reads past their start."""
    return value[:200] if value.startswith('url("data:') else value


def _rare(nodes: dict[str, Any], column: str, place: NDArray[Any]) -> list[tuple[int, int]]:
    pairs = zip(place[nodes[column]["index"]].tolist(), nodes[column]["value"], strict=True)
    return [(node, value) for node, value in pairs if node >= 0]


def _include_ancestors(drawn: NDArray[Any], parent: list[int], box: NDArray[np.float32]) -> NDArray[np.bool_]:
    """An element with `display: contents` has no box, but is displayed where its children are."""
    displayed = np.zeros(len(parent), dtype=bool)
    displayed[drawn] = True
    boxless = ~displayed
    for node in drawn[boxless[np.array(parent)[drawn]]].tolist():
        while (outer := parent[node]) >= 0 and boxless[outer]:
            pair = box[[node, outer if displayed[outer] else node]]
            corner = pair[:, :2].min(axis=0)
            box[outer] = (*corner, *((pair[:, :2] + pair[:, 2:]).max(axis=0) - corner))
            displayed[outer] = True
            node = outer
    return displayed


def _lines(
    document: dict[str, Any], strings: list[str], row_nodes: NDArray[Any], text: list[str]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Line fragments, with offsets that count the characters of `text` where the snapshot counts UTF-16 units."""
    boxes, shown_text = document["textBoxes"], document["layout"]["text"]
    ranges, kept = [], []
    nodes = row_nodes[boxes["layoutIndex"]].tolist()
    for line, (node, row, start, length) in enumerate(
        zip(nodes, boxes["layoutIndex"], boxes["start"], boxes["length"], strict=True)
    ):
        if node < 0 or not text[node]:
            continue
        shown, stop = strings[shown_text[row]], start + length
        if not shown.isascii() and len(units := shown.encode("utf-16-le", "replace")) != 2 * len(shown):
            start, stop = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, stop))
        missing = max(0, len(text[node]) - len(shown))  # a styled first letter is drawn apart
        ranges.append((node, start and start + missing, min(stop + missing, len(text[node]))))
        kept.append(line)
    bounds = np.array(boxes["bounds"], dtype=np.float32).reshape(-1, 4)
    return np.array(ranges, dtype=np.int32).reshape(-1, 3), bounds[kept]
