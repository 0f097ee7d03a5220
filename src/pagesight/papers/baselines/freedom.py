"""FreeDOM (Lin et al., 2020) with the style features that make it FreeDOM-EXT (Hotti et al., 2021)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.page import Flow, RenderTree
from pagesight.papers.baselines.elements import MEASURES, element_texts, encode_elements, piece_rows
from pagesight.papers.neural import tagging
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import Batch, Encoded, Network, Settings, Targets, mlp
from pagesight.papers.neural.tags import TAGS

_TOKENS, _CHARACTERS, _XPATH = 10, 8, 8  # of a text, of a token, and an XPath's last tags
_POSITIONS = 100
_STRING_TYPES = [
    re.compile(kind)
    for kind in (r"\d", r"\d[.,]\d", r"[$€£¥₹]", r"\d{1,4}[-/]\d\d?[-/]\d", r"https?://|www\.", r"^[^a-z]+$")
]
_BY_ELEMENT = ("tags", "measures", "pieces", "preceding", "string_types", "xpaths", "positions", "allowed")


@dataclass(frozen=True)
class FreedomSettings(Settings):
    width: int = 100
    negatives: int = 150  # unlabelled elements a page in each epoch of the first stage; -1 for all
    candidates: int = 10  # m: the elements that the second stage considers for a field


_COMPACT = FreedomSettings(layers=1, batch=4, learning_rate=2e-3, decay=0.9, first_stage_epochs=15, epochs=15, width=64)


class NodeEncoder(nn.Module):
    """Stage one's vector of an element: its text, the text before it, discrete features, and styles."""

    spelling: Tensor

    def __init__(self, pretrained: Pretrained, width: int):
        super().__init__()
        self.words = pretrained.words
        tokens = pretrained.tokenizer.convert_ids_to_tokens(list(range(len(pretrained.tokenizer))))
        spelt = np.array([(token or "").encode()[-_CHARACTERS:] for token in tokens], dtype=f"S{_CHARACTERS}")
        self.register_buffer(
            "spelling", torch.from_numpy(spelt.view(np.uint8).reshape(-1, _CHARACTERS)), persistent=False
        )
        self.characters = nn.Embedding(256, 16)
        self.character_cnn = nn.Conv1d(16, width // 2, kernel_size=3)
        self.word = nn.Sequential(nn.LayerNorm(self.words.embedding_dim), nn.Linear(self.words.embedding_dim, width))
        self.lstm = nn.LSTM(width + width // 2, width // 2, batch_first=True, bidirectional=True)
        self.tags = nn.Embedding(len(TAGS), 20)
        self.size = 4 * (width // 2) + 20 + len(_STRING_TYPES) + MEASURES

    def forward(self, batch: Batch) -> Tensor:  # -> (elements, size)
        text, preceding = self._read(torch.cat([batch["pieces"][:, :_TOKENS], batch["preceding"]])).chunk(2)
        return torch.cat(
            [text, preceding, self.tags(batch["tags"]), batch["string_types"].float(), batch["measures"]], dim=-1
        )

    def _read(self, pieces: Tensor) -> Tensor:
        """The mean output of a BiLSTM over word embeddings and a CNN of each word's characters.

        Repeats are read once.
        """
        texts, text_of = pieces.unique(dim=0, return_inverse=True)
        ids, id_of = (texts - 1).clamp(min=0).unique(return_inverse=True)
        spelt = self.character_cnn(self.characters(self.spelling[ids].long()).transpose(1, 2)).amax(dim=-1)
        present = (texts > 0)[..., None]
        with torch.autocast(pieces.device.type, enabled=False):
            words = torch.cat([self.word(self.words(ids)), spelt.float()], dim=-1)
            read, _ = self.lstm(nn.functional.embedding(id_of, words) * present)
        return nn.functional.embedding(text_of, (read * present).sum(dim=1) / present.sum(dim=1).clamp(min=1))


class PairClassifier(nn.Module):
    """Stage two: whether the head and the tail of a pair are each a value of the field that they stand for."""

    def __init__(self, node_size: int, fields: int, width: int):
        super().__init__()
        self.tags = nn.Embedding(len(TAGS), 30)
        self.xpath = nn.LSTM(30, 16, batch_first=True, bidirectional=True)
        self.positions = nn.Embedding(_POSITIONS, 30)
        self.fields = nn.Embedding(fields, 16)
        self.classifier = mlp(2 * (node_size + 32 + 30 + 16 + 1), width, 4)
        nn.init.normal_(self.positions.weight, std=0.1)

    def forward(self, nodes: Tensor, scores: Tensor, xpaths: Tensor, positions: Tensor) -> Tensor:
        """(fields, m, ...) -> (pairs of fields, m, m, 4): none-none, none-value, value-none, value-value."""
        with torch.autocast(nodes.device.type, enabled=False):
            path = self.xpath(self.tags(xpaths.flatten(0, 1)))[0].mean(dim=1).unflatten(0, xpaths.shape[:2])
        field = self.fields.weight[:, None].expand(-1, nodes.shape[1], -1)
        candidates = torch.cat([nodes, path, self.positions(positions), field, scores[..., None]], dim=-1)
        heads, tails = field_pairs(len(nodes))
        return self.classifier(
            torch.cat(torch.broadcast_tensors(candidates[heads, :, None], candidates[tails, None, :]), dim=-1)
        ).float()


def field_pairs(count: int) -> tuple[list[int], list[int]]:
    pairs = list(permutations(range(count), 2)) or [(0, 0)]
    return [head for head, _ in pairs], [tail for _, tail in pairs]


class FreedomExt(Network):
    presets: ClassVar = {
        "compact": _COMPACT,
        "paper": FreedomSettings(layers=1, learning_rate=1e-3, decay=1, first_stage_epochs=10, epochs=10, negatives=-1),
    }

    def __init__(self, settings: FreedomSettings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__(settings, fields, pretrained)
        self.nodes = NodeEncoder(pretrained, settings.width)
        self.head = tagging.tagger(self.nodes.size, 2 * settings.width, len(fields))
        self.pairs = PairClassifier(self.nodes.size, len(fields), settings.width)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        sizes = batch.pop("sizes").tolist()
        if self.stage == 1:
            return {"loss": tagging.tagging_loss(self.head(self.nodes(batch)), batch["allowed"]) / len(sizes)}
        pages = zip(*(column.split(sizes) for column in batch.values()), strict=True)
        return {"loss": torch.stack([self._pair_loss(dict(zip(batch, page, strict=True))) for page in pages]).mean()}

    def _pair_loss(self, page: Batch) -> Tensor:
        rows, logits = self._classify_pairs(page)
        allowed, columns = page["allowed"], torch.arange(len(self.fields), device=rows.device)[:, None]
        may_be_value, may_be_none = allowed[rows, columns], allowed[rows, -1]
        is_value, is_known = (may_be_value & ~may_be_none).long(), ~(may_be_value & may_be_none)
        heads, tails = field_pairs(len(self.fields))
        labels = 2 * is_value[heads, :, None] + is_value[tails, None, :]
        labels = labels.masked_fill(~(is_known[heads, :, None] & is_known[tails, None, :]), -1)
        return (
            nn.functional.cross_entropy(logits.flatten(0, 2), labels.flatten(), ignore_index=-1, reduction="sum")
            / labels.numel()
        )

    def _classify_pairs(self, page: Batch) -> tuple[Tensor, Tensor]:
        """The rows of each field's m best elements by stage one, and stage two's logits for their pairs."""
        with torch.no_grad():
            nodes = self.nodes(page)
            log_chances = self.head(nodes).float().log_softmax(dim=-1)[:, :-1].T
            scores, rows = log_chances.topk(min(self.settings.candidates, len(nodes)))
        return rows, self.pairs(nodes[rows], scores.clamp(min=-15) / 3, page["xpaths"][rows], page["positions"][rows])

    def classify(self, page: Encoded) -> tuple[NDArray[Any], NDArray[Any]]:
        votes = np.zeros((len(page["nodes"]), len(self.fields)), dtype=np.float32)
        if not len(votes):
            return page["nodes"], votes
        batch = self.collate([(page, slice(None))])
        if self.stage == 1:
            return page["nodes"], tagging.field_probabilities(self.head(self.nodes(batch)))
        rows, logits = self._classify_pairs(batch)
        chances = logits.softmax(dim=-1).cpu().numpy()
        heads, tails = field_pairs(len(self.fields))
        # Each pair votes on both its members.
        as_head, as_tail = chances[..., 2:].sum(axis=-1).mean(axis=2), chances[..., 1::2].sum(axis=-1).mean(axis=1)
        for field, field_rows in enumerate(rows.tolist()):
            pair_votes = np.vstack([as_head[np.equal(heads, field)], as_tail[np.equal(tails, field)]])
            votes[field_rows, field] = pair_votes.mean(axis=0)
        return page["nodes"], votes

    @property
    def encoding(self) -> tuple[object, ...]:
        return ("freedom",)

    def encode(self, tree: RenderTree, targets: Targets) -> Encoded:
        page, flow = encode_elements(tree, targets, self.pretrained), Flow.of(tree)
        before = [flow.read((max(0, flow.start[node] - 40), flow.start[node])) for node in page["nodes"]]
        path = [np.arange(len(before))]
        for _ in range(_XPATH - 1):
            path.append(page["parents"][path[-1]].clip(0))
        kinds = [[bool(kind.search(text)) for kind in _STRING_TYPES] for text in element_texts(tree, page["nodes"])]
        return page | {
            "preceding": piece_rows([ids[-_TOKENS:] for ids in self.pretrained.token_ids(before)], _TOKENS),
            "string_types": np.array(kinds, dtype=bool).reshape(-1, len(_STRING_TYPES)),
            "xpaths": page["tags"][np.column_stack(path[::-1])],
            "positions": path[0] * _POSITIONS // max(1, len(before)),
        }

    def parts(self, page: Encoded, random: np.random.Generator) -> list[Any]:
        unlabelled = page["allowed"][:, -1]
        if self.stage == 2 or self.settings.negatives < 0:
            return [slice(None)] if len(unlabelled) else []
        return [
            np.append(
                np.flatnonzero(~unlabelled), random.permutation(np.flatnonzero(unlabelled))[: self.settings.negatives]
            )
        ]

    def collate(self, parts: Sequence[tuple[Encoded, Any]]) -> Batch:
        columns = {name: np.concatenate([page[name][rows] for page, rows in parts]) for name in _BY_ELEMENT}
        return self.tensors(columns | {"sizes": np.array([len(page["nodes"][rows]) for page, rows in parts])})
