"""HTML to a `RenderTree` with turbohtml, which follows the same parsing standard as Chromium."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urljoin

import numpy as np
import turbohtml
from turbohtml import Document, Element, Namespace, Text

from pagesight.common.addresses import is_url
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.options import VIEWPORT
from pagesight.page import BUTTON_TYPES, CHECKED, STYLES, TEXT, RenderTree, Shadow
from pagesight.page.markup import canonical_address
from pagesight.page.plain.linked_styles import Sheets, hidden_and_struck
from pagesight.page.plain.styles import LONGEST_STYLE, NAMES, Look, embedded_rules, look_of
from pagesight.page.rendering import as_fetched
from pagesight.sources import limits, mhtml
from pagesight.sources.documents import Archive, SavedHtml

Styling = Callable[[Document], dict[Element, str]]

_CHILDREN_UNSEEN = frozenset(("select", "textarea", "iframe", "video", "audio", "canvas", "object"))
_CHILDREN_LEFT_OUT = frozenset(("style", "template"))
_WITH_STATES = frozenset(("input", "option", "dialog", "details"))
_UNUSUAL = _CHILDREN_UNSEEN | _CHILDREN_LEFT_OUT | _WITH_STATES
_INLINE = frozenset(("inline", "inline-block", "inline-flex", "inline-grid", "inline-table", "contents", "ruby"))
# turbohtml splits the values of these attributes into lists.
_TOKEN_LISTS = frozenset("rel rev headers accesskey dropzone accept-charset archive sizes sandbox".split())
_NOTEWORTHY = _TOKEN_LISTS | {"style", "hidden", "dir"}
_NO_ATTRIBUTES: dict[str, str] = {}
_ROW = 6  # cells for each node
_HIDDEN = 0  # the number of the look of what is not displayed


class _Scope(NamedTuple):
    """The tree that a node was written in."""

    kind: Shadow
    light: list[Any]  # the children of its host, which its slots show
    outer: "_Scope | None"


def parse(document: SavedHtml | Archive, base_url: str | None = None, sheets: Sheets | None = None) -> RenderTree:
    """With `sheets`, a fetched page is read with those that it links to."""
    if isinstance(document, Archive):
        tree = _Builder().build(mhtml.page_html(document.content), scripting=False)
        url, fetched, folder = document.url if is_url(document.url or "") else None, None, None
        if len(tree) <= 3:
            raise PageError(ErrorCode.EMPTY, "the MHTML archive holds no page")
    else:
        fetched = document.fetched
        styling = (
            partial(hidden_and_struck, address=fetched.url, sheets=sheets) if fetched and sheets is not None else None
        )
        tree = _Builder().build(document.html, scripting=True, styling=styling)
        url, folder = fetched.url if fetched else document.saved_from, document.path and document.path.as_uri()
    url = base_url or url
    # A browser that saves a page points its addresses at the folder, so they do not exist on the site.
    is_in_folder = isinstance(document, SavedHtml) and document.saved_from and "_files/" in document.html
    home = (is_in_folder and folder) or url or canonical_address(tree) or folder
    bases = (tree.attributes[node] for node in _find(tree, "base"))
    declared = next((base["href"] for base in bases if "href" in base), "")
    try:
        base = urljoin(home or "", declared.strip())
    except ValueError:
        base = home or ""
    return as_fetched(replace(tree, url=url, base_url=base or None), fetched)


def _find(tree: RenderTree, tag: str) -> list[int]:
    """Most pages lack the tag, and then need no index of tags, which the tree's final copy would build again."""
    return tree.find(tag) if tag in tree.tag else []


class _Builder:
    """Its loop runs for every node of every page, so the usual element takes the shortest way through it."""

    def __init__(self) -> None:
        self.cells: list[Any] = []  # row by row: each node's parent, tag, text, attributes, shadow and look's number
        self.looks = [Look(), Look()]  # by number. The first stands for no look, and the second is the root's parent's
        self.is_block = [False, True]
        self.numbers: dict[Look, int] = {}
        self.derived: dict[tuple[str, str, int], int] = {}  # from a tag, its declarations and its parent's look
        self.rules: dict[Element, str] = {}
        self.elements, self.has_shadows = 0, False

    def build(self, html: str, *, scripting: bool, styling: Styling | None = None) -> RenderTree:
        # Chromium's archives mark a shadow tree in a way of their own, so both kinds are left as templates.
        document = turbohtml.parse(html, positions=False, scripting=scripting, allow_declarative_shadow_roots=False)
        self.rules = embedded_rules(document)
        for element, declarations in styling(document).items() if styling else ():
            self.rules[element] = self.rules.get(element, "") + declarations
        self.has_shadows = bool(document.select_one("template[shadowrootmode], template[shadowmode]"))
        self._add([document.root], -1, 1, None, 0)
        parent, tag, text, attributes, shadow, look = (self.cells[column::_ROW] for column in range(_ROW))

        values, columns = {"": 0}, list(map(STYLES.index, NAMES))
        table = np.zeros((len(self.looks), len(STYLES)), dtype=np.int32)
        table[1:, columns] = [[values.setdefault(value, len(values)) for value in known] for known in self.looks[1:]]
        rows = np.array(look)
        return replace(
            RenderTree.empty(),
            parent=np.array(parent, dtype=np.int32),
            tag=tag,
            text=text,
            attributes=attributes,
            shadow=np.array(shadow, dtype=np.int8),
            displayed=rows != _HIDDEN,
            box=np.zeros((len(rows), 4), dtype=np.float32),
            style_ids=table.take(rows, axis=0),
            style_values=list(values),
            viewport=VIEWPORT,
        )

    def _add(
        self,
        children: Iterable[Any],
        parent: int,
        outer: int,
        scope: _Scope | None,
        depth: int,
        is_folded: bool = False,
    ) -> None:
        """`outer` is the parent's look. A folded <details> shows only its summary."""
        cells, rules, shadow = self.cells, self.rules, scope.kind if scope else 0
        # Like Chromium's snapshot, the tree has white space only where it could part two words.
        starts_line = not outer or self.is_block[outer]
        for node in children:
            if (kind := type(node)) is not Element:
                if kind is Text and (text := node.data) and not (starts_line and text.isspace()):
                    cells += (parent, TEXT, text, _NO_ATTRIBUTES, shadow, outer)
                    starts_line = not outer
                continue
            self.elements += 1
            if depth > limits.MAX_DEPTH or self.elements > limits.MAX_ELEMENTS:
                limits.check_shape(self.elements, depth)
            tag, attributes, text = node.tag.lower(), node.attrs.copy(), ""
            declarations = rules.get(node, "")
            if "class" in attributes:
                attributes["class"] = node.attr("class")
            if not _NOTEWORTHY.isdisjoint(attributes):
                attributes.update({name: node.attr(name) for name in _TOKEN_LISTS.intersection(attributes)})
                declarations = _with_attributes(declarations, attributes)
            is_unusual = tag in _UNUSUAL
            if is_unusual and tag in _WITH_STATES:
                text, declarations = _apply_state(tag, attributes, declarations)
            look = _HIDDEN
            if outer and not (is_folded and tag != "summary"):
                key = (tag, declarations, outer)
                if (look := self.derived.get(key, -1)) < 0:
                    look = self.derived[key] = self._number(look_of(tag, declarations, self.looks[outer]))
                starts_line = self.is_block[look] if look else starts_line
            here = len(cells) // _ROW
            cells += (parent, tag, text, attributes, shadow, look)
            if is_unusual or self.has_shadows:
                self._add_unusual_children(node, here, look, scope, depth)
            elif len(node):
                self._add(node, here, look, scope, depth + 1)

    def _add_unusual_children(self, node: Element, here: int, look: int, scope: _Scope | None, depth: int) -> None:
        _, tag, _, attributes, _, _ = self.cells[-_ROW:]
        if tag not in _CHILDREN_LEFT_OUT or (tag == "template" and node.namespace != Namespace.HTML):
            children, scope = _flattened(tag, attributes, list(node), scope) if self.has_shadows else (node, scope)
            is_folded = tag == "details" and "open" not in attributes
            self._add(children, here, _HIDDEN if tag in _CHILDREN_UNSEEN else look, scope, depth + 1, is_folded)

    def _number(self, look: Look) -> int:
        if look.display == "none":
            return _HIDDEN
        if look not in self.numbers:
            self.numbers[look] = len(self.looks)
            self.looks.append(look)
            self.is_block.append(look.display not in _INLINE)
        return self.numbers[look]


_NOT_DISPLAYED = "display:none"


def _with_attributes(declarations: str, attributes: dict[str, str]) -> str:
    """The declarations of an element's rules, with what its attributes add."""
    if "hidden" in attributes:
        return _NOT_DISPLAYED
    if "style" in attributes:
        declarations = f"{declarations};{attributes['style']}"
    if "dir" in attributes:
        declarations = f"direction:{attributes['dir'].lower()};{declarations}"
    return declarations[-LONGEST_STYLE:]


def _apply_state(tag: str, attributes: dict[str, str], declarations: str) -> tuple[str, str]:
    """Marks a chosen control as the browser's snapshot does. Gives a button's label, and the declarations."""
    kind = attributes.get("type", "").lower() if tag in ("input", "option") else None
    if kind is not None and ("checked" in attributes or "selected" in attributes):
        attributes[CHECKED] = ""
    is_hidden = (tag == "input" and kind == "hidden") or (tag == "dialog" and "open" not in attributes)
    return attributes.get("value", "") if kind in BUTTON_TYPES else "", _NOT_DISPLAYED if is_hidden else declarations


def _flattened(
    tag: str, attributes: dict[str, str], children: list[Any], scope: _Scope | None
) -> tuple[Iterable[Any], _Scope | None]:
    """What an element shows: its declared shadow tree, the nodes that are slotted into it, or its children."""
    for template in (child for child in children if type(child) is Element and child.tag == "template"):
        if mode := template.attr("shadowrootmode") or template.attr("shadowmode"):
            light = [other for other in children if other != template]
            content = next(iter(template), ())
            return content, _Scope(Shadow.CLOSED if mode == "closed" else Shadow.OPEN, light, scope)
    if tag == "slot" and scope:
        name = attributes.get("name", "")
        if slotted := [node for node in scope.light if ((type(node) is Element and node.attr("slot")) or "") == name]:
            return slotted, scope.outer
    return children, scope
