"""Values from a page's own schema.org markup, to teach a model for pages that have none."""

import html
from collections.abc import Iterator, Mapping
from typing import Any

from pagesight.tree import RenderTree
from pagesight.tree.markup import Markup, as_list, types

# What stands for an item that a path ends at.
_ITS_VALUE = ("@value", "value", "minvalue", "price", "lowprice", "name", "address", "addresslocality", "url")
_SHOWN_DEPTH = 2


def marked_values(tree: RenderTree, paths: Mapping[str, str]) -> dict[str, list[str]]:
    """A path such as `JobPosting.hiringOrganization.name` starts at the first item of its type."""
    found = {}
    for name, path in paths.items():
        kind, *steps = path.lower().split(".")
        value: Any = next((item for _, item in Markup.of(tree).walk() if kind in types(item)), None)
        for step in steps:
            value = next(iter(as_list(value.get(step))), None) if isinstance(value, dict) else None
        while isinstance(value, dict):
            value = next((inner for key in _ITS_VALUE for inner in as_list(value.get(key))), None)
        if isinstance(value, str) and value.strip():
            found[name] = [" ".join(html.unescape(value).split())]
    return found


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
