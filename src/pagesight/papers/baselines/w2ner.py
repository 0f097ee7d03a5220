"""W²NER (Li et al., 2022): entities as relations between pairs of words, classified on a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

import torch
from torch import Tensor, nn

from pagesight.papers.baselines.base import BaseSettings
from pagesight.papers.moeef.tokens import COMPACT, PAPER, RARITY, UNKNOWN, TokenNetwork, entity_loss
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import Batch, mlp

_DILATIONS = (1, 2, 3)
_DISTANCES = 21  # zero, and ten powers of two on each side
_PLACE_WIDTH = 10


class Relation(IntEnum):
    NONE = 0
    NEXT = 1  # NNW, at (word, the next word of its entity)
    TAIL_HEAD = 2  # THW, at (an entity's last word, its first)


@dataclass(frozen=True)
class W2nerSettings(BaseSettings):
    lstm: int = 512
    channels: int = 96
    biaffine: int = 512


class W2ner(TokenNetwork):
    presets: ClassVar = {
        "paper": W2nerSettings(**PAPER),
        "compact": W2nerSettings(**COMPACT, lstm=64, channels=16, biaffine=48),
    }

    def __init__(self, settings: W2nerSettings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__(settings, fields, pretrained)
        half = -(-settings.lstm // 2)
        width, channels, classes = 2 * half, settings.channels, len(fields) * len(Relation)
        self.lstm = nn.LSTM(self.width, half, batch_first=True, bidirectional=True)
        self.gain, self.shift = nn.Linear(width, width), nn.Linear(width, width)
        self.distances, self.regions = nn.Embedding(_DISTANCES, _PLACE_WIDTH), nn.Embedding(2, _PLACE_WIDTH)
        self.reduce = nn.Linear(width + 2 * _PLACE_WIDTH, channels)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(channels, channels, 3, padding=step, dilation=step, groups=channels) for step in _DILATIONS
        )
        self.grid_head = mlp(len(_DILATIONS) * channels, 2 * channels, classes)
        self.subjects, self.objects = (nn.Sequential(nn.Linear(width, settings.biaffine), nn.GELU()) for _ in range(2))
        self.biaffine = nn.Parameter(torch.zeros(classes, settings.biaffine + 1, settings.biaffine + 1))
        with torch.no_grad():
            self.grid_head.get_parameter("2.bias")[:: len(Relation)] = 2 * RARITY

    def grid(self, batch: Batch) -> Tensor:
        """Log probabilities, as (windows, words, words, fields, relations)."""
        x, present = self._words(batch)
        lengths = present.sum(dim=1).clamp(min=1).cpu()
        packed = nn.utils.rnn.pack_padded_sequence(x.float(), lengths, batch_first=True, enforce_sorted=False)
        with torch.autocast(self.device.type, enabled=False):
            h = nn.utils.rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]

        # Conditional layer normalisation: word i sets the gain and shift of word j.
        pairs = (1 + self.gain(h))[:, :, None] * nn.functional.layer_norm(h, h.shape[-1:])[:, None]
        pairs = pairs + self.shift(h)[:, :, None]
        steps = torch.arange(h.shape[1], device=self.device)
        apart = steps[:, None] - steps
        distance = (apart.sign() * (apart.abs() + 1).log2().ceil().clamp(max=_DISTANCES // 2)).long() + _DISTANCES // 2
        places = torch.cat([self.distances(distance), self.regions((apart >= 0).long())], dim=-1)
        cells = nn.functional.gelu(self.reduce(torch.cat([pairs, places.expand(len(h), -1, -1, -1)], dim=-1)))
        cells = (cells * (present[:, :, None] & present[:, None])[..., None]).permute(0, 3, 1, 2)
        scales = []
        for convolution in self.convolutions:
            scales.append(cells := nn.functional.gelu(convolution(cells)))
            cells = cells * (present[:, :, None] & present[:, None])[:, None]

        s, o = (nn.functional.pad(side(h), (0, 1), value=1) for side in (self.subjects, self.objects))
        logits = torch.einsum("bicy,bjy->bijc", torch.einsum("bix,cxy->bicy", s, self.biaffine), o)
        logits = logits + self.grid_head(torch.cat(scales, dim=1).permute(0, 2, 3, 1))
        return logits.unflatten(-1, (-1, len(Relation))).float().log_softmax(-1)

    def _words(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each word as the maximum over its pieces, and which words there are."""
        pieces = self.represent(batch, [self.settings.modality])[0]
        word = batch["first"].cumsum(dim=1) * batch["present"]  # 0: padding, and the end of the last window's word
        pooled = pieces.new_zeros(len(pieces), max(1, int(word.max())) + 1, self.width)
        pooled = pooled.scatter_reduce(1, word[..., None].expand_as(pieces), pieces, "amax", include_self=False)
        return pooled[:, 1:], _present_words(batch)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        present = _present_words(batch)
        labels = torch.full((*present.shape, len(self.fields)), UNKNOWN, device=self.device)
        labels[present] = batch["labels"][batch["first"]]
        return {"loss": entity_loss(self.grid(batch), relations(labels)) / len(present)}

    def probabilities(self, batch: Batch) -> Tensor:
        return decode(self.grid(batch).exp(), _present_words(batch))


def relations(labels: Tensor) -> Tensor:
    """(windows, words, fields) -> (windows, words, words, fields). Each run of labelled words is an entity."""
    inside, known = labels == 1, labels != UNKNOWN
    heads, tails = inside & ~_shifted(inside, 1), inside & ~_shifted(inside, -1)
    entity = heads.cumsum(dim=1)
    same = inside[:, :, None] & inside[:, None] & (entity[:, :, None] == entity[:, None])
    is_next = torch.ones(labels.shape[1], device=labels.device).diag(1)[:-1, :-1, None] > 0
    found = Relation.NEXT * (same & is_next) + Relation.TAIL_HEAD * (same & tails[:, :, None] & heads[:, None])
    return found.masked_fill(~(known[:, :, None] & known[:, None]), UNKNOWN)


def decode(grid: Tensor, present: Tensor) -> Tensor:
    """(tokens, fields): a word's best entity, where an entity is as likely as the least likely of its relations."""
    words = grid.shape[1]
    steps = torch.arange(words, device=grid.device)
    from_head = (steps[:, None] >= steps)[None, :, :, None] & present[:, :, None, None]  # by tail, then head
    links = nn.functional.pad(grid[..., Relation.NEXT].diagonal(1, 1, 2), (1, 0)).transpose(1, 2)  # into each word
    chains = links[:, :, None].masked_fill((steps[:, None] <= steps)[None, :, :, None], 1).cummin(dim=1).values
    entities = torch.minimum(grid[..., Relation.TAIL_HEAD], chains) * from_head
    covering = entities.flip(1).cummax(dim=1).values.flip(1) * from_head
    return covering.amax(dim=2)[present]


def _present_words(batch: Batch) -> Tensor:
    counts = batch["first"].sum(dim=1, keepdim=True)
    return torch.arange(max(1, int(counts.max())), device=counts.device) < counts


def _shifted(flags: Tensor, by: int) -> Tensor:
    return nn.functional.pad(flags, (0, 0, by, -by))
