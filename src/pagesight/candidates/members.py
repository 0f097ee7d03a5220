"""The members that a list or a long text could be made of, also in closed tabs, and the containers that hold them."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.pairs import find_pairs
from pagesight.tree import SEAM, Flow, RenderTree, Span, has_tag
from pagesight.tree.tree import per_tree
from pagesight.values import FieldType, read_value
from pagesight.values.image import absolute, background_address, image_address, picture_addresses
from pagesight.values.pictures import PICTURE_FILE, asked_width, picture_key

_STEP = re.compile(r"(?:[^>›»→\\|/]|(?<=\S)[/|](?=\S))+")  # of a trail; a slash within a word parts nothing
_LONGEST_STEP = 250
_LONGEST_BLOCK, _MOST_LINES = 1200, 4
_MOST = 6000


class Member(NamedTuple):
    value: Any
    node: int  # the element that holds it
    span: Span  # in the whole text
    features: Mapping[str, float] = MappingProxyType({})


def find_members(tree: RenderTree, kind: FieldType, *, widely: bool = False) -> list[Member]:
    """In the order of the page. `widely` adds texts that run over several lines."""
    finders = {
        FieldType.LONG_TEXT: _lines,
        FieldType.TEXT: _lines_and_links,
        FieldType.PAIR: _pairs,
        FieldType.NAMED_LINK: _steps,
        FieldType.IMAGE: _pictures,
    }
    found = finders[kind](tree) if kind in finders else _simple_values(tree, kind)
    if widely and kind == FieldType.TEXT:
        found = [*found, *_blocks(tree)]
    return sorted(found, key=lambda member: (member.span[0], member.node))[:_MOST]


def find_containers(tree: RenderTree, members: list[Member]) -> NDArray[np.intp]:
    """The elements that hold members. Of those that hold the same ones, the innermost stands for all."""
    held = tree.sum_up(np.bincount([member.node for member in members], minlength=len(tree)))
    wraps = np.zeros(len(tree), dtype=bool)
    wraps[tree.parent[1:][(held == held[tree.parent])[1:]]] = True
    return np.flatnonzero((held > 0) & ~wraps)


def element_around(tree: RenderTree, span: Span) -> int:
    flow = Flow.whole(tree)
    return tree.element_of(tree.common_ancestor(flow.node_at(span[0]), flow.node_at(span[1] - 1)))


@per_tree
def _lines(tree: RenderTree) -> list[Member]:
    flow = Flow.whole(tree)
    spans = [line.span() for line in re.finditer(r"[^\n]+", flow.text) if any(map(str.isalnum, line[0]))]
    return [Member(flow.read(span), element_around(tree, span), span) for span in spans]


def _lines_and_links(tree: RenderTree) -> list[Member]:
    """A list may also run along one line, with an element for each entry."""
    flow, lines = Flow.whole(tree), _lines(tree)
    whole = {line.span for line in lines}
    inner = {flow.span(node): node for tag in ("li", "span", "a") for node in tree.find(tag)}
    parts = (
        Member(flow.read(span), node, span, {"is part of a line": True})
        for span, node in inner.items()
        if span not in whole and 1 < span[1] - span[0] < _LONGEST_STEP and flow.text.find("\n", *span) < 0
    )
    return [*lines, *parts]


def _blocks(tree: RenderTree) -> Iterator[Member]:
    """One member may be a row of cells, or have a title above its text."""
    flow = Flow.whole(tree)
    is_short = tree.is_element & (flow.lengths > 3) & (flow.lengths < _LONGEST_BLOCK)
    for span, node in {flow.span(node): node for node in np.flatnonzero(is_short).tolist()}.items():
        if 0 < (breaks := flow.text.count("\n", *span)) < _MOST_LINES:
            yield Member(flow.read(span), node, span, {"value's lines": breaks})


def _pairs(tree: RenderTree) -> Iterator[Member]:
    flow = Flow.whole(tree)
    for name, value, form in find_pairs(tree):
        pair = {"name": flow.read(name).rstrip(" :："), "value": flow.read(value).lstrip(" :：")}
        features = {form: True, "name's length": len(pair["name"]), "value's length": len(pair["value"])}
        features |= {
            "name has digits": any(map(str.isdecimal, pair["name"])),
            "value's lines": flow.text.count("\n", *value),
        }
        features["value has a colon"] = pair["value"].count(":")
        if pair["name"] and pair["value"]:
            yield Member(pair, element_around(tree, (name[0], value[1])), (name[0], value[1]), features)


def _steps(tree: RenderTree) -> Iterator[Member]:
    """Each link, and each run of other text between links, lines and separators."""
    flow = Flow.whole(tree)
    in_link = (tree.sum_down(has_tag(tree, "a")) > 0).tolist()
    for link in tree.find("a"):
        attributes, text = tree.attributes[link], flow.text_of(link).strip(" >›»/|")
        name = text or attributes.get("aria-label") or attributes.get("title", "")
        if len(name) <= _LONGEST_STEP and any(map(str.isalnum, name)):
            step = {"name": " ".join(name.split())}
            yield Member(step, link, flow.span(link), {"is a link": True, "has no text": not text})
    for node in flow.pieces:
        if not in_link[node] and flow.stop[node] - flow.start[node] <= _LONGEST_STEP:
            for found in _STEP.finditer(flow.text, *flow.span(node)):
                if any(map(str.isalnum, found[0])):
                    yield Member({"name": found[0].strip(f" {SEAM}")}, tree.element_of(node), found.span())


def _pictures(tree: RenderTree) -> Iterator[Member]:
    """Each at the largest size that its element, or the link around it, names."""
    flow = Flow.whole(tree)
    painted = tree.map_style("background-image", lambda value: value.startswith("url(")) & tree.is_element
    for node in sorted({*tree.find("img"), *np.flatnonzero(painted).tolist()}):
        if address := image_address(tree, node):
            others = [other for other in picture_addresses(tree, node) if picture_key(other) == picture_key(address)]
            largest = max([address, *others], key=asked_width)
            yield Member(largest, node, flow.span(node), {"is a background": bool(background_address(tree, node))})
    for link in tree.find("a"):
        target = tree.attributes[link].get("href", "").strip()
        if PICTURE_FILE.search(target.partition("?")[0]) and (address := absolute(tree, target)):
            yield Member(address, link, flow.span(link), {"is a link": True})


def _simple_values(tree: RenderTree, kind: FieldType) -> Iterator[Member]:
    """Amounts, dates and controls are read from the displayed text."""
    displayed = Flow.of(tree)
    if kind in (FieldType.LINK, FieldType.ELEMENT):
        nodes = [*tree.find("a"), *(tree.find("button") if kind == FieldType.ELEMENT else ())]
    else:
        nodes = list(dict.fromkeys(map(tree.element_of, displayed.pieces)))
    readings = (read_value(tree, kind, node) for node in nodes)
    for reading in {
        reading.span if kind != FieldType.LINK else reading.node: reading for reading in readings if reading
    }.values():
        yield Member(reading.value, reading.node, Flow.whole(tree).span(reading.node))


def with_address(tree: RenderTree, step: Member) -> dict[str, str | None]:
    """Left until a step is chosen, since a page has hundreds of links."""
    target = tree.attributes[step.node].get("href", "#").strip() if tree.tag[step.node] == "a" else "#"
    leads_on = not target.lower().startswith(("#", "javascript:"))
    return {**step.value, "url": absolute(tree, target) if leads_on else None}


def as_paragraphs(tree: RenderTree, lines: list[Member]) -> str:
    """An empty line parts paragraphs. List items, rows and the lines of one paragraph follow each other directly."""
    parts = [lines[0].value]
    for before, line in pairwise(lines):
        around = tree.common_ancestor(before.node, line.node)
        is_one_block = tree.tag[around] in ("ul", "ol", "li", "dl", "table", "tbody", "p") or around in (
            before.node,
            line.node,
        )
        parts += (" " if tree.tag[around] == "tr" else "\n" if is_one_block else "\n\n", line.value)
    return "".join(parts)
