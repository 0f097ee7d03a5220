"""Paper: 3.2, "MoE Decoding", and the losses of 3.3 and 4.5."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pagesight.papers.moeef.tokens import RARITY, entity_loss


class Vote(NamedTuple):
    projected: Tensor  # H', as (modalities, experts, tokens, width)
    experts: Tensor  # log P_o,l, as (fields, modalities * experts, tokens, 2)
    router: Tensor  # log alpha, as (fields, modalities * experts, tokens)

    @property
    def final(self) -> Tensor:
        """log P_final of equation 3, as (fields, tokens, 2)."""
        return (self.router[..., None] + self.experts).logsumexp(dim=1)


class Stacked(nn.Module):
    """Many independent linear layers in one product: (*stack, tokens, inputs) -> (*stack, tokens, outputs)."""

    def __init__(self, stack: tuple[int, ...], inputs: int, outputs: int):
        super().__init__()
        self.weight = nn.Parameter(torch.empty(*stack, inputs, outputs).uniform_(-1, 1) * (3 / inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(*stack, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weight + self.bias


class Mixture(nn.Module):
    """Each field has its own classifiers and router. The projectors serve all fields."""

    def __init__(self, width: int, modalities: int, experts: int, fields: int, *, projector: int, hidden: int):
        super().__init__()
        stack = (modalities, experts)
        self.projectors = nn.Sequential(Stacked(stack, width, projector), nn.GELU(), Stacked(stack, projector, width))
        self.classifiers_in = Stacked(stack, width, fields * hidden)
        self.classifiers_out = Stacked((fields, modalities * experts), hidden, 2)
        self.routers = nn.Sequential(
            Stacked((fields,), modalities * width, hidden), nn.GELU(), Stacked((fields,), hidden, modalities * experts)
        )
        self.fields = fields
        with torch.no_grad():
            self.classifiers_out.bias[..., 0] = RARITY

    def forward(self, h: Tensor) -> Vote:  # (modalities, tokens, width)
        projected = self.projectors(h[:, None])
        hidden = nn.functional.gelu(self.classifiers_in(projected)).flatten(0, 1)
        experts = self.classifiers_out(hidden.unflatten(-1, (self.fields, -1)).permute(2, 0, 1, 3))  # equation 1
        router = self.routers(h.transpose(0, 1).flatten(1))  # equation 2
        return Vote(projected, experts.float().log_softmax(-1), router.float().log_softmax(-1).transpose(1, 2))


def expert_loss(vote: Vote, labels: Tensor) -> Tensor:
    """Equation 4, summed over fields. `labels` is (fields, tokens)."""
    return entity_loss(vote.experts, labels[:, None]) / vote.experts.shape[1]


def final_loss(vote: Vote, labels: Tensor) -> Tensor:
    """Equation 5, summed over fields."""
    return entity_loss(vote.final, labels)


def orthogonal_loss(vote: Vote, windows: Tensor) -> Tensor:
    """Equation 8, summed over modalities and windows. `windows` is (tokens, windows), with a one for each token."""
    h = nn.functional.normalize(vote.projected.float(), dim=-1).transpose(1, 2)
    errors = h @ h.transpose(2, 3) - torch.eye(h.shape[2], device=h.device)
    return (errors.square().sum(dim=(2, 3)) @ windows + 1e-12).sqrt().sum()


def balance_loss(vote: Vote, windows: Tensor) -> Tensor:
    """Not in the paper. The importance loss of Shazeer et al. (2017), summed over fields and windows.

    It is the squared coefficient of variation of the weight that each expert gets in all.
    """
    importance = vote.router.exp() @ windows
    return (importance.var(dim=1, correction=0) / (importance.mean(dim=1).square() + 1e-12)).sum()
