"""Structured data that a page declares: JSON-LD, microdata, RDFa and meta tags such as OpenGraph's."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from pagesight.common.addresses import host_of, is_url
from pagesight.page.tree import RenderTree, per_tree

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
# On a link, these are its address. Shops mean its text by any other property, such as `name` or `brand`.
_ADDRESS_PROPERTIES = frozenset(
    "url image contenturl thumbnailurl logo item sameas availability itemcondition pricetype additionaltype".split()
)
_MAX_DEPTH = 20  # real items nest five or six deep
_MAX_REFERENCES = 50  # by `itemref`
_MAX_REPAIR = 100_000  # characters; repairing more takes seconds


@dataclass(frozen=True)
class Markup:
    items: list[Item]  # top-level items, those of JSON-LD first
    meta: dict[str, str]  # by `property` or `name`; the first of each wins
    by_id: dict[str, Item] = field(default_factory=dict)  # all that is said of each `@id`, in one item

    @staticmethod
    def of(tree: RenderTree) -> "Markup":
        return _read(tree)

    def values(self, item: Item, *keys: str) -> list[Any]:
        """Those of these properties, with each reference to an `@id` replaced by the item that it names."""
        return [self.resolved(value) for key in keys for value in as_list(item.get(key))]

    def resolved(self, value: Any) -> Any:
        name = value.get("@id") if isinstance(value, dict) else None
        return self.by_id[name] | value if isinstance(name, str) and name in self.by_id else value

    def walk(self) -> Iterator[tuple[str, Item]]:
        """Every item at any depth, in document order, with the property that it is the value of."""
        stack: list[tuple[str, Any]] = [("", self.items)]
        seen = set()  # `itemref` can give one item to several
        while stack:
            key, value = stack.pop()
            if isinstance(value, list):
                stack += [(key, entry) for entry in reversed(value)]
            elif isinstance(value, dict) and id(value) not in seen:
                seen.add(id(value))
                yield key, value
                stack += [pair for pair in reversed(value.items()) if not isinstance(pair[1], str)]


@lru_cache(maxsize=4096)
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
    return next(
        (link["href"] for link in links if link.get("rel") == "canonical" and is_url(link.get("href", ""))), None
    )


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
            for name, value in present.items()
            if name not in _MARKUP_ATTRIBUTES and not value.startswith(("{", "[{"))
        }
        if present and tag not in ("meta", "script") and not (tag == "link" and "itemprop" in present)
        else {}
        for tag, present in zip(tree.tag, tree.attributes, strict=True)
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
    markup = Markup(items, meta)
    for _, item in markup.walk():
        if isinstance(name := item.get("@id"), str) and name:
            markup.by_id[name] = item | markup.by_id.get(name, {})
    return markup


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
    marked = tree.having(scope, kind, name)
    items: dict[int, Item] = {}
    for node in marked:
        if scope in (attributes := tree.attributes[node]) or kind in attributes:
            identity = {"@id": attributes["itemid"]} if attributes.get("itemid") else {}
            items[node] = {"@type": attributes.get(kind, "").split(), **identity}
    borrowers = _borrowers(tree, items)
    top = dict(items)
    for node in marked:
        for owner in _owners(tree, node, items, borrowers) if tree.attributes[node].get(name) else ():
            top.pop(node, None)
            for key in map(local_name, tree.attributes[node][name].split()):
                if not key.startswith("@"):
                    items[owner].setdefault(key, []).append(items.get(node) or _attribute_value(tree, node, key))
    return list(top.values())


def _borrowers(tree: RenderTree, items: Collection[int]) -> dict[int, list[int]]:
    """For each element that an `itemref` names, the items that take its properties."""
    references = [(item, name) for item in items for name in tree.attributes[item].get("itemref", "").split()]
    if not references:
        return {}
    by_id = {attributes.get("id"): node for node, attributes in reversed(list(enumerate(tree.attributes)))}
    references = [(item, name) for item, name in references[:_MAX_REFERENCES] if name in by_id]
    borrowers: dict[int, list[int]] = {}
    for item, name in references:
        # An item that is itself borrowed borrows no other item, so that none can come to hold itself.
        is_borrowed = any(tree.contains(by_id[other], item) for _, other in references)
        if not (is_borrowed and any(tree.contains(by_id[name], inner) for inner in items)):
            borrowers.setdefault(by_id[name], []).append(item)
    return borrowers


def _owners(tree: RenderTree, node: int, items: Collection[int], borrowers: Mapping[int, list[int]]) -> list[int]:
    """The items that an element is a property of: the nearest around it, and those that refer to it."""
    owners = list(borrowers.get(node, ()))
    for outer in tree.ancestors(node):
        if outer in items:
            return list(dict.fromkeys([outer, *owners]))
        owners += borrowers.get(outer, ())
    return owners


def _attribute_value(tree: RenderTree, node: int, key: str) -> str:
    attributes, text = tree.attributes[node], " ".join(tree.raw_text(node).split())
    means_its_text = tree.tag[node] == "a" and text and key not in _ADDRESS_PROPERTIES
    carriers = ("content", "src", "value") if means_its_text else ("content", "src", "href", "value", "resource")
    return next((attributes[name] for name in carriers if name in attributes), None) or text
