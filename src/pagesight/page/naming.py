"""The attributes with which a page's author names an element."""

import re
from collections.abc import Callable
from enum import Enum
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from pagesight.page.tree import RenderTree


class Naming(tuple[str, ...], Enum):
    """Which attributes count, for each use. Stored models and corrections rely on these, so none may change."""

    STYLE = ("class", "id")
    WORDS = tuple(
        "class id name role type itemprop itemtype property rel aria-label title action onclick data-testid data-test"
        " data-test-id data-qa data-cy data-action data-role data-hook data-automation-id data-tl-id data-auto-id"
        " data-component data-icon".split()
    )
    TOPIC = ("class", "id", "itemprop", "aria-label", "aria-labelledby", "role", "data-testid", "data-test", "data-tab")
    FACT = ("class", "id", "data-testid", "data-test", "data-test-id", "data-qa", "data-auto", "data-hook")
    CAPTION = ("alt", "title", "aria-label", "data-name", "data-title", "data-product-name", "data-product-title")
    PAGER = ("class", "id", "rel", "aria-label", "title", "alt", "data-testid", "data-test", "href", "xlink:href")
    TAUGHT = ("itemprop", "rel", "class", "id", "data-testid", "aria-label", "title", "href")
    CORRECTION = ("class", "id", "itemprop", "name", "role", "type", "data-testid", "data-test", "data-hook")
    NETWORK = ("aria-label", "id", "name", "type", "data-testid", "class", "title")


def naming_attributes(tree: RenderTree, node: int, naming: Naming) -> dict[str, str]:
    """Those that the element has, in the order of `naming`."""
    given = tree.attributes[node]
    return {name: given[name] for name in naming if name in given} if given else {}


def is_named(tree: RenderTree, pattern: re.Pattern[str]) -> NDArray[np.bool_]:
    """By node: whether its class or id has the pattern. What is on <html> and <body> names no part of the page."""
    by_class, by_id = (tree.map_attribute(name, test_for(pattern), bool) for name in Naming.STYLE)
    return (by_class | by_id) & (tree.depth > 1)


@cache
def test_for(pattern: re.Pattern[str]) -> Callable[[str], bool]:
    """A shop's pages share their names."""
    return lru_cache(maxsize=8192)(lambda names: bool(pattern.search(names)))
