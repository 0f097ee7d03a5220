"""Features that tell the pictures of a page's subject from its other pictures. None of them reads markup."""

import re
from collections.abc import Mapping

import numpy as np

from pagesight.candidates.members import Member
from pagesight.models.boosted.features.measures import Columns, count_alike, each, overlap, word_set
from pagesight.tree import RenderTree
from pagesight.tree.cards import leads_away
from pagesight.values.image import image_address
from pagesight.values.pictures import asked_width, picture_key


def gallery_features(tree: RenderTree, pictures: list[Member], anchors: Mapping[str, int | None]) -> Columns:
    main = next((node for node in anchors.values() if node is not None and tree.tag[node] == "img"), None)
    main_address = (main is not None and image_address(tree, main)) or ""
    main_key, main_alt = picture_key(main_address), word_set(tree.attributes[main or 0].get("alt", ""))
    main_look = _look(tree, main or 0)
    addresses, nodes = (
        [picture.value[:600] for picture in pictures],
        np.array([picture.node for picture in pictures], dtype=np.intp),
    )
    keys, alts = (
        [picture_key(picture.value) for picture in pictures],
        [word_set(tree.attributes[node].get("alt", "")) for node in nodes],
    )
    title, areas = word_set(tree.title), tree.box[nodes, 2:].prod(axis=1)
    largest = dict.fromkeys(keys, 0.0)
    for key, area in zip(keys, areas.tolist(), strict=True):
        largest[key] = max(largest[key], area)
    with_main = {_look(tree, node) for node, key in zip(nodes, keys, strict=True) if key == main_key}
    return {
        "is the main picture": each(main_key.__eq__, keys),
        "name shared with the main": each(
            lambda key: _shared_start(key[:80], main_key) / max(1, min(80, len(key))), keys
        ),
        "address shared with the main": each(
            lambda address: _shared_start(address, main_address) / len(address), addresses
        ),
        "set like the main": each(lambda node: _look(tree, node) == main_look, nodes),
        "set like a copy of the main": each(lambda node: _look(tree, node) in with_main, nodes),
        "alt shared with the main": each(lambda alt: overlap(alt, main_alt)[0], alts),
        "alt in the title": each(lambda alt: overlap(alt, title)[0], alts),
        "alt's words": each(len, alts),
        "name in the title": each(lambda key: overlap(word_set(key[:200]), title)[0], keys),
        "copies of the picture": count_alike(np.array(list(map(hash, keys))))[0],
        "asked width": each(asked_width, addresses),
        "area against the main": areas / max(1, tree.box[main or 0, 2:].prod()),
        "area of its largest copy": each(largest.__getitem__, keys),
        "is a drawing": each(lambda address: bool(re.search(r"\.(svg|gif)", address)), addresses),
        "named as a decoration": each(
            lambda address: bool(re.search(r"(?i)logo|icon|swatch|badge|sprite|banner|video", address)), addresses
        ),
        "leads to another page": (tree.sum_down(leads_away(tree)) > 0)[nodes],
    }


def _shared_start(text: str, other: str) -> int:
    pairs = enumerate(zip(text, other, strict=False))
    return next((place for place, (first, second) in pairs if first != second), min(len(text), len(other)))


def _look(tree: RenderTree, node: int) -> tuple[str, ...]:
    """The tags and first classes of an element and the three around it."""
    around = [node, *tree.ancestors(node)][:4]
    return tuple(
        f"{tree.tag[outer]}.{tree.attributes[outer].get('class', '').strip().partition(' ')[0]}" for outer in around
    )
