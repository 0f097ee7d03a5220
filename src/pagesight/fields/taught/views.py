"""The words in and around a part of a page, as vectors of their meanings."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.taught.meanings import WIDTH, meaning_of, signature, unit
from pagesight.page import Flow, RenderTree
from pagesight.page.naming import Naming, naming_attributes
from pagesight.page.tree import per_tree

VIEWS = ("text", "word before", "caption", "words after", "heading", "names", "names around", "shape")

# Scripts without spaces are read two characters at a time.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_\u3040-\u9fff]+|\d+")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\d_a-zA-Z][^\W\d_]+")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "summary", "legend", "caption")
_MOST_NAMES = 7  # of one element
_SHAPES = [(re.compile(letters), shape) for letters, shape in ((r"[^\W\d_A-Z]+", "a"), ("[A-Z]+", "A"), (r"\d", "9"))]


@dataclass(frozen=True)
class Views:
    """Of several parts of one page."""

    words: NDArray[np.float32]  # (words, WIDTH); zeros stand for no word
    places: list[NDArray[np.intp]]  # for each view but the shape: (parts, a few), among `words`
    vectors: NDArray[np.float32]  # (parts, VIEWS, WIDTH)
    lengths: NDArray[np.float64]  # the logarithm of each text's

    def alone(self) -> "Views":
        """Without the rest of the page's words, to be kept for long."""
        used = np.unique(np.hstack(self.places))
        return replace(self, words=self.words[used], places=[np.searchsorted(used, view) for view in self.places])

    def best_words(self, view: int, directions: NDArray[Any]) -> NDArray[Any]:
        """For each part, how far any word of the view goes in any of these directions."""
        return (self.words @ directions.T).max(axis=1, initial=0)[self.places[view]].max(axis=1)


def view_parts(tree: RenderTree, flow: Flow, nodes: NDArray[np.intp], spans: NDArray[np.intp]) -> Views:
    page, up = _page_words(tree), np.maximum(tree.parent, 0)
    outer = [np.where(tree.is_element[nodes], nodes, up[nodes])]
    for _ in range(4):
        outer.append(up[outer[-1]])
    names = [page.names(tree, level) for level in outer]
    places = [*_shown_places(tree, flow, page, spans), np.hstack(names[:2]), np.hstack(names[2:])]

    words = np.array([np.zeros(WIDTH, dtype=np.float32), *map(meaning_of, page.places)])
    vectors = np.zeros((len(nodes), len(VIEWS), WIDTH), dtype=np.float32)
    for view, view_places in enumerate(places):
        for column in view_places.T:
            vectors[:, view] += words[column]
    vectors[:, -1] = np.reshape([_shape(flow.read(span)[:40]) for span in spans.tolist()], (-1, WIDTH))
    return Views(words, places, unit(vectors), np.log1p(spans[:, 1] - spans[:, 0]))


def name_words(name: str) -> list[str]:
    """
    >>> name_words("totalTime min_2")
    ['total', 'time', 'min']
    """
    return [word.lower() for word in _NAME_WORD.findall(name)]


class _PageWords:
    """Numbers a page's words from 1, as they are met."""

    def __init__(self, _: RenderTree):
        self.places: dict[str, int] = {}
        self._names: dict[int, list[int]] = {}
        self._shown: dict[Flow, tuple[NDArray[np.intp], NDArray[np.intp]]] = {}

    def shown(self, flow: Flow) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each word's offset, and its number."""
        if flow not in self._shown:
            found = [(word.start(), self._number(word[0].lower())) for word in _WORD.finditer(flow.text)]
            offsets, numbers = np.array(found, dtype=np.intp).reshape(-1, 2).T
            self._shown[flow] = offsets, np.append(numbers, 0)
        return self._shown[flow]

    def names(self, tree: RenderTree, elements: NDArray[np.intp]) -> NDArray[np.intp]:
        for element in set(elements.tolist()) - self._names.keys():
            attributes = naming_attributes(tree, element, Naming.TAUGHT) if tree.depth[element] > 1 else {}
            values = (_telling_part(name, value) for name, value in attributes.items())
            words = dict.fromkeys([f"<{tree.tag[element]}>", *name_words(" ".join(values))])
            self._names[element] = [*map(self._number, words), *[0] * _MOST_NAMES][:_MOST_NAMES]
        return np.array([self._names[element] for element in elements.tolist()], dtype=np.intp).reshape(-1, _MOST_NAMES)

    def _number(self, word: str) -> int:
        return self.places.setdefault("0" if word.isdecimal() else word, len(self.places) + 1)


_page_words = per_tree(_PageWords)


def _shown_places(tree: RenderTree, flow: Flow, page: _PageWords, spans: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    offsets, numbers = page.shown(flow)

    def run(first: Any, limit: Any, count: int, step: int = 1) -> NDArray[np.intp]:
        """Up to `count` words from the first, and short of the limit."""
        places = first[:, None] + step * np.arange(count)
        return numbers[np.where(step * places < step * limit[:, None], places, -1)]

    line_starts = np.searchsorted(offsets, [0, *(edge.end() for edge in re.finditer("\n", flow.text)), len(flow.text)])
    first, last = np.searchsorted(offsets, spans.T)
    # Where its line has no more words, the neighbouring line is read.
    before = line_starts[(np.searchsorted(line_starts, first) - 1).clip(0)] - 1
    after = line_starts[np.searchsorted(line_starts, last, "right").clip(max=len(line_starts) - 1)]
    headings = sorted(flow.span(node) for tag in _HEADINGS for node in tree.find(tag) if flow.text_of(node))
    starts, stops = np.searchsorted(offsets, np.array([(0, 0), *headings]).T)
    heading = (np.searchsorted(np.maximum.accumulate(stops), first, "right") - 1).clip(0)
    return [
        run(first, last, 8),
        run(first - 1, before, 1, -1),
        run(first - 1, before, 3, -1),
        run(last, after, 2),
        run(starts[heading], stops[heading], 4),
    ]


def _telling_part(name: str, value: str) -> str:
    """Of an address, the folder: the rest names one thing, and not its kind."""
    return "".join(value.partition("?")[0].rstrip("/").split("/")[-2:-1]) if name == "href" else value[:120]


@lru_cache(maxsize=50_000)
def _shape(text: str) -> NDArray[np.float32]:
    """Texts are near if their capitals, digits and signs follow each other alike."""
    for letters, shape in _SHAPES:
        text = letters.sub(shape, text)
    return _pattern_vector(text[:24])


@lru_cache(maxsize=50_000)
def _pattern_vector(pattern: str) -> NDArray[np.float32]:
    return 2 * signature(pattern) + sum(signature("".join(pair)) for pair in dict.fromkeys(pairwise(f"^{pattern}$")))
