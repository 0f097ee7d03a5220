"""Values from a page's own schema.org markup, to teach a model for pages that have none."""

import html
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pagesight.page import RenderTree
from pagesight.page.markup import Markup, as_list, types

# What stands for an item that a path ends at.
_ITS_VALUE = ("@value", "value", "minvalue", "price", "lowprice", "text", "name", "address", "addresslocality", "url")
_SHOWN_DEPTH = 2


def marked_values(tree: RenderTree, paths: Mapping[str, str], many: Collection[str]) -> dict[str, list[str]]:
    """A path such as `JobPosting.hiringOrganization.name` starts at the first item of its type.

    Of several values, a field that is not among `many` gets the first.
    """
    found = {}
    for name, path in paths.items():
        kind, *steps = path.lower().split(".")
        items = [item for _, item in Markup.of(tree).walk() if kind in types(item)][:1]
        for step in steps:
            items = [inner for item in items if isinstance(item, dict) for inner in as_list(item.get(step))]
        if texts := [text for item in items for text in _texts(item)]:
            found[name] = texts if name in many else texts[:1]
    return found


def _texts(item: Any) -> list[str]:
    if isinstance(item, dict):
        if parts := as_list(item.get("itemlistelement")):
            return [text for part in parts for text in _texts(part)]
        return _texts(next((inner for key in _ITS_VALUE for inner in as_list(item.get(key))), None))
    return [" ".join(html.unescape(item).split())] if isinstance(item, str) and item.strip() else []


def offered_paths(tree: RenderTree) -> Iterator[str]:
    def below(item: Any, path: str, depth: int) -> Iterator[str]:
        for key, values in item.items():
            value = next(iter(as_list(values)), None)
            if isinstance(value, dict) and depth < _SHOWN_DEPTH:
                yield from below(value, f"{path}.{key}", depth + 1)
            elif not key.startswith("@"):
                yield f"{path}.{key}"

    for key, item in Markup.of(tree).walk():
        if key in ("", "@graph"):
            yield from (path for kind in types(item) for path in below(item, kind, 1))
