"""Paper: 3.1. The hypertext embedding r_i: the sum of an embedding for each of a token's 20 features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

Bounds = Sequence[Sequence[float]]

# The paper gives no buckets. These are the upper bounds of ours, and saved models count on them.
_CHANNEL = (15, 63, 111, 159, 207, 243)
_X = (-1, 8, 20, 45, 80, 150, 225, 300, 400, 500, 600, 700, 800, 900, 1050, 1200, 1366)
_Y = (-1, 40, 100, 160, 230, 300, 400, 500, 650, 800, 1000, 1300, 1700, 2200, 3000, 4000, 5500, 7500, 10000, 16000)
_SIZE = (0, 12, 17, 20, 26, 34, 48, 72, 110, 160, 220, 290, 380, 480, 620, 800, 1100)
BOUNDS = (
    (0, 10, 12, 13, 14, 15, 16, 18, 20, 22, 24, 28, 32, 40),
    (300, 400, 500, 600, 700),
    *[_CHANNEL] * 3,
    (0, 127, 254),
    *(_X, _Y, _SIZE, _SIZE) * 2,
    *[(0,)] * 6,
)


def buckets(features: NDArray[Any], all_bounds: Bounds) -> NDArray[np.uint8]:
    found = [np.searchsorted(bounds, column) for bounds, column in zip(all_bounds, features.T, strict=True)]
    return np.column_stack(found).astype(np.uint8)


class SummedEmbedding(nn.Module):
    """The features' tables are stretches of one, so that a single look-up serves all."""

    starts: Tensor
    used: Tensor

    def __init__(self, all_bounds: Bounds, used: Sequence[int], width: int, scale: float):
        super().__init__()
        # Neighbouring buckets start alike, so that the few pages in one also teach the next.
        walks = [torch.randn(len(bounds) + 1, width).cumsum(0) for bounds in all_bounds]
        walks = [nn.functional.normalize(walk - walk.mean(0), dim=0) * len(walk) ** 0.5 for walk in walks]
        self.tables = nn.Parameter(torch.cat(walks) * scale / len(all_bounds) ** 0.5)
        sizes = torch.tensor([len(walk) for walk in walks])
        self.register_buffer("starts", sizes.cumsum(0) - sizes, persistent=False)
        self.register_buffer("used", torch.tensor(used, dtype=torch.long), persistent=False)

    def forward(self, values: Tensor) -> Tensor:  # (windows, pieces, features) -> (windows, pieces, width)
        rows = (values + self.starts)[..., self.used]
        chosen = self.tables.new_zeros(*rows.shape[:-1], len(self.tables)).scatter_(-1, rows, 1)
        return chosen @ self.tables
