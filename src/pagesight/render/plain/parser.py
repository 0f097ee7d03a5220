"""HTML to a `RenderTree` with Lexbor, which follows the same parsing standard as Chromium."""

from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urljoin

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from pagesight.common.addresses import is_url
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.options import VIEWPORT
from pagesight.render.plain.styles import LONGEST_STYLE, NAMES, Look, embedded_rules, look_of
from pagesight.sources import limits, mhtml
from pagesight.sources.documents import Archive, SavedHtml
from pagesight.tree import BUTTON_TYPES, CHECKED, STYLES, TEXT, RenderTree, Shadow
from pagesight.tree.markup import canonical_address

_CHILDREN_UNSEEN = frozenset(("select", "textarea", "iframe", "video", "audio", "canvas", "object"))
_INLINE = frozenset(("inline", "inline-block", "inline-flex", "inline-grid", "inline-table", "contents", "ruby"))
_NO_ATTRIBUTES: dict[str, str] = {}


class _Scope(NamedTuple):
    """The tree that a node was written in."""

    kind: Shadow
    light: list[Any]  # the children of its host, which its slots show
    outer: "_Scope | None"


def parse(document: SavedHtml | Archive, base_url: str | None = None) -> RenderTree:
    if isinstance(document, Archive):
        tree = _Builder().build(mhtml.page_html(document.content), scripting=False)
        url, fetched, folder = document.url if is_url(document.url or "") else None, None, None
        if len(tree) <= 3:
            raise PageError(ErrorCode.EMPTY, "the MHTML archive holds no page")
    else:
        tree, fetched = _Builder().build(document.html, scripting=True), document.fetched
        url, folder = fetched.url if fetched else document.saved_from, document.path and document.path.as_uri()
    url = base_url or url
    # A browser that saves a page points its addresses at the folder, so they do not exist on the site.
    is_in_folder = isinstance(document, SavedHtml) and document.saved_from and "_files/" in document.html
    home = (is_in_folder and folder) or url or canonical_address(tree) or folder
    declared = next(
        (tree.attributes[node]["href"] for node in tree.find("base") if "href" in tree.attributes[node]), ""
    )
    try:
        base = urljoin(home or "", declared.strip())
    except ValueError:
        base = home or ""
    tree = replace(tree, url=url, base_url=base or None)
    return fetched.stamp(tree) if fetched else tree


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[tuple[int, str, str, dict[str, str], int, int]] = []  # parent, ..., shadow, look
        self.looks: dict[Look | None, int] = {None: 0}  # None: not displayed
        self.rules: dict[int, str] = {}
        self.elements, self.has_shadows = 0, False

    def build(self, html: str, *, scripting: bool) -> RenderTree:
        document = LexborHTMLParser(html, scripting=scripting)
        self.rules = embedded_rules(document) if "<style" in html or "<STYLE" in html else {}
        self.has_shadows = "shadowrootmode" in html or "shadowmode" in html
        self._add([document.root], -1, Look(), None, 0)
        parent, tag, text, attributes, shadow, look = zip(*self.nodes, strict=True)

        values = {"": 0}
        table = np.zeros((len(self.looks), len(STYLES)), dtype=np.int32)
        for known, row in self.looks.items():
            if known:
                table[row, list(map(STYLES.index, NAMES))] = [values.setdefault(value, len(values)) for value in known]
        rows = np.array(look)
        return replace(
            RenderTree.empty(),
            parent=np.array(parent, dtype=np.int32),
            tag=list(tag),
            text=list(text),
            attributes=list(attributes),
            shadow=np.array(shadow, dtype=np.int8),
            displayed=rows > 0,
            box=np.zeros((len(rows), 4), dtype=np.float32),
            style_ids=table[rows],
            style_values=list(values),
            viewport=VIEWPORT,
        )

    def _add(self, children: Any, parent: int, outer: Look | None, scope: _Scope | None, depth: int) -> None:
        nodes, shadow, outer_row = self.nodes, scope.kind if scope else 0, self.looks.setdefault(outer, len(self.looks))
        # Like Chromium's snapshot, the tree has white space only where it could part two words.
        starts_line = not outer or outer.display not in _INLINE
        for node in children:
            tag = node.tag or "-"
            if tag[0] == "-":
                if tag == "-text" and (text := node.text_content) and not (starts_line and text.isspace()):
                    nodes.append((parent, TEXT, text, _NO_ATTRIBUTES, shadow, outer_row))
                    starts_line = not outer
                continue
            self.elements += 1
            if depth > limits.MAX_DEPTH or self.elements > limits.MAX_ELEMENTS:
                limits.check_shape(self.elements, depth)
            tag, attributes, text = tag.lower(), node.attributes, ""
            if None in attributes.values():
                attributes = {name: value or "" for name, value in attributes.items()}
            if tag in ("input", "option"):
                if "checked" in attributes or "selected" in attributes:
                    attributes[CHECKED] = ""
                text = attributes.get("value", "") if attributes.get("type", "").lower() in BUTTON_TYPES else ""
            look = outer and self._look(node, tag, attributes, outer, parent)
            here, starts_line = len(nodes), look.display not in _INLINE if look else starts_line
            nodes.append((parent, tag, text, attributes, shadow, self.looks.setdefault(look, len(self.looks))))
            if tag != "style" and (node.first_child is not None or tag == "slot"):
                below, inner = node.iter(include_text=True), scope
                if self.has_shadows:
                    below, inner = _flattened(tag, attributes, list(below), scope)
                self._add(below, here, None if tag in _CHILDREN_UNSEEN else look, inner, depth + 1)

    def _look(self, node: Any, tag: str, attributes: dict[str, str], outer: Look, parent: int) -> Look | None:
        if (
            "hidden" in attributes
            or (tag == "input" and attributes.get("type", "").lower() == "hidden")
            or (tag == "dialog" and "open" not in attributes)
            or (
                parent >= 0
                and self.nodes[parent][1] == "details"
                and tag != "summary"
                and "open" not in self.nodes[parent][3]
            )
        ):
            return None
        declarations = attributes.get("style", "")
        if self.rules:
            declarations = f"{self.rules.get(node.mem_id, '')};{declarations}"
        if "dir" in attributes:
            declarations = f"direction:{attributes['dir'].lower()};{declarations}"
        look = look_of(tag, declarations[-LONGEST_STYLE:], outer)
        return None if look.display == "none" else look


def _flattened(
    tag: str, attributes: dict[str, str], children: list[Any], scope: _Scope | None
) -> tuple[list[Any], _Scope | None]:
    """What an element shows: its declared shadow tree, the nodes that are slotted into it, or its children."""
    for child in children:
        given = child.attributes if child.tag == "template" else {}
        if mode := given.get("shadowrootmode") or given.get("shadowmode"):
            root = LexborHTMLParser(f"<body>{child.html.partition('>')[2].removesuffix('</template>')}").body
            light = [other for other in children if other is not child]
            inner = _Scope(Shadow.CLOSED if mode == "closed" else Shadow.OPEN, light, scope)
            return list(root.iter(include_text=True)) if root else [], inner
    if tag == "slot" and scope:
        name = attributes.get("name", "")
        slotted = [
            node for node in scope.light if ((node.is_element_node and node.attributes.get("slot")) or "") == name
        ]
        if slotted:
            return slotted, scope.outer
    return children, scope
