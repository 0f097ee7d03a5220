"""A text of many lines, such as a description. Its lines are chosen like the members of a list."""

import re
from itertools import pairwise

from pagesight.fields.types.value_type import Regions, ValueType, element_around, lines_within
from pagesight.page import Flow, RenderTree
from pagesight.ranking.candidates import Candidate

_LINE = re.compile(r"[^\n]+")


def find_lines(tree: RenderTree, regions: Regions) -> list[Candidate]:
    flow = Flow.whole(tree)
    spans = [line.span() for line in lines_within(tree, regions, _LINE) if any(map(str.isalnum, line[0]))]
    return [Candidate(flow.read(span), element_around(tree, span), span) for span in spans]


def as_paragraphs(tree: RenderTree, lines: list[Candidate]) -> str:
    """An empty line parts paragraphs. List items, rows and the lines of one paragraph follow each other directly."""
    parts = [lines[0].value]
    for before, line in pairwise(lines):
        around = tree.common_ancestor(before.place[0], line.place[0])
        is_one_block = tree.tag[around] in ("ul", "ol", "li", "dl", "table", "tbody", "p") or around in (
            before.place[0],
            line.place[0],
        )
        parts += (" " if tree.tag[around] == "tr" else "\n" if is_one_block else "\n\n", line.value)
    return "".join(parts)


TYPE = ValueType(members=lambda tree, regions, _: find_lines(tree, regions))
