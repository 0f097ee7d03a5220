"""HEED files: JSON Lines with a page's tokens, their features and its entity spans on each line."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import orjson

from pagesight.page import STYLES, RenderTree, storage
from pagesight.page.address import xpath
from pagesight.sources.documents import TREE_SUFFIX
from pagesight.training.datasets.cache import tree_folder
from pagesight.training.datasets.entities import entity_spans
from pagesight.training.datasets.hypertext import FEATURES, STORED_FEATURES, Hypertext
from pagesight.training.datasets.labels import LabelledPage, Truth, check_version, describe_page
from pagesight.values import FieldType

FORMAT = "pagesight-heed"
VERSION = 1

_IMAGE, _BREAK, _SPACE = map(FEATURES.index, ("is_image", "after_line_break", "after_space"))
_TOKEN = re.compile(r"[^\s\ud800-\udfff]+")
_BOX = slice(FEATURES.index("token_x"), FEATURES.index("token_height") + 1)


def heed_row(page: LabelledPage, tree: RenderTree, kinds: Mapping[str, FieldType]) -> dict[str, Any]:
    text = Hypertext.of(tree)
    fields = {
        name: truth
        and {
            "spans": list(map(list, entity_spans(page, tree, name, kinds.get(name, FieldType.TEXT)) or ())),
            "values": list(truth.values),
        }
        for name, truth in page.fields.items()
    }
    return {
        "format": FORMAT,
        "version": VERSION,
        "file": page.file or page.path.name,
        **{key: getattr(page, key) for key in ("shop", "split", "kind", "language")},
        "url": tree.url,
        "fields": fields,
        "tokens": text.tokens,
        "links": np.flatnonzero(text.is_link).tolist(),
        "features": text.features.tolist(),
    }


def heed_page(row: Mapping[str, Any], where: str) -> LabelledPage:
    """The page gets a tree with an element for each token, so that one trainer and one evaluator serve it too."""
    check_version(row, VERSION)
    tokens, features, links = row.get("tokens"), row.get("features"), row.get("links", [])
    if not isinstance(tokens, list) or not all(isinstance(token, str) and _TOKEN.fullmatch(token) for token in tokens):
        raise ValueError('"tokens" must be a list of texts, without white space or half of a surrogate pair')
    if not isinstance(features, list) or len(features) != len(tokens) or not all(map(_is_vector, features)):
        raise ValueError(f'"features" must have a list of {len(FEATURES)} whole numbers for each token')
    if any(flag not in (0, 1) for vector in features for flag in vector[_IMAGE:]):
        raise ValueError(f'in "features", each of {", ".join(FEATURES[_IMAGE:])} must be 0 or 1')
    if not isinstance(links, list) or not all(_is_whole(link) and 0 <= link < len(tokens) for link in links):
        raise ValueError('"links" must be a list of places in "tokens"')

    tree, places = _tree(tokens, features, set(links), row)
    name = hashlib.sha256(orjson.dumps([tokens, features, links, tree.url, tree.language])).hexdigest()[:32]
    if not (path := tree_folder() / f"{name}-heed{TREE_SUFFIX}").exists():
        storage.save_tree(tree, path)
    fields = {name: _truth(name, label, tokens, tree, places) for name, label in row["fields"].items()}
    return replace(describe_page(row, path, fields, where), has_dom=False)


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and len(value) == len(FEATURES) and all(map(_is_whole, value))


def _is_whole(value: Any) -> bool:
    return isinstance(value, int) and abs(value) < 2**31


def _truth(name: str, label: Any, tokens: list[str], tree: RenderTree, places: list[int]) -> Truth | None:
    if label is None:
        return None
    try:
        spans, values = tuple((start, stop) for start, stop in label["spans"]), label.get("values", [])
        if not isinstance(values, list) or not all(0 <= start < stop <= len(tokens) for start, stop in spans):
            raise ValueError
        xpaths = tuple(xpath(tree, node) for start, stop in spans for node in places[start:stop])
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ValueError(
            f'the field {name} must be null, or an object whose "spans" are [start, stop] in its {len(tokens)} tokens'
        ) from None
    texts = tuple(" ".join(tokens[start:stop]) for start, stop in spans)
    return Truth(xpaths, tuple(map(str, values)), spans, texts=texts)


def _tree(
    tokens: list[str], features: list[list[int]], links: set[int], row: Mapping[str, Any]
) -> tuple[RenderTree, list[int]]:
    """With the node of each token."""
    nodes: list[tuple[str, str, dict[str, str], Any]] = [
        ("html", "", {STORED_FEATURES: "", "lang": str(row.get("language") or "")}, (0,) * 4)
    ]
    places = []
    for place, (token, vector) in enumerate(zip(tokens, features, strict=True)):
        if vector[_BREAK]:
            nodes.append(("br", "", {}, (0,) * 4))
        tag, address = ("img", "src") if vector[_IMAGE] else ("a", "href") if place in links else ("span", "")
        attributes = {STORED_FEATURES: " ".join(map(str, vector))} | ({address: token} if address else {})
        places.append(len(nodes))
        nodes.append((tag, " " * bool(vector[_SPACE]) + token * (not address), attributes, vector[_BOX]))
    tags, texts, all_attributes, boxes = map(list, zip(*nodes, strict=True))
    url = row["url"] if isinstance(row.get("url"), str) else None
    tree = replace(
        RenderTree.empty(),
        parent=np.array([-1, *[0] * (len(nodes) - 1)], dtype=np.int32),
        tag=tags,
        text=texts,
        attributes=all_attributes,
        shadow=np.zeros(len(nodes), dtype=np.int8),
        displayed=np.ones(len(nodes), dtype=bool),
        box=np.array(boxes, dtype=np.float32),
        style_ids=np.zeros((len(nodes), len(STYLES)), dtype=np.int32),
        url=url,
        base_url=url,
    )
    return tree, places
