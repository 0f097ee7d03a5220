"""Paper: "Model Training". INT's loss is `tagging_loss`, which the baselines share."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from pagesight.page import RenderTree
from pagesight.papers.neural.network import Targets


class Relation(IntEnum):
    """What a node is to a field's informative node."""

    SELF = 0
    ANCESTOR = 1
    DESCENDANT = 2
    OTHER = 3


UNKNOWN = -1


def relation_labels(tree: RenderTree, nodes: NDArray[Any], targets: Targets) -> NDArray[np.int8]:
    """y_ij of RINP, as (nodes, fields). With several informative nodes, the closest relation counts."""
    labels = np.full((len(nodes), len(targets)), Relation.OTHER, dtype=np.int8)
    for column, labelled in zip(labels.T, targets, strict=True):
        if labelled is None:
            column[:] = UNKNOWN
        for target in labelled or ():
            holds = [
                nodes == target,
                (nodes < target) & (target < tree.end[nodes]),
                (target < nodes) & (nodes < tree.end[target]),
            ]
            column[:] = np.minimum(column, np.select(holds, list(Relation)[:3], Relation.OTHER))
    return labels


def rinp_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """l_RINP, summed over nodes and fields. `logits` is (nodes, fields * 4)."""
    return cross_entropy(
        logits.float().reshape(-1, len(Relation)), labels.flatten(), ignore_index=UNKNOWN, reduction="sum"
    )


def ttc_loss(logits: Tensor, types: Tensor) -> Tensor:
    """l_TTC, summed over all tokens."""
    return cross_entropy(logits.float(), types, reduction="sum")
