"""The words of a page: those it shows, and those in its elements' attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import compress
from operator import or_
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.concepts import CONCEPTS, concepts_of
from pagesight.fields.features.lexicon import Meanings
from pagesight.page import Flow, RenderTree
from pagesight.page.attributes import Attribute
from pagesight.page.naming import Naming
from pagesight.page.tree import per_tree
from pagesight.ranking.words import Bag, Words, marked_bag, word_hash

# A few words are also written in two parts.
_TEXT_WORD = re.compile(r"((?=[cswCSW])(?i:check[ -]out|sub[ -]total|wish[ -]list)\b|[^\W\d_]+|\d+|[%/+×*:(–-])")
_HYPHENATED = ("check-out", "sub-total", "wish-list")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\d_a-zA-Z][^\W\d_]+")
_NAMES, _ADDRESSES = frozenset(Naming.WORDS), ("href", "xlink:href")
_TELLING = _NAMES.union(_ADDRESSES)  # the attributes whose values are read
_LONGEST_VALUE = 160  # characters of an attribute that are read
_NEAR_ANCESTORS, _NEAR_WORDS, _MOST_WORDS = 4, 4, 16
_ITSELF, _PARENT, _NEAR, _FAR, _INSIDE, _BEFORE, *_SHOWN_MARKS = (crc32(b"view %d" % view) for view in range(11))


@dataclass(frozen=True)
class PageWords:
    shown: list[str]  # in lower case
    offsets: NDArray[np.intp]  # of each shown word in the running text
    shown_concepts: Meanings  # by word
    named_concepts: Meanings  # by node: in its attributes
    numbers_before: NDArray[np.intp]  # by word
    line_starts: NDArray[np.intp]  # in the running text, followed by its end
    line_is_free: NDArray[np.bool_]  # of numbers; with a line that is not before the first and after the last

    @staticmethod
    def of(tree: RenderTree) -> "PageWords":
        return _read(tree)

    def reach(self, spans: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each span, places in `shown`: where its context, its line and itself start, and where they stop.

        The context takes in a neighbouring line, unless that has a number of its own for its words to be about.
        """
        start, stop = spans.T
        first, last = np.minimum(self.line_starts.searchsorted(spans.T, "right") - 1, len(self.line_starts) - 2)
        lines = [first - self.line_is_free[first], first, last + 1, last + 1 + self.line_is_free[last + 2]]
        before, line_start, line_stop, after = self.line_starts.take(lines)
        return self.offsets.searchsorted([before, line_start, start, stop, line_stop, after])


def words_around(tree: RenderTree, elements: Sequence[int], reach: NDArray[np.intp]) -> list[Words]:
    """For each candidate, its words and its neighbours', each marked with where it stands."""
    shown, found = PageWords.of(tree).shown, []
    for element, (start, line_start, first, last, line_stop, stop) in zip(elements, reach.T.tolist(), strict=True):
        views = (
            shown[first : min(last, first + _MOST_WORDS)],
            shown[max(start, first - _NEAR_WORDS) : first],
            shown[last : min(stop, last + _NEAR_WORDS)],
            shown[max(line_start, first - 2) : first],
            shown[last : min(line_stop, last + 2)],
        )
        bags = [
            marked_bag(mark, {*map(word_hash, view)}) for mark, view in zip(_SHOWN_MARKS, views, strict=True) if view
        ]
        found.append((*named_words(tree, element), *bags))
    return found


def named_words(tree: RenderTree, element: int) -> Words:
    """The attribute words of the element, its parent, its near and far ancestors, its inside and the one before it."""
    return _node_names(tree).around(element)


class _NodeNames(dict[int, frozenset[int]]):
    """Each node's attribute words, worked out when they are first asked for."""

    def __init__(self, tree: RenderTree):
        self._tags, self._attributes, self._parents, self._ends = tree.tag, tree.attributes, tree.parents, tree.ends
        self._is_element = tree.is_element.data
        self._around: dict[int, Words] = {}
        self._above: dict[int, tuple[Bag, frozenset[int], Bag]] = {}
        self._far: dict[int, tuple[frozenset[int], Bag]] = {}

    def __missing__(self, node: int) -> frozenset[int]:
        hashes = [word_hash(f"<{self._tags[node]}>")]
        for name, value in self._attributes[node].items():
            hashes += _name_hashes(name)
            for token in _telling_part(name, value).split() if name in _TELLING else ():
                hashes += _token_hashes(token)
        found = self[node] = frozenset(hashes)
        return found

    def around(self, element: int) -> Words:
        if element not in self._around:
            ends, is_element = self._ends, self._is_element
            parent, near, far = self._above_all_in(self._parents[element])
            inside = [self[node] for node in range(element + 1, min(element + 12, ends[element])) if is_element[node]]
            bags = [marked_bag(_ITSELF, self[element]), parent, marked_bag(_NEAR, near | self[element]), far]
            if inside:
                bags.append(marked_bag(_INSIDE, frozenset().union(*inside)))
            for node in range(element - 1, max(0, element - 8), -1):
                if ends[node] <= element and is_element[node]:
                    bags.append(marked_bag(_BEFORE, self[node]))
                    break
            self._around[element] = tuple(bags)
        return self._around[element]

    def _above_all_in(self, parent: int) -> tuple[Bag, frozenset[int], Bag]:
        """What siblings share: the words of their parent, their near ancestors and their far ones."""
        if parent not in self._above:
            near, node = list[frozenset[int]](), parent
            while node >= 0 and len(near) < _NEAR_ANCESTORS:
                near.append(self[node])
                node = self._parents[node]
            self._above[parent] = (
                marked_bag(_PARENT, frozenset().union(*near[:1])),
                frozenset().union(*near),
                self._from(node)[1],
            )
        return self._above[parent]

    def _from(self, node: int) -> tuple[frozenset[int], Bag]:
        """Of the node and all above it, short of <body>."""
        if node not in self._far:
            is_in_the_body = node > 0 and self._parents[node] > 0
            hashes = self._from(self._parents[node])[0] | self[node] if is_in_the_body else frozenset()
            self._far[node] = hashes, marked_bag(_FAR, hashes)
        return self._far[node]


_node_names = per_tree(_NodeNames)


def _telling_part(name: str, value: str) -> str:
    if name in _ADDRESSES:
        return value.partition("?")[0].rstrip("/").rpartition("/")[2][:24]
    return value[:_LONGEST_VALUE]


@lru_cache(maxsize=10_000)
def _name_hashes(name: str) -> tuple[int, ...]:
    if name.startswith("data-"):
        return _token_hashes(name[5:])
    # Chromium disables every control of an MHTML page, so that state says nothing.
    return () if name.startswith(("#", "disabled")) else (word_hash(f"@{name}"),)


# Lists of class names differ from shop to shop far more than the names in them, so each name is remembered alone.
@lru_cache(maxsize=100_000)
def _token_hashes(token: str) -> tuple[int, ...]:
    return tuple(map(word_hash, map(str.lower, _NAME_WORD.findall(token))))


@lru_cache(maxsize=100_000)
def _token_concepts(token: str) -> int:
    return reduce(or_, map(concepts_of, map(str.lower, _NAME_WORD.findall(token))), 0)


def _named_concepts(tree: RenderTree) -> NDArray[np.uint64]:
    named = np.zeros(len(tree), dtype=np.uint64)
    is_read = tree.is_element & (tree.displayed | tree.displayed[tree.parent])
    for name, attribute in tree.by_attribute.items():
        nodes = attribute.nodes
        if name in _TELLING:
            read = Attribute(nodes[is_read[nodes]], list(compress(attribute.values, is_read[nodes].tolist())))
            named[read.nodes] |= read.map(_concepts_in if name in _NAMES else _address_concepts, np.uint64)
        if name.startswith("data-") and (of_name := _token_concepts(name[5:])):
            named[nodes] |= np.uint64(of_name)
    return named * is_read


def _concepts_in(value: str) -> int:
    found = 0
    for token in value[:_LONGEST_VALUE].split():
        found |= _token_concepts(token)
    return found


def _address_concepts(address: str) -> int:
    return _concepts_in(_telling_part("href", address))


@per_tree
def _read(tree: RenderTree) -> PageWords:
    text = Flow.of(tree).text
    parts = _TEXT_WORD.split(text)  # gaps and words by turns
    offsets = np.fromiter(map(len, parts), np.intp, len(parts)).cumsum()[:-1:2]
    spelt = "\n".join(parts[1::2]).lower().replace(" ", "")
    for word in _HYPHENATED:
        spelt = spelt.replace(word, word.replace("-", ""))
    shown = spelt.split("\n") if spelt else []
    numbers_before = np.concatenate([[0], np.fromiter(map(str.isdecimal, shown), bool, len(shown)).cumsum()])
    line_starts = np.concatenate([[0], (np.fromiter(map(len, text.split("\n")), np.intp) + 1).cumsum()])
    is_free = np.diff(numbers_before[offsets.searchsorted(line_starts)]) == 0
    return PageWords(
        shown,
        offsets,
        Meanings(list(map(concepts_of, shown)), len(CONCEPTS)),
        Meanings(_named_concepts(tree), len(CONCEPTS)),
        numbers_before,
        line_starts,
        np.concatenate([[False], is_free, [False]]),
    )
