"""Paper: 3, "MoEEF" (Figure 3)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor

from pagesight.common.errors import PagesightError
from pagesight.papers.moeef import experts
from pagesight.papers.moeef.tokens import ASSISTED, COMPACT, PAPER, TokenNetwork, TokenSettings, choices
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import Batch

MODALITIES = ("text", "mixed", "hypertext")


@dataclass(frozen=True)
class MoeefSettings(TokenSettings):
    modalities: str = ",".join(MODALITIES)
    experts: int = 6  # L, for each modality
    projector: int = 768  # the width of a projector's hidden layer
    hidden: int = 256  # and of a classifier's or router's
    expert_weight: float = 0.8  # beta_1
    final_weight: float = 0.2  # beta_2
    orthogonal_weight: float = 0
    balance_weight: float = 0


class Moeef(TokenNetwork):
    presets: ClassVar = {
        "paper": MoeefSettings(**PAPER),
        "compact": MoeefSettings(**COMPACT, projector=64, hidden=24),
        "assisted": replace(MoeefSettings(**ASSISTED), epochs=6, projector=64, hidden=24),
    }

    def __init__(self, settings: MoeefSettings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__(settings, fields, pretrained)
        self.modalities = choices("modalities", settings.modalities, MODALITIES)
        if not self.modalities:
            raise PagesightError(f"The setting modalities needs at least one of {', '.join(MODALITIES)}.")
        self.mixture = experts.Mixture(
            self.width,
            len(self.modalities),
            settings.experts,
            len(fields),
            projector=settings.projector,
            hidden=settings.hidden,
        )

    def vote(self, batch: Batch) -> experts.Vote:
        return self.mixture(self.represent(batch, self.modalities)[:, batch["first"]])

    def probabilities(self, batch: Batch) -> Tensor:
        return self.vote(batch).final[..., 1].exp().T

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Equations 6 and 7."""
        vote, labels, settings = self.vote(batch), batch["labels"][batch["first"]].T, self.settings
        windows = torch.eye(len(batch["ids"]), device=self.device)[batch["first"].nonzero()[:, 0]]
        terms = {"expert": experts.expert_loss(vote, labels), "final": experts.final_loss(vote, labels)}
        if settings.orthogonal_weight:
            terms["orthogonal"] = experts.orthogonal_loss(vote, windows)
        if settings.balance_weight:
            terms["balance"] = experts.balance_loss(vote, windows)
        terms["loss"] = torch.stack([getattr(settings, f"{name}_weight") * term for name, term in terms.items()]).sum()
        return {name: term / len(batch["ids"]) for name, term in terms.items()}
