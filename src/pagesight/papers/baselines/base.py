"""The MoEEF paper's Base(T) and Base(T+V): the plain encoder, with a binary classifier for each field."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from pagesight.papers.moeef.tokens import COMPACT, PAPER, RARITY, TokenNetwork, TokenSettings, entity_loss
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import Batch


@dataclass(frozen=True)
class BaseSettings(TokenSettings):
    hypertext: bool = True  # T+V, the sum of the text and hypertext embeddings; otherwise T

    @property
    def modality(self) -> str:
        return "mixed" if self.hypertext else "text"


class Base(TokenNetwork):
    presets: ClassVar = {"paper": BaseSettings(**PAPER), "compact": BaseSettings(**COMPACT)}

    def __init__(self, settings: BaseSettings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__(settings, fields, pretrained)
        self.head = nn.Linear(self.width, 2 * len(fields))
        with torch.no_grad():
            self.head.bias[::2] = RARITY

    def log_probabilities(self, batch: Batch) -> Tensor:  # -> (tokens, fields, 2)
        h = self.represent(batch, [self.settings.modality])[0, batch["first"]]
        return self.head(h).unflatten(-1, (-1, 2)).float().log_softmax(-1)

    def probabilities(self, batch: Batch) -> Tensor:
        return self.log_probabilities(batch)[..., 1].exp()

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        loss = entity_loss(self.log_probabilities(batch), batch["labels"][batch["first"]])
        return {"loss": loss / len(batch["ids"])}
