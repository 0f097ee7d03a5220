"""Extraction as tagging: each node is one of C fields, or class C, "none"."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.papers.neural.network import Batch, Encoded, Network, Targets, mlp

_RARITY = 5.0  # a field's logit starts this far below that of "none"
_READ_TOKENS = 3072  # in one pass when reading a page


def allowed_classes(nodes: NDArray[Any], targets: Targets) -> NDArray[np.bool_]:
    """(nodes, C + 1). An unlabelled node may be "none", or any field that is unknown on this page."""
    allowed = np.zeros((len(nodes), len(targets) + 1), dtype=bool)
    for column, labelled in enumerate(targets):
        allowed[:, column] = np.isin(nodes, labelled or [])
    allowed[~allowed.any(axis=1)] = [*(labelled is None for labelled in targets), True]
    return allowed


def tagging_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross entropy summed over nodes, with the probabilities of all allowed classes merged."""
    log_probabilities = logits.float().log_softmax(dim=-1)
    return -log_probabilities.masked_fill(~allowed, -torch.inf).logsumexp(dim=-1).sum()


def tagger(inputs: int, hidden: int, fields: int) -> nn.Sequential:
    head = mlp(inputs, hidden, fields + 1)
    with torch.no_grad():
        head.get_parameter("2.bias")[-1] = _RARITY
    return head


def field_probabilities(logits: Tensor) -> NDArray[np.float32]:
    return logits.float().softmax(dim=-1)[..., :-1].cpu().numpy()


def segments(length: int, size: int, first: int = 0) -> list[tuple[int, int]]:
    """Adjacent, disjoint ranges that cover a sequence. `first` shortens the first one.

    >>> segments(10, 4), segments(10, 4, first=1)
    ([(0, 4), (4, 8), (8, 10)], [(0, 1), (1, 5), (5, 9), (9, 10)])
    """
    starts = sorted({0, *range(first, length, size)}) if length else []
    return list(zip(starts, [*starts[1:], length], strict=False))


def reading_batches(network: Network, page: Encoded, length: int, size: int) -> Iterator[Batch]:
    """All of a page's segments, in order."""
    parts, at_once = [(page, segment) for segment in segments(length, size)], max(1, _READ_TOKENS // size)
    return (network.collate(parts[start : start + at_once]) for start in range(0, len(parts), at_once))


def sample_segments(
    labelled: Sequence[int],
    length: int,
    size: int,
    negatives: int,
    random: np.random.Generator,
    rivals: Sequence[int] = (),
) -> list[tuple[int, int]]:
    """Each segment with a labelled token or a rival, and `negatives` others, cut at new places each time.

    Below zero: all, as cut for reading.
    """
    if negatives < 0:
        return segments(length, size)
    found = segments(length, size, first=int(random.integers(size)) if length > size else 0)
    # A short segment at either end is filled up from its neighbour, since padding would cost as much.
    found = [(max(0, min(start, length - size)), min(length, start + size)) for start, _ in found]
    has_label = [any(start <= place < stop for place in (*labelled, *rivals)) for start, stop in found]
    others = random.permutation(np.flatnonzero(np.logical_not(has_label)))[:negatives]
    return [found[index] for index in (*np.flatnonzero(has_label), *others)]


def some_rivals(page: Encoded, count: int, random: np.random.Generator) -> list[int]:
    return random.permutation(page["rivals"])[:count].tolist() if "rivals" in page else []


def stack_segments(
    parts: Sequence[tuple[Encoded, tuple[int, int]]], by_token: Sequence[str], by_row: Sequence[str], length: int = 0
) -> Encoded:
    """(segments, tokens, ...) arrays, padded with zeros, and `present` to tell which.

    A page's `rows` gives each token's row.
    """
    present = np.arange(max(length, *(stop - start for _, (start, stop) in parts))) < np.array(
        [[stop - start] for _, (start, stop) in parts]
    )
    stacked = {"present": present}
    for name in (*by_token, *by_row):
        tokens = np.concatenate(
            [page[name][slice(*span) if name in by_token else page["rows"][slice(*span)]] for page, span in parts]
        )
        stacked[name] = np.zeros((*present.shape, *tokens.shape[1:]), dtype=tokens.dtype)
        stacked[name][present] = tokens
    return stacked
