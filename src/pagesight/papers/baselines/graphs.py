"""Four ways to mix an element's features with its neighbours', from the Klarna benchmark (Hotti et al., 2021)."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.page import RenderTree
from pagesight.papers.baselines.elements import ElementFeatures, encode_elements
from pagesight.papers.neural import tagging
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import Batch, Encoded, Network, Settings, Targets, mlp


@dataclass(frozen=True)
class GraphSettings(Settings):
    width: int = 128


_COMPACT = GraphSettings(layers=1, batch=4, learning_rate=2e-3, decay=0.9)


class GraphNetwork(Network):
    """A batch is one forest of whole pages."""

    presets: ClassVar = {
        "compact": _COMPACT,
        "paper": GraphSettings(layers=1, batch=16, learning_rate=1e-3, decay=0.9, width=300),
    }

    def __init__(self, settings: GraphSettings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__(settings, fields, pretrained)
        self.features = ElementFeatures(pretrained.words, settings.width)
        self.head = tagging.tagger(settings.width, settings.width, len(fields))
        self.build(settings.width)

    @abstractmethod
    def build(self, width: int) -> None: ...

    @abstractmethod
    def embed(self, x: Tensor, parents: Tensor) -> Tensor:
        """(elements, width) -> (elements, width)"""

    def logits(self, batch: Batch) -> Tensor:
        return self.head(
            self.embed(self.features(batch["tags"], batch["measures"], batch["pieces"]).float(), batch["parents"])
        )

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return {"loss": tagging.tagging_loss(self.logits(batch), batch["allowed"]) / (batch["parents"] < 0).sum()}

    def classify(self, page: Encoded) -> tuple[NDArray[Any], NDArray[Any]]:
        return page["nodes"], tagging.field_probabilities(self.logits(self.collate([(page, None)])))

    @property
    def encoding(self) -> tuple[object, ...]:
        return ("elements",)

    def encode(self, tree: RenderTree, targets: Targets) -> Encoded:
        return encode_elements(tree, targets, self.pretrained)

    def parts(self, page: Encoded, random: np.random.Generator) -> list[Any]:
        return [None] if len(page["nodes"]) else []

    def collate(self, parts: Sequence[tuple[Encoded, Any]]) -> Batch:
        pages = [page for page, _ in parts]
        starts = np.cumsum([0, *(len(page["nodes"]) for page in pages)])
        parents = [
            np.where(page["parents"] < 0, -1, page["parents"] + start)
            for page, start in zip(pages, starts, strict=False)
        ]
        return self.tensors(
            {name: np.concatenate([page[name] for page in pages]) for name in pages[0]}
            | {"parents": np.concatenate(parents)}
        )


def neighbour_mean(h: Tensor, parents: Tensor) -> Tensor:
    """Over each element's parent and children."""
    children = torch.nonzero(parents >= 0)[:, 0]
    to, source = torch.cat([children, parents[children]]), torch.cat([parents[children], children])
    h = h.float()
    return (
        torch.zeros_like(h).index_add(0, to, h.index_select(0, source))
        / torch.bincount(to, minlength=len(h)).clamp(min=1)[:, None]
    )


class GcnMean(GraphNetwork):
    """Two layers of h_v = relu(W [h_v : mean of relu(V h_u) over its neighbours u])."""

    def build(self, width: int) -> None:
        self.messages = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.updates = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(2))

    def embed(self, x: Tensor, parents: Tensor) -> Tensor:
        for message, update in zip(self.messages, self.updates, strict=True):
            x = update(torch.cat([x, neighbour_mean(message(x).relu(), parents)], dim=-1)).relu()
        return x


class GcnGru(GraphNetwork):
    """h_v = GRU(mean of V x_u over its neighbours u, x_v), as in DOM-Q-Net's local module."""

    def build(self, width: int) -> None:
        self.message = nn.Linear(width, width)
        self.gru = nn.GRUCell(width, width)

    def embed(self, x: Tensor, parents: Tensor) -> Tensor:
        return self.gru(neighbour_mean(self.message(x), parents), x)


class NeighbourTransformer(GraphNetwork):
    """One encoder layer over [element, parent, first children], of which only the element's output is needed."""

    CHILDREN = 4

    def build(self, width: int) -> None:
        self.roles = nn.Parameter(0.1 * torch.randn(2 + self.CHILDREN, width))
        self.attention = nn.MultiheadAttention(width, 4, batch_first=True)
        self.feed_forward = mlp(width, 2 * width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))

    def embed(self, x: Tensor, parents: Tensor) -> Tensor:
        rows = torch.arange(len(x), device=x.device)
        by_parent = parents.argsort(stable=True)
        place = rows - torch.searchsorted(parents[by_parent], parents[by_parent])
        kept = (parents[by_parent] >= 0) & (place < self.CHILDREN)
        members = torch.full((len(x), len(self.roles)), -1, device=x.device)
        members[:, 0], members[:, 1] = rows, parents
        members[parents[by_parent][kept], 2 + place[kept]] = by_parent[kept]
        sequence = nn.functional.embedding(members.clamp(min=0), x) + self.roles
        attended, _ = self.attention(sequence[:, :1], sequence, sequence, key_padding_mask=members < 0)
        h = self.norms[0](sequence[:, 0] + attended[:, 0])
        return self.norms[1](h + self.feed_forward(h))


class BottomUpLstm(GraphNetwork):
    """The child-sum tree LSTM (Tai et al., 2015), one level of depth at a time from the deepest."""

    def build(self, width: int) -> None:
        self.from_input = nn.Linear(width, 4 * width)
        self.from_children = nn.Linear(width, 3 * width, bias=False)
        self.forget = nn.Linear(width, width, bias=False)

    def embed(self, x: Tensor, parents: Tensor) -> Tensor:
        levels = [torch.nonzero(parents < 0)[:, 0]]
        while len(below := torch.nonzero(torch.isin(parents, levels[-1]))[:, 0]):
            levels.append(below)
        order = torch.cat(levels)
        inputs = self.from_input(x.index_select(0, order)).float().split(list(map(len, levels)))
        outputs: list[Tensor] = []
        children, h, c = order[:0], x[:0], x[:0]
        for level, level_inputs in zip(reversed(levels), reversed(inputs), strict=True):
            owner = torch.searchsorted(level, parents[children])
            gates, forget = level_inputs.split([3 * x.shape[1], x.shape[1]], dim=-1)
            nothing = torch.zeros_like(forget)
            i, o, u = (gates + self.from_children(nothing.index_add(0, owner, h))).chunk(3, dim=-1)
            f = (forget.index_select(0, owner) + self.forget(h)).sigmoid()
            c = i.sigmoid() * u.tanh() + nothing.index_add(0, owner, f * c)
            children, h = level, o.sigmoid() * c.tanh()
            outputs.append(h)
        return torch.cat(outputs[::-1]).index_select(0, order.argsort())
