"""The JSON that a page carries for its own scripts, in script elements and in attributes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress, islice
from typing import Any

from pagesight.page.attributes import Attribute
from pagesight.page.tree import RenderTree, per_tree

_DECODER = json.JSONDecoder(strict=False, parse_float=str)
_WHOLE_LIST = re.compile(r'\s*(?=\[\s*\{[^]]{0,400}"option1")')  # its entries show that they are variants
_OPENING = re.compile(r"[\[{]")
_AROUND = 3000  # characters
_MOST = 40  # lists from one script


@per_tree
def embedded_texts(tree: RenderTree) -> list[str]:
    """Each script but JSON-LD, and each attribute that holds JSON."""
    scripts = (node for node in tree.find("script") if "ld+json" not in tree.attributes[node].get("type", ""))
    possible = filter(_could_hold_json, tree.by_attribute.values())
    holders = {node for one in possible for node in compress(one.nodes.tolist(), map(_OPENING.match, one.values))}
    pairs = (pair for node in sorted(holders) for pair in tree.attributes[node].items())
    in_attributes = (f"{name}={value}" for name, value in pairs if len(value) > 40 and value[0] in "[{")
    return list(filter(None, [*map(tree.raw_text, scripts), *in_attributes]))


def _could_hold_json(attribute: Attribute) -> bool:
    """One look at all of an attribute's values saves a look at each."""
    joined = "".join(attribute.values)
    return "{" in joined or "[" in joined


def embedded_lists(tree: RenderTree, key: re.Pattern[str]) -> Iterator[tuple[str, list[dict[str, Any]], str]]:
    """Each list of objects under a matching key or attribute, or that is a whole script, with the text around it.

    Decimal fractions stay text, so that they stay exact.
    """
    opening = re.compile(rf"""(?:{key.pattern})["']?\s*[:=]\s*(?=\[\s*\{{)""", key.flags)
    for text in embedded_texts(tree):
        for found in filter(None, [_WHOLE_LIST.match(text), *islice(opening.finditer(text), _MOST)]):
            with suppress(ValueError, RecursionError):
                entries, end = _DECODER.raw_decode(text, found.end())
                objects = [entry for entry in entries if isinstance(entry, dict)]
                yield text[max(0, found.start() - _AROUND) : found.start()], objects, text[end : end + _AROUND]


def embedded_objects(tree: RenderTree) -> Iterator[dict[str, Any]]:
    """Those at any depth of the scripts that are JSON as a whole. Decimal fractions stay text."""
    waiting = []
    for text in embedded_texts(tree):
        with suppress(ValueError, RecursionError):
            waiting.append(_DECODER.decode(text))
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
