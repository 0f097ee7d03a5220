"""A picture: the one that a field points at, and those of a gallery."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from os.path import commonprefix
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.measures import count_alike, each, overlap, overlaps, word_set
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import Parts, are_visible
from pagesight.fields.types.value_type import Regions, Search, ValueType, within
from pagesight.page import Flow, RenderTree, css, has_tag
from pagesight.page.cards import leads_away
from pagesight.page.css import are_painted
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.table import Columns
from pagesight.values.image import absolute, background_address, image_address, is_placeholder, picture_addresses
from pagesight.values.pictures import PICTURE_FILE, asked_width, picture_key
from pagesight.values.wording import Wording

_ASKED_WIDTH = re.compile(
    r"(?:width|wid|size|\Ww|_w|_[SU][XYL])[=_:-]?(\d{2,4})(?!\d)|(?<![a-z\d])(\d{2,4})x", re.IGNORECASE
)
_DECORATION = Wording("logo|icon|swatch|badge|sprite|banner|video")


def _parts(tree: RenderTree, _: Search) -> Parts:
    is_large = (np.minimum(*tree.box.T[2:]) > 100) | (not tree.has_layout)
    is_picture = has_tag(tree, "img") | (are_painted(tree) & is_large & (tree.depth > 1))
    return Parts.of_nodes(tree, np.flatnonzero(are_visible(tree) & is_picture))


def _answers(tree: RenderTree, parts: Parts) -> list[Hashable]:
    """Any size of a picture is one answer."""
    addresses = {node: image_address(tree, node) for node in parts.nodes.tolist()}
    return [picture_key(found) if found and not is_placeholder(found) else node for node, found in addresses.items()]


def _features(page: PageView, parts: Parts) -> Columns:
    attributes = [page.tree.attributes[node] for node in parts.nodes.tolist()]
    alts = [word_set(image.get("alt", "") or image.get("title", "")) for image in attributes]
    files = [_file_name(image.get("data-src") or image.get("src", "")) for image in attributes]
    declared_files = [_file_name(address).rpartition(".")[0] for address in page.declared.values("image")[:8]]
    copies, earlier = count_alike(np.array(list(map(hash, files))))
    area = page.tree.box[parts.nodes, 2:].prod(axis=1)
    # Without its pictures a page has no sizes, but addresses often name one.
    stated = each(lambda image: css.number(image.get("width", "")[:9], -1), attributes)
    asked = each(_width_in_address, attributes)
    return _among_copies(page, parts, area) | {
        "width in the address": asked,
        "width in the address against the next ones": each(
            lambda n: asked[n] / max(1, asked[n : n + 12].max()), range(len(asked))
        ),
        "named as a stand-in": each(
            lambda file: bool(re.search(r"thumb|logo|icon|load|blank|default|placeholder|small", file)), files
        ),
        "has an address": each(bool, files),
        **overlaps("title", alts, page.title),
        **overlaps("heading", alts, word_set(page.flow.text_of(page.heading)[:300])),
        **overlaps("file and title", list(map(word_set, files)), page.title),
        "words": each(len, alts),
        "declared": each(
            lambda file: next(
                (8 - n for n, stem in enumerate(declared_files) if _is_like(file, stem)),
                0 if declared_files else -1,
            ),
            files,
        ),
        "photograph": each(
            lambda file: (
                2 * bool(re.search(r"\.(jpe?g|webp|avif)", file))
                + (".png" in file)
                - bool(re.search(r"\.(svg|gif)", file))
            ),
            files,
        ),
        "stated width": stated,
        "stated width against the largest": stated / max(1, stated.max(initial=1)),
        "sources": each(lambda image: (image.get("srcset") or image.get("data-srcset", "")).count(","), attributes),
        "pictures after the heading": np.arange(len(files)) - np.searchsorted(parts.nodes, page.heading),
        "earlier with this alt": count_alike(np.array(list(map(hash, alts))))[1],
        "lazy": each(lambda image: image.get("loading") == "lazy", attributes),
        "copies": copies,
        "earlier copies": earlier,
        "against the largest before": area / np.maximum.accumulate(np.append(1, area))[:-1],
        "earlier of this size": count_alike(area)[1],
        "earlier with the title": np.cumsum(overlaps("", alts, page.title)[" precision"] > 0.6),
    }


def _among_copies(page: PageView, parts: Parts, area: NDArray[Any]) -> Columns:
    """A gallery shows each picture in several sizes. The main one is the largest copy of its first picture."""
    addresses = [image_address(page.tree, node) or "" for node in parts.nodes.tolist()]
    keys, widths = list(map(picture_key, addresses)), each(asked_width, addresses)
    _, first, group = np.unique(np.array(list(map(hash, keys))), return_index=True, return_inverse=True)
    copies, earlier = count_alike(group)

    def against_the_largest_copy(sizes: NDArray[Any]) -> NDArray[Any]:
        largest = np.ones(len(first))
        np.maximum.at(largest, group, sizes)
        return sizes / largest[group]

    declared_keys = [picture_key(address) for address in page.declared.values("image")[:8]]
    is_repeated = np.zeros(len(keys), dtype=bool)
    is_repeated[first] = copies[first] > 1
    return {
        "width asked for": widths,
        "width against its largest copy": np.where(copies > 1, against_the_largest_copy(widths), 2),
        "area against its largest copy": np.where(copies > 1, against_the_largest_copy(area), 2),
        "copies in any size": copies,
        "earlier copies in any size": earlier,
        "repeated pictures before its first copy": np.cumsum(is_repeated)[first[group]] - is_repeated[first[group]],
        "is a declared picture": each(lambda key: 8 - declared_keys.index(key) if key in declared_keys else 0, keys),
        "is only a stand-in": each(lambda address: not address or is_placeholder(address), addresses),
    }


def _is_like(file: str, stem: str) -> bool:
    """Shops serve one picture in many sizes, under names that differ after an underscore."""
    return len(stem) > 3 and (stem in file or file.rpartition(".")[0].partition("_")[0] == stem.partition("_")[0])


def _width_in_address(attributes: Mapping[str, str]) -> float:
    address = (attributes.get("data-src") or attributes.get("src", ""))[:400]
    found = None if address.startswith("data:") else _ASKED_WIDTH.search(address)
    return int(found[1] or found[2]) if found else -1


def _file_name(address: str) -> str:
    return "" if address.startswith("data:") else unquote(address.partition("?")[0].rpartition("/")[2]).lower()


def _members(tree: RenderTree, regions: Regions, _: Search) -> Iterator[Candidate]:
    """Each at the largest size that its element, or the link around it, names."""
    flow = Flow.whole(tree)
    for node in within(tree, regions, np.flatnonzero(has_tag(tree, "img") | are_painted(tree)).tolist()):
        if address := image_address(tree, node):
            others = [other for other in picture_addresses(tree, node) if picture_key(other) == picture_key(address)]
            largest = max([address, *others], key=asked_width)
            yield Candidate(largest, node, flow.span(node), {"is a background": bool(background_address(tree, node))})
    for link in within(tree, regions, tree.find("a")):
        target = tree.attributes[link].get("href", "").strip()
        if PICTURE_FILE.search(target.partition("?")[0]) and (address := absolute(tree, target)):
            yield Candidate(address, link, flow.span(link), {"is a link": True})


def _gallery_features(tree: RenderTree, pictures: Sequence[Candidate], anchors: Mapping[str, int | None]) -> Columns:
    """What tells the pictures of a page's subject from its other pictures. None of it reads markup."""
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
    looks = [_look(tree, node) for node in nodes.tolist()]
    with_main = {look for look, key in zip(looks, keys, strict=True) if key == main_key}
    return {
        "is the main picture": each(main_key.__eq__, keys),
        "name shared with the main": each(
            lambda key: _shared_start(key[:80], main_key) / max(1, min(80, len(key))), keys
        ),
        "address shared with the main": each(
            lambda address: _shared_start(address, main_address) / len(address), addresses
        ),
        "set like the main": each(main_look.__eq__, looks),
        "set like a copy of the main": each(with_main.__contains__, looks),
        "alt shared with the main": each(lambda alt: overlap(alt, main_alt)[0], alts),
        "alt in the title": each(lambda alt: overlap(alt, title)[0], alts),
        "alt's words": each(len, alts),
        "name in the title": each(lambda key: overlap(word_set(key[:200]), title)[0], keys),
        "copies of the picture": count_alike(np.array(list(map(hash, keys))))[0],
        "asked width": each(asked_width, addresses),
        "area against the main": areas / max(1, tree.box[main or 0, 2:].prod()),
        "area of its largest copy": each(largest.__getitem__, keys),
        "is a drawing": each(lambda address: bool(re.search(r"\.(svg|gif)", address)), addresses),
        "named as a decoration": each(_DECORATION.is_in, addresses),
        "leads to another page": (tree.sum_down(leads_away(tree)) > 0)[nodes],
    }


def _shared_start(text: str, other: str) -> int:
    return len(commonprefix([text, other]))  # noqa: RUF071 (letters are meant)


def _look(tree: RenderTree, node: int) -> tuple[str, ...]:
    """The tags and first classes of an element and the three around it."""
    around = (node, *islice(tree.ancestors(node), 3))
    return tuple(
        f"{tree.tag[outer]}.{tree.attributes[outer].get('class', '').strip().partition(' ')[0]}" for outer in around
    )


TYPE = ValueType(_parts, _features, answers=_answers, members=_members, member_features=_gallery_features)
