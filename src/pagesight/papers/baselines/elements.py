"""A page as the Klarna benchmark's models see it: a tree of elements, each with a few features and its own text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.page import Flow, RenderTree, css
from pagesight.papers.neural import tagging
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import Encoded, Targets
from pagesight.papers.neural.tags import TAGS, tag_id

PIECES = 16  # of an element's text
MEASURES = 9


def encode_elements(tree: RenderTree, targets: Targets, pretrained: Pretrained) -> Encoded:
    """Arrays by displayed element, in preorder. `parents` holds rows, and -1 for the root."""
    nodes = np.flatnonzero(tree.displayed & tree.is_element)
    counts = [tree.sum_up(np.array([node_tag == tag for node_tag in tree.tag])) for tag in ("img", "svg")]
    visible = tree.map_style("visibility", lambda value: value == "visible")
    box = np.sign(tree.box) * np.log1p(np.abs(tree.box)) / 3 - 1.5
    looks = css.font_sizes(tree) / 8 - 2, tree.map_style("font-weight", css.number) / 300 - 1.5, visible
    return {
        "nodes": nodes.astype(np.int32),
        "parents": np.where(nodes > 0, np.searchsorted(nodes, tree.parent[nodes]), -1).astype(np.int32),
        "tags": np.array([tag_id(tree.tag[node]) for node in nodes.tolist()], dtype=np.int32),
        "measures": np.column_stack([box, *looks, *np.log1p(counts)])[nodes].astype(np.float32),
        "pieces": piece_rows(pretrained.token_ids(element_texts(tree, nodes)), PIECES),
        "allowed": tagging.allowed_classes(nodes, targets),
    }


def element_texts(tree: RenderTree, nodes: NDArray[Any]) -> list[str]:
    """All of a short element's text, and of a long one only what stands directly in it."""
    flow = Flow.of(tree)
    direct = lambda node: " ".join(flow.text_of(child) for child in tree.children(node) if not tree.is_element[child])  # noqa: E731
    return [
        flow.text_of(node) if flow.stop[node] - flow.start[node] <= 40 else direct(node).strip()[:200]
        for node in nodes.tolist()
    ]


def piece_rows(pieces: Sequence[Sequence[int]], width: int) -> NDArray[np.int32]:
    """Ids plus one, padded with zeros."""
    rows = np.zeros((len(pieces), width), dtype=np.int32)
    for row, ids in zip(rows, pieces, strict=True):
        row[: len(ids)] = np.add(ids[:width], 1)
    return rows


class ElementFeatures(nn.Module):
    """x_v: box, font, visibility, counts of pictures, the tag, and the mean embedding of the text's words."""

    def __init__(self, words: nn.Embedding, width: int):
        super().__init__()
        self.words = words
        self.text_norm = nn.LayerNorm(words.embedding_dim)
        self.text = nn.Linear(words.embedding_dim, width)
        self.measures = nn.Linear(MEASURES, width)
        self.tags = nn.Embedding(len(TAGS), width)
        nn.init.normal_(self.tags.weight, std=0.3)

    def forward(self, tags: Tensor, measures: Tensor, pieces: Tensor) -> Tensor:  # -> (elements, width)
        present = pieces > 0
        counts = present.sum(dim=-1)
        text = nn.functional.embedding_bag(
            pieces[present] - 1, self.words.weight, counts.cumsum(0) - counts, mode="mean"
        )
        return torch.relu(self.tags(tags) + self.measures(measures) + self.text(self.text_norm(text)))
