"""A name and perhaps an address, such as a step of a trail of breadcrumbs."""

import re
from collections.abc import Iterator

from pagesight.fields.types.value_type import Regions, Search, ValueType, within
from pagesight.page import SEAM, Flow, RenderTree, has_tag
from pagesight.ranking.candidates import Candidate
from pagesight.values.image import absolute

_STEP = re.compile(r"(?:[^>›»→\\|/]|(?<=\S)[/|](?=\S))+")  # of a trail; a slash within a word parts nothing
_LONGEST_STEP = 250


def _members(tree: RenderTree, regions: Regions, _: Search) -> Iterator[Candidate]:
    """Each link, and each run of other text between links, lines and separators."""
    flow = Flow.whole(tree)
    in_link = tree.sum_down(has_tag(tree, "a")) > 0
    for link in within(tree, regions, tree.find("a")):
        attributes, text = tree.attributes[link], flow.text_of(link).strip(" >›»/|")
        name = text or attributes.get("aria-label") or attributes.get("title", "")
        if len(name) <= _LONGEST_STEP and any(map(str.isalnum, name)):
            step = {"name": " ".join(name.split())}
            yield Candidate(step, link, flow.span(link), {"is a link": True, "has no text": not text})
    for node in within(tree, regions, flow.pieces):
        if not in_link[node] and flow.stop[node] - flow.start[node] <= _LONGEST_STEP:
            for found in _STEP.finditer(flow.text, *flow.span(node)):
                if any(map(str.isalnum, found[0])):
                    yield Candidate({"name": found[0].strip(f" {SEAM}")}, tree.element_of(node), found.span())


def with_address(tree: RenderTree, step: Candidate) -> dict[str, str | None]:
    """Left until a step is chosen, since a page has hundreds of links."""
    link, _ = step.place
    target = tree.attributes[link].get("href", "#").strip() if tree.tag[link] == "a" else "#"
    leads_on = not target.lower().startswith(("#", "javascript:"))
    return {**step.value, "url": absolute(tree, target) if leads_on else None}


TYPE = ValueType(members=_members)
