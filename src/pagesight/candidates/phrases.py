"""Values inside a phrase, such as the name in "Posted by Ada Byron on 3 May"."""

import re
from collections.abc import Iterator

from pagesight.tree import Flow, Span

_LONGEST_TEXT, _MOST_WORDS, _MOST_SKIPPED = 140, 6, 5
# A clause ends at punctuation and before a number.
_CLAUSE = re.compile(r"[^\W\d](?:[^\W]|[.'’&@+]|-(?=\w)| (?=[^\W\d]|& ))*")
_WORD = re.compile(r"\S+")
_PARTICLE = 3  # letters, as "van" and "de" have between two parts of a name


def find_phrases(flow: Flow) -> Iterator[tuple[int, int, int]]:
    """Rows of a text node, a start and a stop."""
    for node in flow.pieces:
        start, stop = flow.span(node)
        if stop - start <= _LONGEST_TEXT:
            spans = {span for clause in _CLAUSE.finditer(flow.text, start, stop) for span in _within(flow.text, clause)}
            if 0 <= (space := flow.text.find(" ", start, start + 8)) < stop:  # all but a short first word
                spans.add((space + 1, stop))
            yield from ((node, *span) for span in sorted(spans - {(start, stop)}) if span[1] - span[0] > 1)


def _within(text: str, clause: re.Match[str]) -> Iterator[Span]:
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
