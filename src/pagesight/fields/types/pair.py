"""A name with its value, such as a specification, in every way that a page may set them side by side."""

import re
from collections.abc import Iterator

from pagesight.fields.types.value_type import Regions, Search, ValueType, element_around, lines_within
from pagesight.page import Flow, RenderTree, Span
from pagesight.ranking.candidates import Candidate

Pair = tuple[Span, Span, str]  # the name, the value, and the form that they stand in

_LONGEST_NAME, _LONGEST_VALUE = 80, 700
_ON_A_LINE = re.compile(
    rf"^(?:[-•*·–✓✔] ?)?([^\n:：]{{2,{_LONGEST_NAME}}})(?::(?!//|\d\d\b)|：)([^\n]{{1,{_LONGEST_VALUE}}})$",
    re.MULTILINE,
)


def _members(tree: RenderTree, regions: Regions, _: Search) -> Iterator[Candidate]:
    flow = Flow.whole(tree)
    for name, value, form in _pairs(tree, regions):
        pair = {"name": flow.read(name).rstrip(" :："), "value": flow.read(value).lstrip(" :：")}
        features: dict[str, float] = {
            form: True,
            "name's length": len(pair["name"]),
            "value's length": len(pair["value"]),
        }
        features |= {
            "name has digits": any(map(str.isdecimal, pair["name"])),
            "value's lines": flow.text.count("\n", *value),
        }
        features["value has a colon"] = pair["value"].count(":")
        if pair["name"] and pair["value"]:
            yield Candidate(pair, element_around(tree, (name[0], value[1])), (name[0], value[1]), features)


def _pairs(tree: RenderTree, regions: Regions) -> list[Pair]:
    """They may overlap: a model chooses."""
    found: dict[Span, Pair] = {}
    on_lines = (
        (line.span(1), line.span(2), "has a colon on its line") for line in lines_within(tree, regions, _ON_A_LINE)
    )
    for name, value, form in (*_of_elements(tree, regions), *on_lines):
        if name[1] - name[0] <= _LONGEST_NAME and value[1] - value[0] <= _LONGEST_VALUE:
            found.setdefault((name[0], value[1]), (name, value, form))
    return list(found.values())


def _of_elements(tree: RenderTree, regions: Regions) -> Iterator[Pair]:
    flow, parts = Flow.whole(tree), _parts_with_text(tree, regions)

    def pair(nodes: list[int], form: str) -> Pair:
        return flow.span(nodes[0]), (flow.start[nodes[1]], flow.stop[nodes[-1]]), form

    for parent, children in parts.items():
        tags = [tree.tag[child] for child in children]
        if len(children) < 2:
            continue
        if "dt" in tags:
            terms = [place for place, tag in enumerate(tags) if tag == "dt"]
            runs = (children[start:stop] for start, stop in zip(terms, [*terms[1:], len(tags)], strict=True))
            yield from (pair(run, "is a definition") for run in runs if len(run) > 1)
        elif len(children) == 2:
            yield pair(children, "is a row" if tree.tag[parent] == "tr" else "is two elements")
        else:
            if tags[0] != tags[1] or tree.tag[parent] in ("tr", "li") or flow.text_of(children[0]).endswith(":"):
                yield pair(children, "is an element and the rest")
            if len(children) % 2 == 0 and (tree.tag[parent] == "tr" or _take_turns(tree, children)):
                yield from (pair(children[place : place + 2], "takes turns") for place in range(0, len(children), 2))


def _parts_with_text(tree: RenderTree, regions: Regions) -> dict[int, list[int]]:
    """Each element's children, less those that are empty or only a mark."""
    flow, parts = Flow.whole(tree), dict[int, list[int]]()
    for node in (node for region in regions for node in range(region + 1, tree.ends[region])):
        start, stop = flow.start[node], flow.stop[node]
        if stop > start and (stop - start > 2 or flow.text[start:stop].strip(":：-–•|")):
            parts.setdefault(tree.parents[node], []).append(node)
    return parts


def _take_turns(tree: RenderTree, children: list[int]) -> bool:
    looks = [(tree.tag[child], tree.attributes[child].get("class")) for child in children]
    return len(set(looks[::2])) == 1 and looks[0] != looks[1]


TYPE = ValueType(members=_members)
