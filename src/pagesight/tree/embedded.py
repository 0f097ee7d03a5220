"""The JSON that a page carries for its own scripts, in script elements and in attributes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pagesight.tree.tree import RenderTree, per_tree

_DECODER = json.JSONDecoder(strict=False, parse_float=str)
_MOST = 40  # lists from one script


@per_tree
def embedded_texts(tree: RenderTree) -> list[str]:
    """Each script but JSON-LD, and each attribute that holds JSON."""
    scripts = (node for node in tree.find("script") if "ld+json" not in tree.attributes[node].get("type", ""))
    in_attributes = (
        f"{name}={value}"
        for attributes in tree.attributes
        if attributes
        for name, value in attributes.items()
        if value[:1] in "[{" and len(value) > 40
    )
    return list(filter(None, [*map(tree.raw_text, scripts), *in_attributes]))


def embedded_lists(tree: RenderTree, key: re.Pattern[str]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each list of objects under a matching key or attribute, with the text before it.

    Decimal fractions stay text, so that they stay exact.
    """
    opening = re.compile(rf"""(?:{key.pattern})["']?\s*[:=]\s*(?=\[\s*\{{)""", key.flags)
    for text in embedded_texts(tree):
        for found, _ in zip(opening.finditer(text), range(_MOST), strict=False):
            with suppress(ValueError, RecursionError):
                entries = _DECODER.raw_decode(text, found.end())[0]
                yield (
                    text[max(0, found.start() - 3000) : found.start()],
                    [entry for entry in entries if isinstance(entry, dict)],
                )
