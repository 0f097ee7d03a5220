"""Snapshots of the Web Traversal Library: HTML without its CSS, and each element's box and font in a file beside it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pagesight.common.errors import PagesightError
from pagesight.page import RenderTree
from pagesight.sources.documents import SavedHtml
from pagesight.sources.encoding import decode

_ID = "wtl-uid"
_STYLES = {
    "display": "display",
    "visibility": "visibility",
    "font-size": "font_size",
    "font-weight": "font_weight",
    "background-image": "background_image",
}


def document(folder: Path) -> SavedHtml:
    """The HTML was written as UTF-8, whatever it declares, and after its scripts had run."""
    source = folder / "source.html"
    html = decode(source.read_bytes(), html=False) if source.exists() else ""
    return SavedHtml(html, None, saved_from=str(_read(folder / "page_metadata.json", {}).get("url", "")))


def with_recorded_layout(tree: RenderTree, folder: Path) -> RenderTree:
    """The browser gives the tree's shape and text.

    Its layout and styles, made without the CSS, give way to the recorded ones.
    """
    recorded = {
        str(element.get("wtl_uid", element.get("attributes", {}).get(_ID))): element
        for element in _read(folder / "elements_metadata.json", [])
    }
    displayed, box, style_ids = np.zeros_like(tree.displayed), np.zeros_like(tree.box), np.zeros_like(tree.style_ids)
    displayed[0], values = True, {"": 0}
    columns = [tree.style_names.index(name) for name in _STYLES]
    attributes = [dict(node_attributes) for node_attributes in tree.attributes]
    for node, parent in enumerate(tree.parents[1:], 1):
        if not tree.is_element[node]:
            displayed[node], box[node], style_ids[node] = (
                displayed[parent] and tree.tag[node] == "#text",
                box[parent],
                style_ids[parent],
            )
        elif element := recorded.get(attributes[node].get(_ID, "")):
            place, size = element.get("location", {}), element.get("size", {})
            displayed[node] = (
                displayed[parent]
                and element.get("display") != "none"
                and tree.tag[node] not in ("script", "style", "noscript")
            )
            box[node] = place.get("x", 0), place.get("y", 0), size.get("width", 0), size.get("height", 0)
            style_ids[node, columns] = [
                values.setdefault(str(element.get(key) or ""), len(values)) for key in _STYLES.values()
            ]
            attributes[node] |= element.get("attributes", {})
        attributes[node] = {name: value for name, value in attributes[node].items() if not name.startswith("wtl-")}
    width = _read(folder / "page_metadata.json", {}).get("full_page_size", tree.viewport)[0]
    return replace(
        tree,
        attributes=attributes,
        displayed=displayed,
        box=box,
        style_ids=style_ids,
        style_values=list(values),
        line_range=tree.line_range[:0],
        line_box=tree.line_box[:0],
        viewport=(int(width), tree.viewport[1]),
        url=tree.url or None,
    )


def _read(path: Path, default: Any) -> Any:
    try:
        return json.loads(content) if path.exists() and (content := path.read_bytes().strip()) else default
    except ValueError as error:
        raise PagesightError(f"{path} is not JSON: {error}") from error
