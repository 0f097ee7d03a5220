"""How other programs find a node again: XPaths and CSS selectors."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from pagesight.page.flow import has_tag
from pagesight.page.tree import RenderTree, Shadow, per_tree

_STEP = re.compile(r"([^\[\]/]+)(?:\[(\d+)\])?")
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
# Frameworks mint ids and classes like `ember1234` anew on each visit, and toggle others with the page's state.
_UNSTABLE_NAME = re.compile(r"\d{3}|^(is|has)-|active|hover|focus|load|lazy|visible|animat|current|selected")


def xpath(tree: RenderTree, node: int) -> str:
    """Absolute, with a position at each step, and `*[n]` for elements that XPath cannot name in an HTML page."""
    steps = []
    foreign = False
    for element in reversed([node, *tree.ancestors(node)]):
        tag = tree.tag[element]
        foreign = foreign or tag in ("svg", "math")
        name = "*" if foreign or not _PLAIN_NAME.fullmatch(tag) else tag
        steps.append(f"/{name}[{bisect_left(_elements(tree, tree.parents[element], name), element) + 1}]")
        foreign = foreign and tag != "foreignobject"
    return "".join(steps)


def find_xpath(tree: RenderTree, path: str) -> int | None:
    """The element at an absolute XPath of names and positions."""
    node = -1
    for step in path.removeprefix("/").split("/"):
        if not (parsed := _STEP.fullmatch(step)):
            return None
        matches, position = _elements(tree, node, parsed[1].lower()), int(parsed[2] or 1)
        if not 1 <= position <= len(matches):
            return None
        node = matches[position - 1]
    return node


def selector(tree: RenderTree, node: int) -> str | None:
    """A selector for Playwright's `locator` that matches this element alone. None inside a closed shadow tree."""
    steps: list[str] = []
    while node > 0:
        if tree.shadow.item(node) == Shadow.CLOSED:
            return None
        if name := next(_unique_names(tree, node), None):
            return " > ".join([name, *reversed(steps)])
        step, node = _step(tree, node)
        steps.append(step)
    return " > ".join(["html", *reversed(steps)])


@per_tree
def _elements(tree: RenderTree, parent: int, name: str) -> list[int]:
    """Remembered, since each item of a long list would go through all its siblings again."""
    children = tree.children(parent) if parent >= 0 else [0]
    return [child for child in children if name in ("*", tree.tag[child]) and tree.is_element[child]]


def _unique_names(tree: RenderTree, node: int) -> Iterator[str]:
    """Simple selectors that match the element alone, best first.

    Names are compared in lower case, since a page in quirks mode matches ids and classes in any case.
    """
    tag, attributes = tree.tag[node], tree.attributes[node]
    if not _PLAIN_NAME.fullmatch(tag):
        return
    if _is_stable(name := attributes.get("id", "")) and _ids(tree)[name.lower()] == 1:
        yield f"#{name}"
    for name in filter(_is_stable, attributes.get("class", "").split()):
        if _class_names(tree, tag)[name.lower()] == 1:
            yield f"{tag}.{name}"
    if len(tree.find(tag)) == 1:
        yield tag


def _is_stable(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name)) and not _UNSTABLE_NAME.search(name)


@per_tree
def _ids(tree: RenderTree) -> Counter[str]:
    return Counter(map(str.lower, tree.by_attribute["id"].values))


@per_tree
def _class_names(tree: RenderTree, tag: str) -> Counter[str]:
    classes = tree.by_attribute["class"]
    has_the_tag = tree.tag_numbers.take(classes.nodes) == tree.tags[tag]
    return Counter(" ".join(compress(classes.values, has_the_tag.tolist())).lower().split())


def _step(tree: RenderTree, node: int) -> tuple[str, int]:
    """A selector for the element among its siblings, and the node that Playwright takes for its parent.

    To Playwright, a shadow host's children are both the top of its shadow tree and the nodes slotted into it.
    Only the latter have a parent element, which `* > *` tests.
    """
    parent, tag = tree.parents[node], tree.tag[node]
    name = tag if _PLAIN_NAME.fullmatch(tag) and not _are_in_svg(tree)[parent] else "*"
    position = bisect_left(_elements(tree, parent, name), node) + 1
    if _is_slotted(tree, node):
        slot = tree.attributes[node].get("slot")
        assigned = f"[slot={json.dumps(slot, ensure_ascii=False)}]" if slot else ':is(:not([slot]), [slot=""])'
        return f"{name}:nth-child({position} of * > {name}{assigned})", _host(tree, parent)
    if tree.shadow[node] and (tree.shadow[node] != tree.shadow[parent] or _hosts_a_slot(tree, parent)):
        return f"{name}:nth-child({position} of {name}:not(* > *))", parent
    return f"{name}:nth-{'child' if name == '*' else 'of-type'}({position})", parent


@per_tree
def _are_in_svg(tree: RenderTree) -> NDArray[np.bool_]:
    return tree.sum_down(has_tag(tree, "svg")) > 0


def _is_slotted(tree: RenderTree, node: int) -> bool:
    slot = tree.parents[node]
    in_slot = tree.tag[slot] == "slot" and bool(tree.shadow[slot])
    return in_slot and tree.attributes[node].get("slot", "") == tree.attributes[slot].get("name", "")


def _host(tree: RenderTree, node: int) -> int:
    """The host of the shadow tree that `node` was written in.

    Snapshots mark none, but nested ones are custom elements.
    """
    while node > 0:
        parent = tree.parents[node]
        if _is_slotted(tree, node):
            parent = _host(tree, parent)
        elif tree.shadow[parent] != tree.shadow[node] or "-" in tree.tag[parent]:
            return parent
        node = parent
    return 0


def _hosts_a_slot(tree: RenderTree, node: int) -> bool:
    return any(tree.contains(node, slot) and _host(tree, slot) == node for slot in tree.find("slot"))
