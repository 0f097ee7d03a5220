"""The other members of a list that runs along a line, as in "Ada Byron, Bo Li and Cy Young"."""

import re
from functools import lru_cache

from babel.lists import format_list

from pagesight.page import SEAM, Flow, RenderTree, Span
from pagesight.values.dates import locales_for
from pagesight.values.reading import Reading

_NAME = r"[^\W\d_a-zà-ÿ][\w.'’-]*(?: [^\W\d_a-zà-ÿ][\w.'’-]*){1,3}"  # a few words with capitals
_REACH = 200  # characters


def enumerated_with(tree: RenderTree, one: Reading) -> list[str]:
    """All members, in order. They are elements like this one, or else names that end with an "and"."""
    flow, joiner = Flow.of(tree), _joiner(tree.language)
    spans = _like_elements(tree, one, joiner) or _names(flow.text, one.span, joiner) or [one.span]
    return list(dict.fromkeys(map(flow.read, spans)))


def _like_elements(tree: RenderTree, one: Reading, joiner: str) -> list[Span]:
    flow, look = Flow.of(tree), _look(tree, one.node)
    if flow.span(one.node) != one.span:
        return []
    gap, runs = re.compile(rf"[\s{SEAM}]*(?:[,;/、]|,? ?(?:{joiner}))[\s{SEAM}]*"), list[list[Span]]()
    for node in tree.find(tree.tag[one.node]):
        start, stop = flow.span(node)
        if start < stop and abs(start - one.span[0]) < _REACH and _look(tree, node) == look:
            if runs and gap.fullmatch(flow.text, runs[-1][-1][1], start):
                runs[-1].append((start, stop))
            else:
                runs.append([(start, stop)])
    return next((run for run in runs if one.span in run and len(run) > 1), [])


def _names(text: str, span: Span, joiner: str) -> list[Span]:
    listed = re.compile(rf"{_NAME}(?:, {_NAME})*,? (?:{joiner}) {_NAME}").match(text, span[0], span[1] + _REACH)
    return [name.span() for name in re.compile(_NAME).finditer(text, *listed.span())] if listed else []


def _look(tree: RenderTree, node: int) -> tuple[str, int]:
    return tree.attributes[node].get("class", ""), int(tree.depth[node])


@lru_cache(maxsize=64)
def _joiner(language: str) -> str:
    words = {format_list(["", ""], locale=locale).strip() for locale in locales_for(language)}
    return "|".join(map(re.escape, sorted({"&", *words} - {""})))
