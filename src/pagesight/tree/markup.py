"""Structured data that a page declares: JSON-LD, microdata, RDFa and meta tags such as OpenGraph's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pagesight.common.addresses import host_of, is_url
from pagesight.tree.tree import RenderTree, per_tree

# An item as JSON-LD writes it, whichever syntax it came from. Keys are in lower case, without a prefix.
Item = dict[str, Any]

_MARKUP_ATTRIBUTES = frozenset(
    (
        "itemscope",
        "itemtype",
        "itemprop",
        "itemid",
        "itemref",
        "typeof",
        "property",
        "vocab",
        "about",
        "resource",
        "content",
    )
)
_MAX_DEPTH = 20  # real items nest five or six deep
_MAX_REPAIR = 100_000  # characters; repairing more takes seconds


@dataclass(frozen=True)
class Markup:
    items: list[Item]  # top-level items, those of JSON-LD first
    meta: dict[str, str]  # by `property` or `name`; the first of each wins

    @staticmethod
    def of(tree: RenderTree) -> "Markup":
        return _read(tree)

    def walk(self) -> Iterator[tuple[str, Item]]:
        """Every item at any depth, in document order, with the property that it is the value of."""
        stack: list[tuple[str, Any]] = [("", self.items)]
        while stack:
            key, value = stack.pop()
            if isinstance(value, list):
                stack += ((key, entry) for entry in reversed(value))
            elif isinstance(value, dict):
                yield key, value
                stack += reversed(value.items())


def local_name(term: str) -> str:
    """A type or property without its vocabulary.

    >>> local_name("https://schema.org/InStock"), local_name("schema:Product")
    ('instock', 'product')
    """
    return re.split(r"[/#:]", term.strip().rstrip("/"))[-1].lower()


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def types(item: Item) -> set[str]:
    return {local_name(name) for name in as_list(item.get("@type")) if isinstance(name, str)}


def canonical_address(tree: RenderTree) -> str | None:
    links = (tree.attributes[node] for node in tree.find("link"))
    return next((own["href"] for own in links if own.get("rel") == "canonical" and is_url(own.get("href", ""))), None)


def site_of(tree: RenderTree) -> str:
    """Empty for a page whose address is unknown."""
    return host_of(tree.url or canonical_address(tree) or "").removeprefix("www.")


def without_markup(tree: RenderTree) -> RenderTree:
    """The same nodes with all structured data removed: attributes, meta tags, scripts and JSON in attributes."""
    text = list(tree.text)
    for script in tree.find("script"):
        text[script : tree.end[script]] = [""] * (tree.end[script] - script)
    attributes = [
        {
            name: value
            for name, value in own.items()
            if name not in _MARKUP_ATTRIBUTES and not value.startswith(("{", "[{"))
        }
        if own and tag not in ("meta", "script") and not (tag == "link" and "itemprop" in own)
        else {}
        for tag, own in zip(tree.tag, tree.attributes, strict=True)
    ]
    return replace(tree, text=text, attributes=attributes)


@per_tree
def _read(tree: RenderTree) -> Markup:
    items: list[Item] = []
    for script in tree.find("script"):
        if "ld+json" in tree.attributes[script].get("type", "").lower():
            items += (
                item for item in as_list(_normalise(_parse_json(tree.raw_text(script)))) if isinstance(item, dict)
            )
    items += _attribute_items(tree, scope="itemscope", kind="itemtype", name="itemprop")
    items += _attribute_items(tree, scope="typeof", kind="typeof", name="property")
    meta: dict[str, str] = {}
    for attributes in (tree.attributes[node] for node in tree.find("meta")):
        key = attributes.get("property") or attributes.get("name") or attributes.get("itemprop")
        if key and (content := attributes.get("content", "").strip()):
            meta.setdefault(key.lower(), content)
    return Markup(items, meta)


def _parse_json(text: str) -> Any:
    """Templates often leave JSON-LD with raw line breaks, stray commas or text around it."""
    text = text[opening.start() :] if (opening := re.search(r"\{|\[\s*\{", text)) else ""
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False, parse_float=str, parse_int=str).raw_decode(text)[0]
    if 0 < len(text) <= _MAX_REPAIR:
        import json_repair

        with suppress(ValueError, RecursionError):
            return json_repair.loads(text, skip_json_loads=True)
    return None


def _normalise(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {local_name(key): _normalise(entry, depth + 1) for key, entry in value.items()}
    if isinstance(value, list):
        return [_normalise(entry, depth + 1) for entry in value]
    # JSON may escape half of a surrogate pair, which no encoding can write.
    return None if value is None else str(value).encode(errors="replace").decode()


def _attribute_items(tree: RenderTree, *, scope: str, kind: str, name: str) -> list[Item]:
    """Microdata and RDFa Lite differ only in the names of their attributes."""
    top: list[Item] = []
    open_items: list[tuple[int, Item]] = []
    for node, attributes in enumerate(tree.attributes):
        if scope not in attributes and kind not in attributes and name not in attributes:
            continue
        while open_items and not tree.contains(open_items[-1][0], node):
            open_items.pop()
        owner = open_items[-1][1] if open_items and attributes.get(name) else None
        value: Item | str
        if scope in attributes or kind in attributes:
            value = {"@type": attributes.get(kind, "").split()}
            open_items.append((node, value))
            if owner is None:
                top.append(value)
        if owner is not None:
            if open_items[-1][0] != node:
                value = _attribute_value(tree, node)
            for key in attributes[name].split():
                owner.setdefault(local_name(key), []).append(value)
    return top


def _attribute_value(tree: RenderTree, node: int) -> str:
    attributes = tree.attributes[node]
    carriers = ("content", "src", "value") if tree.tag[node] == "a" else ("content", "src", "href", "value", "resource")
    return next((attributes[name] for name in carriers if name in attributes), None) or " ".join(
        tree.raw_text(node).split()
    )
