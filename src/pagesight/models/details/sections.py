"""Features of any part of a page, shown or hidden: its place, its topics, and what its text is like."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted.features.measures import Columns, each, word_set
from pagesight.models.boosted.features.nodes import node_features
from pagesight.models.details.topics import TOPICS, named_topics, topics_of
from pagesight.models.lexicon import as_bits, nearest_above
from pagesight.products.declared import declared
from pagesight.products.declared_details import declared_description
from pagesight.tree import Flow, RenderTree, has_tag
from pagesight.tree.cards import in_linked_cards
from pagesight.tree.tree import per_tree

_LOOKS = (
    *("left", "top", "top share", "width", "height", "unclipped", "font size against the usual", "weight", "fixed"),
    *("has layout", "default links", "h1", "h2", "small heading", "link", "button", "form", "header", "nav", "footer"),
    *("main", "list item", "table", "choice", "bold", "depth", "elements inside", "images inside", "repeats"),
    *("earlier repeats", "in a card", "in a later twin", "twins 1 up", "twins 2 up"),
)
_HEADINGS = ("h2", "h3", "h4", "h5", "h6", "summary", "caption", "legend")
_LONGEST_HEADING = 45
_LEVELS = 8  # of ancestors whose attributes count


@dataclass(frozen=True)
class Lines:
    """The lines of the whole text."""

    starts: NDArray[np.intp]  # followed by the text's end
    texts: list[str]
    topics: NDArray[np.uint8]  # (lines, topics), of those that are short enough for a heading
    heading: NDArray[np.intp]  # for each, the last line up to it that is a heading or names a topic
    running: dict[str, NDArray[Any]]  # measures, summed from the first line on

    def holding(self, offsets: NDArray[np.intp]) -> NDArray[np.intp]:
        return (np.searchsorted(self.starts, offsets, side="right") - 1).clip(0, len(self.texts) - 1)

    def covering(self, spans: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each span's first line, and the line after its last."""
        start, stop = spans.T
        return self.holding(start), self.holding(np.maximum(start, stop - 1)) + 1


def section_features(
    tree: RenderTree, nodes: NDArray[np.intp], spans: NDArray[np.intp], anchors: Mapping[str, int | None]
) -> Columns:
    """`spans` are in the whole text. `anchors` are the elements that the model has pointed at."""
    by_node = node_features(tree)
    columns = {name: by_node[name][nodes] for name in _LOOKS}
    columns |= {name: column[nodes] for name, column in _of_nodes(tree).items()}
    columns |= _of_text(tree, spans) | _topics(tree, nodes, spans)
    for name, anchor in anchors.items():
        columns |= {f"{measure} @{name}": column for measure, column in _beside(tree, nodes, spans, anchor).items()}
    return columns


@per_tree
def lines_of(tree: RenderTree) -> Lines:
    flow = Flow.whole(tree)
    texts = flow.text.split("\n")
    lengths = np.array(list(map(len, texts)))
    starts = np.append(0, lengths + 1).cumsum()
    topics = as_bits([topics_of(text) if len(text) <= _LONGEST_HEADING else 0 for text in texts], len(TOPICS))
    first_nodes = np.array([*flow.pieces, 0])[np.searchsorted(flow.piece_starts, starts[:-1])]
    is_heading = (tree.sum_down(has_tag(tree, *_HEADINGS)) > 0)[first_nodes]
    names_a_section = topics[:, : TOPICS.index("trail")].any(axis=1) & (lengths <= 30)
    heading = np.maximum.accumulate(np.where(is_heading | names_a_section, np.arange(len(texts)), 0))

    words = list(map(word_set, texts))
    word_counts = np.maximum(1, each(len, words))
    title, summary = word_set(tree.title), word_set(" ".join(declared(tree).meta.get("description", ())))
    described = word_set(declared_description(tree))

    def shares(reference: frozenset[str]) -> Any:
        return each(len, map(reference.intersection, words)) / word_counts if reference else -1

    def having(pattern: str) -> list[bool]:
        return list(map(bool, map(re.compile(pattern).search, texts)))

    measures = {
        "long lines": lengths > 100,
        "short lines": lengths < 25,
        "sentences": [text.endswith((".", "!", "。")) for text in texts],
        "questions": ["?" in text for text in texts],
        "colons": [":" in text or "：" in text for text in texts],
        "numbers": having(r"\d"),
        "prices": having(r"[$€£¥₹₽]|\d[.,]\d\d\b"),
        "separators": having("[>›»/]"),
        "code": ['":' in text or "</" in text for text in texts],
        "headings": is_heading,
        "repeated lines": np.array([*map(Counter(texts).get, texts)]) > 1,
        "words of the title": shares(title),
        "words of the summary": shares(summary),
        "words of the declared description": shares(described),
    }
    running = {name: np.append(0, np.asarray(values) * (lengths + 1)).cumsum() for name, values in measures.items()}
    return Lines(starts, texts, topics, heading, running)


@per_tree
def _of_nodes(tree: RenderTree) -> Columns:
    flow = Flow.whole(tree)
    length = flow.lengths
    text = np.where(tree.is_element, 0, length)

    def share(inside: NDArray[np.bool_]) -> NDArray[np.float64]:
        return tree.sum_up(text * inside) / np.maximum(1, tree.sum_up(text))

    up = np.maximum(tree.parent, 0)
    return {
        "displayed": tree.displayed,
        "displayed share": share(tree.displayed),
        "in a linked card": in_linked_cards(tree),
        "share of its parent": length / np.maximum(1, length[up]),
        "share of its grandparent": length / np.maximum(1, length[up[up]]),
        "links inside": tree.sum_up(has_tag(tree, "a")),
        "controls inside": tree.sum_up(has_tag(tree, "button", "input", "select", "textarea")),
        "is a list": has_tag(tree, "ul", "ol", "dl"),
        "is a paragraph": has_tag(tree, "p"),
        **{
            f"share in {name}": share(tree.sum_down(has_tag(tree, *tags)) > 0)
            for name, tags in {
                "links": ("a",),
                "paragraphs": ("p",),
                "list items": ("li",),
                "tables": ("table", "dl"),
                "controls": ("button", "label"),
            }.items()
        },
    }


def _of_text(tree: RenderTree, spans: NDArray[np.intp]) -> Columns:
    lines = lines_of(tree)
    first, last = lines.covering(spans)
    of_lines, length = lines.starts[last] - lines.starts[first], spans[:, 1] - spans[:, 0]
    return {
        "length": length,
        "lines": last - first,
        "length of a line": of_lines / (last - first),
        "share of its lines": length / of_lines,
        "share of the page": length / lines.starts[-1],
        "place in the page": spans[:, 0] / lines.starts[-1],
        "lines after a heading": first - lines.heading[first],
        **{f"share of {name}": (sums[last] - sums[first]) / of_lines for name, sums in lines.running.items()},
    }


def _topics(tree: RenderTree, nodes: NDArray[np.intp], spans: NDArray[np.intp]) -> Columns:
    lines, above = lines_of(tree), nearest_above(named_topics(tree), tree, nodes, _LEVELS)
    first, last = lines.covering(spans)
    in_attributes, in_lines = _running_topics(tree)
    views = {
        "above": above,
        "in its heading": lines.topics[lines.heading[first]],
        "inside": np.minimum(3, in_attributes[tree.end[nodes]] - in_attributes[nodes + 1])
        + 4 * (in_lines[last] - in_lines[first]),
    }
    return {f"{topic} {view}": table[:, bit] for view, table in views.items() for bit, topic in enumerate(TOPICS)}


@per_tree
def _running_topics(tree: RenderTree) -> list[NDArray[np.int32]]:
    tables = named_topics(tree), lines_of(tree).topics
    return [np.cumsum(np.pad(table, ((1, 0), (0, 0))), axis=0, dtype=np.int32) for table in tables]


def _beside(tree: RenderTree, nodes: NDArray[np.intp], spans: NDArray[np.intp], anchor: int | None) -> Columns:
    chain = np.array([anchor or 0, *tree.ancestors(anchor or 0)])
    steps = ((chain <= nodes[:, None]) & (nodes[:, None] < tree.end[chain])).argmax(axis=1)
    columns = {
        "text after": spans[:, 0] - Flow.whole(tree).start[chain[0]],
        "nodes after": nodes - chain[0],
        "steps up": steps,
        "steps down": tree.depth[nodes] - tree.depth[chain[steps]],
        "share of the page around both": (tree.end[chain] - chain)[steps] / len(tree),
        "below": tree.box[nodes, 1] - tree.box[chain[0], 1],
        "beside": tree.box[nodes, 0] - tree.box[chain[0], 0],
    }
    return columns if anchor is not None else dict.fromkeys(columns, np.full(len(nodes), -1))
