"""Not in the paper: an element's attribute words and place on the page, added to its tokens' input embeddings.

A short segment of a page saved without CSS shows neither where it lies, nor what an icon or a picture is for.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.page import RenderTree
from pagesight.page.naming import Naming, naming_attributes
from pagesight.values.image import image_address

_PIECES = 16  # word pieces an element
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_SIZES = (1, 12, 20, 32, 48, 72, 110, 160, 240, 340, 480, 700, 1000)
_BOUNDS = (  # of x, y, width, height, and of an element's distance in elements from the page's start and its first <h1>
    (0, 20, 60, 150, 300, 450, 600, 750, 900, 1050, 1200, 1366),
    (0, 40, 100, 180, 300, 450, 650, 900, 1300, 2000, 3200, 5000, 9000, 16000),
    _SIZES,
    _SIZES,
    (10, 25, 50, 100, 200, 400, 800, 1600, 3200),
    (-400, -150, -60, -25, -8, -1, 0, 3, 8, 16, 32, 64, 128, 256, 600),
)


def attribute_pieces(
    tree: RenderTree,
    elements: NDArray[Any],
    merged: Mapping[int, int],
    tokenise: Callable[[Sequence[str]], list[list[int]]],
    *,
    of_pictures: bool = True,
) -> NDArray[np.int32]:
    """(elements, _PIECES): word-piece ids plus one, padded with zeros. Pruned elements lend theirs, innermost first."""
    words = {element: _words(tree, element) for element in elements.tolist()}
    for picture in words.keys() & tree.find("img") if of_pictures else ():
        words[picture] = _picture_words(tree, picture) + words[picture]
    for pruned in sorted(merged, reverse=True):
        if tree.is_element[pruned] and len(element_words := words.get(merged[pruned], [""] * _PIECES)) < _PIECES:
            element_words += _words(tree, pruned)
    distinct = list({word for element_words in words.values() for word in element_words})
    ids = dict(zip(distinct, tokenise(distinct), strict=True))
    pieces = np.zeros((len(elements), _PIECES), dtype=np.int32)
    for row, element_words in zip(pieces, words.values(), strict=True):
        found = [piece + 1 for word in dict.fromkeys(element_words) for piece in ids[word][:3]][:_PIECES]
        row[: len(found)] = found
    return pieces


def places(tree: RenderTree, elements: NDArray[Any]) -> NDArray[np.uint8]:
    """(elements, 6): the interval of each of `_BOUNDS`."""
    order = np.arange(len(elements))
    heading = next((node for node in tree.find("h1") if tree.displayed[node]), 0)
    measures = (*tree.box[elements].T, order, order - np.searchsorted(elements, heading))
    columns = [np.searchsorted(bounds, measure) for bounds, measure in zip(_BOUNDS, measures, strict=True)]
    return np.column_stack(columns).astype(np.uint8)


def _words(tree: RenderTree, element: int) -> list[str]:
    attributes = tree.attributes[element]
    link = (attributes.get("href") or attributes.get("xlink:href", "")).partition("?")[0].rstrip("/").rpartition("/")[2]
    names = naming_attributes(tree, element, Naming.NETWORK).values()
    texts = (link if len(link) < 20 else "", *(value[:100] for value in names))
    return [word.lower() for text in texts if text for word in _WORD.findall(text)]


def _picture_words(tree: RenderTree, picture: int) -> list[str]:
    """The end of its address, such as `large` or `logo`, and the start of its `alt`."""
    address = image_address(tree, picture) or ""
    path = "" if address.startswith("data:") else address.partition("?")[0][-60:]
    said = [*_WORD.findall(path)[:-5:-1], *tree.attributes[picture].get("alt", "").split()[:3]]
    return [word.lower() for word in said]


class HintEmbedding(nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.attributes = nn.Linear(width, width, bias=False)
        self.places = nn.ModuleList(nn.Embedding(len(bounds) + 1, width) for bounds in _BOUNDS)
        nn.init.eye_(self.attributes.weight)
        for table in self.places.parameters():
            nn.init.normal_(table, std=0.01)

    def forward(
        self, words: nn.Embedding, pieces: Tensor, places: Tensor
    ) -> Tensor:  # (batch, tokens, ...) -> (batch, tokens, width)
        present = (pieces > 0).flatten(0, 1).to(words.weight.dtype)
        weights = present / present.sum(dim=-1, keepdim=True).clamp(min=1).sqrt()
        named = nn.functional.embedding_bag(
            (pieces - 1).clamp(min=0).flatten(0, 1), words.weight, mode="sum", per_sample_weights=weights
        )
        placed = torch.stack([table(places[..., column]) for column, table in enumerate(self.places)]).sum(dim=0)
        return self.attributes(named).view_as(placed) + placed
