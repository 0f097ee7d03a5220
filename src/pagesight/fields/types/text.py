"""A short text: an element's, what follows a caption, or a name inside a phrase such as "Posted by Ada Byron"."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np

from pagesight.fields.features.measures import count_alike, each, overlaps, word_set
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import LONGEST_LABEL, Parts, are_innermost, are_visible
from pagesight.fields.types.long_text import find_lines
from pagesight.fields.types.value_type import Regions, Search, ValueType, within
from pagesight.page import Flow, RenderTree, Span
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.table import Columns

_PARTING = re.compile(r": |： ?| [·•|] ")
_DIGIT = re.compile(r"\d")
_LONGEST_ENTRY = 250
_LONGEST_BLOCK, _MOST_LINES = 1200, 4
_LONGEST_PHRASE, _MOST_WORDS, _MOST_SKIPPED = 140, 6, 5
# A clause ends at punctuation and before a number.
_CLAUSE = re.compile(r"[^\W\d](?:[^\W]|[.'’&@+]|-(?=\w)| (?=[^\W\d]|& ))*")
_WORD = re.compile(r"\S+")
_PARTICLE = 3  # letters, as "van" and "de" have between two parts of a name


def _parts(tree: RenderTree, search: Search) -> Parts:
    flow = Flow.of(tree)
    length = flow.lengths
    whole = np.flatnonzero(
        are_visible(tree) & (length > 1) & (length <= search.longest_text) & are_innermost(tree, length)
    )
    more = np.array([*captioned_parts(flow), *(_phrases(flow) if search.is_wide else ())], dtype=np.intp).reshape(-1, 3)
    rows = np.concatenate([np.column_stack([whole, flow.spans[whole]]), more])
    if search.is_wide:
        rows = rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
    rows = rows[rows[:, 0].argsort(kind="stable")]
    return Parts(rows[:, 0], rows[:, 1:])


def captioned_parts(flow: Flow) -> Iterator[tuple[int, int, int]]:
    """Of short texts such as "Location: Leeds" or "Acme · Leeds · Full time"."""
    for node in dict.fromkeys(flow.node_at(found.start()) for found in _PARTING.finditer(flow.text)):
        start, stop = flow.span(node)
        if stop - start <= LONGEST_LABEL and (gaps := list(_PARTING.finditer(flow.text, start, stop))):
            edges = [start, *(edge for gap in gaps for edge in gap.span()), stop]
            for first, last in zip(edges[::2], edges[1::2], strict=True):
                if last - first > 1 and not flow.text.startswith((":", "："), last):
                    yield node, first, last


def _phrases(flow: Flow) -> Iterator[tuple[int, int, int]]:
    """Rows of a text node, a start and a stop."""
    for node in flow.pieces:
        start, stop = flow.span(node)
        if stop - start <= _LONGEST_PHRASE:
            spans = {
                span for clause in _CLAUSE.finditer(flow.text, start, stop) for span in _in_clause(flow.text, clause)
            }
            if 0 <= (space := flow.text.find(" ", start, start + 8)) < stop:  # all but a short first word
                spans.add((space + 1, stop))
            yield from ((node, *span) for span in sorted(spans - {(start, stop)}) if span[1] - span[0] > 1)


def _in_clause(text: str, clause: re.Match[str]) -> Iterator[Span]:
    """The clause's last words, and each run of words with capitals."""
    words = list(_WORD.finditer(text, *clause.span()))
    is_capital = [not word[0][0].islower() for word in words]
    for first in range(min(len(words), _MOST_SKIPPED + 1)):
        if len(words) - first <= _MOST_WORDS and (is_capital[first] or first == 0 or first == len(words) - 1):
            yield words[first].start(), words[-1].end()
        if not is_capital[first] or (first > 1 and is_capital[first - 1]):
            continue
        for last in range(first, min(len(words) - 1, first + _MOST_WORDS)):
            if is_capital[last] and not is_capital[last + 1]:
                yield words[first].start(), words[last].end()
            elif not is_capital[last] and len(words[last][0]) > _PARTICLE:
                break


def _features(page: PageView, parts: Parts) -> Columns:
    texts = parts.texts(page.flow)
    words = list(map(word_set, texts))
    alts = Counter(page.tree.attributes[node].get("alt", "").strip().casefold() for node in page.tree.find("img"))
    title, lower = page.tree.title.casefold(), [text.casefold() for text in texts]
    slug = word_set(unquote((page.tree.url or "").partition("?")[0].split("/", 3)[-1]))
    copies, earlier = count_alike(np.array(list(map(hash, lower))))
    return {
        **overlaps("title", words, page.title),
        **overlaps("declared name", words, page.declared_name),
        **overlaps("address", words, slug),
        "place in the title": each(title.find, lower),
        "pictures with this text": each(alts.__getitem__, lower),
        "copies": copies,
        "earlier copies": earlier,
        "words": each(len, words),
        "digits": each(lambda text: len(_DIGIT.findall(text)) / max(1, len(text)), texts),
        "ends a sentence": each(lambda text: text.endswith((".", ":", "!", "?")), texts),
        "whole element": page.length[parts.nodes] == page.length[page.element[parts.nodes]],
        "is the heading": page.length[parts.nodes]
        / max(1, page.length[page.heading])
        * ((page.heading <= parts.nodes) & (parts.nodes < page.tree.end[page.heading])),
        "share of the title": each(lambda text: len(text) / len(title) if text and text in title else 0, lower),
        "lines": each(lambda span: page.flow.text.count("\n", *span), parts.spans.tolist()),
    }


def _members(tree: RenderTree, regions: Regions, search: Search) -> Iterator[Candidate]:
    """Lines. A list may also run along one line, with an element for each entry."""
    flow, lines = Flow.whole(tree), find_lines(tree, regions)
    yield from lines
    whole = {line.span for line in lines}
    inner = {flow.span(node): node for tag in ("li", "span", "a") for node in within(tree, regions, tree.find(tag))}
    for span, node in inner.items():
        if span not in whole and 1 < span[1] - span[0] < _LONGEST_ENTRY and flow.text.find("\n", *span) < 0:
            yield Candidate(flow.read(span), node, span, {"is part of a line": True})
    if search.is_wide:
        yield from _blocks(tree)


def _blocks(tree: RenderTree) -> Iterator[Candidate]:
    """One member may be a row of cells, or have a title above its text."""
    flow = Flow.whole(tree)
    is_short = tree.is_element & (flow.lengths > 3) & (flow.lengths < _LONGEST_BLOCK)
    for span, node in {flow.span(node): node for node in np.flatnonzero(is_short).tolist()}.items():
        if 0 < (breaks := flow.text.count("\n", *span)) < _MOST_LINES:
            yield Candidate(flow.read(span), node, span, {"value's lines": breaks})


TYPE = ValueType(_parts, _features, members=_members)
