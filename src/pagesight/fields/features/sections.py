"""Features of any part of a page, shown or hidden: its place, its topics, and what its text is like."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.lexicon import Meanings
from pagesight.fields.features.measures import word_set
from pagesight.fields.features.nodes import node_features
from pagesight.fields.features.topics import TOPICS, named_topics, topics_of
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.cards import in_linked_cards
from pagesight.page.tree import per_tree
from pagesight.products.declared import declared
from pagesight.products.declared_details import declared_description
from pagesight.ranking.table import Columns, Table

Anchors = tuple[tuple[str, int | None], ...]  # each pointed field, with the element that the model has chosen

_LOOKS = (
    *("left", "top", "top share", "width", "height", "unclipped", "font size against the usual", "weight", "fixed"),
    *("has layout", "default links", "h1", "h2", "small heading", "link", "button", "form", "header", "nav", "footer"),
    *("main", "list item", "table", "choice", "bold", "depth", "elements inside", "images inside", "repeats"),
    *("earlier repeats", "in a card", "in a later twin", "twins 1 up", "twins 2 up"),
)
_HEADINGS = ("h2", "h3", "h4", "h5", "h6", "summary", "caption", "legend")
_LONGEST_HEADING = 45
_LEVELS = 8  # of ancestors whose attributes count
_TOPIC_COLUMNS = tuple(f"{topic} {view}" for view in ("above", "in its heading", "inside") for topic in TOPICS)
_SHARES = tuple(
    f"share of {name}"
    for name in (
        *("long lines", "short lines", "sentences", "questions", "colons", "numbers", "prices", "separators", "code"),
        *("headings", "repeated lines", "words of the title", "words of the summary"),
        "words of the declared description",
    )
)
_NUMBER, _CENTS = re.compile(r"\d").search, re.compile(r"[.,](?<=\d.)\d\d\b").search
_CURRENCY, _SEPARATOR = re.compile("[$€£¥₹₽]").search, re.compile("[>›»/]").search

_QUICK_OF_NODE = (
    *("top", "width", "header", "nav", "footer", "main", "table", "depth", "elements inside", "images inside"),
    "repeats",
    *("displayed share", "in a linked card", "share of its parent", "links inside", "controls inside", "is a list"),
    *("share in links", "share in paragraphs", "share in list items", "share in tables"),
)
_QUICK_BESIDE = ("nodes after", "steps up", "steps down")
_QUICK_TOPICS = (
    *("description", "features", "specifications", "reviews", "delivery", "related", "trail", "home", "menu", "tabs"),
    *("gallery", "thumbnail"),
)


class Lines:
    """The lines of the whole text."""

    def __init__(self, tree: RenderTree):
        flow = Flow.whole(tree)
        self.texts = flow.text.split("\n")
        self.lengths = np.fromiter(map(len, self.texts), np.intp, len(self.texts))
        self.starts = np.append(0, self.lengths + 1).cumsum()  # followed by the text's end
        topics = [topics_of(text) if len(text) <= _LONGEST_HEADING else 0 for text in self.texts]
        self.topics = Meanings(topics, len(TOPICS))
        first_nodes = np.array([*flow.pieces, 0])[np.searchsorted(flow.piece_starts, self.starts[:-1])]
        self._is_heading = (tree.sum_down(has_tag(tree, *_HEADINGS)) > 0)[first_nodes]
        names_a_section = (self.topics.masks % (1 << TOPICS.index("trail")) > 0) & (self.lengths <= 30)
        # For each line, the last one up to it that is a heading or names a topic.
        self.heading = np.maximum.accumulate(np.arange(len(topics)) * (self._is_heading | names_a_section))

        summary = " ".join(declared(tree).meta.get("description", ()))
        self._references = [word_set(text) for text in (tree.title, summary, declared_description(tree))]
        self._copies = Counter(self.texts)
        self._measures, self._is_measured = np.zeros((len(topics) + 1, len(_SHARES))), np.zeros(len(topics), dtype=bool)
        self._sums = self._measures  # running, over the lines

    def holding(self, offsets: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.minimum(self.starts.searchsorted(offsets, "right"), len(self.texts)) - 1

    def covering(self, spans: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each span's first line, and the line after its last."""
        start, stop = spans.T
        return self.holding(start), self.holding(np.maximum(start, stop - 1)) + 1

    def shares(self, first: NDArray[np.intp], last: NDArray[np.intp]) -> Table:
        """Of each range's characters. A line is measured only once a range has it, which most lines never are."""
        edges = np.bincount(first, minlength=len(self.starts)) - np.bincount(last, minlength=len(self.starts))
        if len(new := np.flatnonzero((edges.cumsum()[:-1] > 0) & ~self._is_measured)):
            self._measures[new + 1] = np.array(list(map(self._measure, new.tolist()))) * (self.lengths[new, None] + 1)
            self._is_measured[new], self._sums = True, self._measures.cumsum(axis=0)
        sums, sizes = self._sums, self.starts[last] - self.starts[first]
        return Table(_SHARES, ((sums[last] - sums[first]) / sizes[:, None]).astype(np.float32))

    def _measure(self, line: int) -> tuple[float, ...]:
        """In the order of `_SHARES`."""
        text, (title, summary, description) = self.texts[line], self._references
        words, has_a_number = word_set(text), bool(_NUMBER(text))
        count = len(words) or 1
        return (
            len(text) > 100,
            len(text) < 25,
            text.endswith((".", "!", "。")),
            "?" in text,
            ":" in text or "：" in text,
            has_a_number,
            bool(_CURRENCY(text) or (has_a_number and _CENTS(text))),
            bool(_SEPARATOR(text)),
            '":' in text or "</" in text,
            self._is_heading.item(line),
            self._copies[text] > 1,
            len(title & words) / count if title else -1,
            len(summary & words) / count if summary else -1,
            len(description & words) / count if description else -1,
        )


lines_of = per_tree(Lines)


def section_features(tree: RenderTree, nodes: NDArray[np.intp], spans: NDArray[np.intp], anchors: Anchors) -> Table:
    """`spans` are in the whole text."""
    lines, named = lines_of(tree), named_topics(tree)
    first, last = lines.covering(spans)
    topics = (
        named.nearest_above(tree, nodes, _LEVELS),
        lines.topics.of(lines.heading[first]),
        np.minimum(3, named.between(nodes + 1, tree.end[nodes])) + 4 * lines.topics.between(first, last),
    )
    columns, starts = _of_text(lines, spans, first, last), Flow.whole(tree).start
    for field, anchor in anchors:
        columns[f"text after @{field}"] = np.full(len(nodes), -1) if anchor is None else spans[:, 0] - starts[anchor]
    by_topic = Table(_TOPIC_COLUMNS, np.concatenate(topics, axis=1, dtype=np.float32))
    return _of_nodes(tree, anchors).take(nodes).beside(Table.of(columns), lines.shares(first, last), by_topic)


def quick_section_features(tree: RenderTree, nodes: NDArray[np.intp], anchors: Anchors) -> Table:
    """Those that take no work in Python for each element."""
    lines, named, spans = lines_of(tree), named_topics(tree), Flow.whole(tree).spans.take(nodes, axis=0)
    first, last = lines.covering(spans)
    views = {
        "near": named.anywhere_above(tree, 2).take(nodes),
        "around": named.anywhere_above(tree, _LEVELS).take(nodes),
        "in its heading": lines.topics.masks.take(lines.heading[first]) | lines.topics.masks.take(first),
    }
    bits = np.array([[1 << TOPICS.index(topic)] for topic in _QUICK_TOPICS], dtype=np.uint64)
    by_topic = np.concatenate([masks & bits > 0 for masks in views.values()], dtype=np.float32)
    colons = np.append(0, [":" in text for text in lines.texts]).cumsum()
    of_text = _of_text(lines, spans, first, last) | {"lines with a colon": colons[last] - colons[first]}
    beside = (f"{measure} @{field}" for field, _ in anchors for measure in _QUICK_BESIDE)
    return (
        _of_nodes(tree, anchors)
        .only((*_QUICK_OF_NODE, *beside))
        .take(nodes)
        .beside(
            Table.of(of_text), Table(tuple(f"{topic} {view}" for view in views for topic in _QUICK_TOPICS), by_topic.T)
        )
    )


def _of_text(lines: Lines, spans: NDArray[np.intp], first: NDArray[np.intp], last: NDArray[np.intp]) -> Columns:
    of_lines, length = lines.starts[last] - lines.starts[first], spans[:, 1] - spans[:, 0]
    return {
        "length": length,
        "lines": last - first,
        "length of a line": of_lines / (last - first),
        "share of its lines": length / of_lines,
        "share of the page": length / lines.starts[-1],
        "place in the page": spans[:, 0] / lines.starts[-1],
        "lines after a heading": first - lines.heading[first],
    }


@per_tree
def _of_nodes(tree: RenderTree, anchors: Anchors) -> Table:
    columns = _of_content(tree)
    for field, anchor in anchors:
        columns |= {f"{measure} @{field}": column for measure, column in _beside(tree, anchor).items()}
    return node_features(tree).only(_LOOKS).beside(Table.of(columns))


def _of_content(tree: RenderTree) -> Columns:
    flow = Flow.whole(tree)
    length = flow.lengths
    text = np.where(tree.is_element, 0, length)
    all_text = np.maximum(1, tree.sum_up(text))

    def share(inside: NDArray[np.bool_]) -> NDArray[np.float64]:
        return tree.sum_up(text * inside) / all_text

    up = tree.up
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


def _beside(tree: RenderTree, anchor: int | None) -> Columns:
    node = anchor or 0
    shared = tree.common_ancestors(node)
    shared_depth = tree.depth.take(shared)
    columns = {
        "nodes after": np.arange(len(tree)) - node,
        "steps up": tree.depth[node] - shared_depth,
        "steps down": tree.depth - shared_depth,
        "share of the page around both": (tree.end.take(shared) - shared) / len(tree),
        "below": tree.box[:, 1] - tree.box[node, 1],
        "beside": tree.box[:, 0] - tree.box[node, 0],
    }
    return columns if anchor is not None else dict.fromkeys(columns, np.full(len(tree), -1))
