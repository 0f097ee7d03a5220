"""The words of a page: those it shows, and those in its elements' attributes."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import chain, islice
from operator import or_
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted.concepts import CONCEPTS, concepts_of
from pagesight.models.lexicon import as_bits, word_hash
from pagesight.tree import Flow, RenderTree
from pagesight.tree.tree import per_tree

# A few words are also written in two parts.
_TEXT_WORD = re.compile(r"((?i:check[ -]out|sub[ -]total|wish[ -]list)\b|[^\W\d_]+|\d+|[%/+×*:(–-])")
_DIGIT = re.compile(r"\d")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\d_a-zA-Z][^\W\d_]+")
_NAMING = frozenset(
    "class id name role type itemprop itemtype property rel aria-label title action onclick data-testid data-test"
    " data-test-id data-qa data-cy data-action data-role data-hook data-automation-id data-tl-id data-auto-id"
    " data-component data-icon".split()
)
_ADDRESSES = ("href", "xlink:href")
_NEAR_ANCESTORS, _NEAR_WORDS, _MOST_WORDS = 4, 4, 16
_NAMED_MARKS = [crc32(b"view %d" % view) for view in range(6)]
_SHOWN_MARKS = [crc32(b"view %d" % view) for view in range(6, 11)]


@dataclass(frozen=True)
class Words:
    shown: list[str]
    offsets: NDArray[np.intp]  # of each shown word in the running text
    shown_concepts: NDArray[np.int32]  # (words + 1, concepts): running counts
    named_concepts: NDArray[np.uint8]  # (nodes, concepts): in each node's attributes
    line_starts: NDArray[np.intp]  # in the running text, followed by its end
    line_has_number: NDArray[np.bool_]

    def reach(self, spans: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each span, places in `shown`: where its context, its line and itself start, and where they stop.

        The context takes in a neighbouring line, unless that has a number of its own for its words to be about.
        """
        line = (np.searchsorted(self.line_starts, spans, side="right") - 1).clip(max=len(self.line_has_number) - 1)
        is_free = np.concatenate([[False], ~self.line_has_number, [False]])
        starts = self.line_starts[[line[:, 0] - is_free[line[:, 0]], line[:, 0]]]
        stops = self.line_starts[[line[:, 1] + 1, line[:, 1] + 1 + is_free[line[:, 1] + 2]]]
        return np.searchsorted(self.offsets, np.vstack([starts, spans.T, stops]))

    @staticmethod
    def of(tree: RenderTree) -> "Words":
        return _read(tree)


def hashed_contexts(tree: RenderTree, elements: Sequence[int], spans: NDArray[np.intp]) -> list[NDArray[np.uint32]]:
    """For each candidate, its words and its neighbours', each marked with where it stands."""
    words, contexts = Words.of(tree), []
    for element, reach in zip(elements, words.reach(spans).T.tolist(), strict=True):
        views = zip(_SHOWN_MARKS, _shown_views(words.shown, *reach), strict=True)
        shown = [word ^ mark for mark, view in views for word in set(map(word_hash, view))]
        contexts.append(np.concatenate([hashed_names(tree, element), np.array(shown, dtype=np.uint32)]))
    return contexts


def hashed_names(tree: RenderTree, element: int) -> NDArray[np.uint32]:
    """The attribute words of the element, its parent, its near and far ancestors, its inside and the one before it."""
    names, is_element, ends = _node_names(tree), tree.is_element, tree.ends
    if element not in names.hashed:
        ancestors = list(tree.ancestors(element))
        inside = [node for node in range(element + 1, min(element + 12, ends[element])) if is_element[node]]
        before = (node for node in range(element - 1, max(0, element - 8), -1) if ends[node] <= element)
        near, far = [element, *ancestors[:_NEAR_ANCESTORS]], ancestors[_NEAR_ANCESTORS:-2]
        views = ([element], ancestors[:1], near, far, inside, islice(filter(is_element.item, before), 1))
        marked = (_marked(mark, *map(names.__getitem__, view)) for mark, view in zip(_NAMED_MARKS, views, strict=True))
        names.hashed[element] = np.frombuffer(b"".join(marked), dtype=np.uint32)
    return names.hashed[element]


class _NodeNames(dict[int, frozenset[int]]):
    """Each node's attribute words, worked out when they are first asked for."""

    def __init__(self, tree: RenderTree):
        self._tags, self._attributes = tree.tag, tree.attributes
        self.hashed: dict[int, NDArray[np.uint32]] = {}

    def __missing__(self, node: int) -> frozenset[int]:
        found = [_attribute(name, _telling_part(name, value))[0] for name, value in self._attributes[node].items()]
        self[node] = frozenset((word_hash(f"<{self._tags[node]}>"), *chain.from_iterable(found)))
        return self[node]


_node_names = per_tree(_NodeNames)


@lru_cache(maxsize=10_000)
def _marked(mark: int, *words: frozenset[int]) -> bytes:
    """Most views repeat: siblings share their ancestors, and a shop's pages their templates."""
    return array("I", [word ^ mark for word in frozenset().union(*words)]).tobytes()


def _shown_views(
    shown: list[str], start: int, line_start: int, first: int, last: int, line_stop: int, stop: int
) -> list[list[str]]:
    """The text itself, the words before and after it, and those just before and after it on its line."""
    return [
        shown[first : min(last, first + _MOST_WORDS)],
        shown[max(start, first - _NEAR_WORDS) : first],
        shown[last : min(stop, last + _NEAR_WORDS)],
        shown[max(line_start, first - 2) : first],
        shown[last : min(line_stop, last + 2)],
    ]


def _telling_part(name: str, value: str) -> str:
    if name in _ADDRESSES:
        return value.partition("?")[0].rstrip("/").rpartition("/")[2][:24]
    return value[:160] if name in _NAMING else ""


@lru_cache(maxsize=100_000)
def _attribute(name: str, value: str) -> tuple[tuple[int, ...], int]:
    words = [word.lower() for word in _NAME_WORD.findall(f"{name[5:] if name.startswith('data-') else ''} {value}")]
    concepts = reduce(or_, map(concepts_of, words), 0)
    # Chromium disables every control of an MHTML page, so that state says nothing.
    words += () if name.startswith(("data-", "#", "disabled")) else (f"@{name}",)
    return tuple(map(word_hash, words)), concepts


@per_tree
def _read(tree: RenderTree) -> Words:
    text = Flow.of(tree).text
    parts = _TEXT_WORD.split(text)  # gaps and words by turns
    shown = list(map(_spelling, parts[1::2]))
    offsets = np.cumsum(np.fromiter(map(len, parts), dtype=np.intp))[:-1:2]
    named = [0] * len(tree)
    is_read = (tree.is_element & (tree.displayed | tree.displayed[tree.parent])).tolist()
    for name, values in tree.by_attribute.items():
        if name in _NAMING or name in _ADDRESSES or _attribute(name, "")[1]:
            for node in filter(is_read.__getitem__, values):
                named[node] |= _attribute(name, _telling_part(name, values[node]))[1]
    running = np.cumsum(as_bits([0, *map(concepts_of, shown)], len(CONCEPTS)), axis=0, dtype=np.int32)
    lines = text.split("\n")
    line_starts = np.cumsum([0, *(len(line) + 1 for line in lines)])
    return Words(
        shown,
        offsets,
        running,
        as_bits(named, len(CONCEPTS)),
        line_starts,
        np.array(list(map(bool, map(_DIGIT.search, lines)))),
    )


@lru_cache(maxsize=100_000)
def _spelling(word: str) -> str:
    return word.lower().replace(" ", "").replace("-", "") or "-"
