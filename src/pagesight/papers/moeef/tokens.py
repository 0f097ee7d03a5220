"""What MoEEF and its baselines share: HEED's tokens in windows, through one encoder, and a binary task a field."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.common.errors import PagesightError
from pagesight.models.protocol import Prediction
from pagesight.page import RenderTree, Span
from pagesight.papers.moeef import context, spans
from pagesight.papers.moeef.embedding import BOUNDS, SummedEmbedding, buckets
from pagesight.papers.moeef.pieces import word_pieces
from pagesight.papers.neural import cues, tagging
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import (
    ASSISTED_INPUTS,
    CANDIDATES,
    COMPACT_SCHEDULE,
    AidedSettings,
    Batch,
    Encoded,
    Guidance,
    Network,
    Targets,
    later_setting,
)
from pagesight.training.datasets.hypertext import FEATURES, GROUPS, Hypertext
from pagesight.values import FieldType

Entities = Sequence[Sequence[Span] | None]  # by field: its ranges of tokens, or None if unknown

UNKNOWN = -1
RARITY = 4.0  # an entity's logit starts this far below that of "no entity"


@dataclass(frozen=True)
class TokenSettings(AidedSettings):
    window: int = 512  # word pieces
    features: str = ",".join(GROUPS)  # the groups of hypertext features that are used
    # Departures from the paper.
    prune: bool = False
    context: bool = False
    negatives: int = -1  # windows without a label, a page and visit; -1 for all
    visits: int = 1  # to each page in an epoch
    pruned_pieces: int = later_setting(3)  # of one word, with `prune`


PAPER: dict[str, Any] = {
    "encoder": "FacebookAI/xlm-roberta-base",
    "layers": 0,
    "freeze_words": False,
    "dropout": 0.1,
    "epochs": 5,
    "patience": 0,
    "batch": 96,
    "learning_rate": 1e-5,
    "decay": 1,
}
COMPACT: dict[str, Any] = COMPACT_SCHEDULE | {
    "layers": 2,
    "feed_forward": 384,
    "context": True,
    "window": 96,
    "prune": True,
    "negatives": 2,
    "visits": 4,
    "epochs": 4,
    "batch": 8,
    "half_weights": True,
}
ASSISTED: dict[str, Any] = (
    COMPACT
    | ASSISTED_INPUTS
    | {"window": 48, "pruned_pieces": 6, "negatives": 1, "rivals": 3, "visits": 1, "batch": 16}
)


class TokenNetwork(Network):
    def __init__(self, settings: TokenSettings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__(settings, fields, pretrained)
        self.encoder = pretrained.model
        self.width: int = self.encoder.config.hidden_size
        if not 0 < settings.window <= (limit := pretrained.longest_input):
            raise PagesightError(f"window must be from 1 to the encoder's limit, {limit}.")
        scale = float(pretrained.words.weight[:5000].detach().std())
        groups = choices("features", settings.features, GROUPS)
        used = [FEATURES.index(name) for group in groups for name in GROUPS[group]]
        self.hypertext = SummedEmbedding(BOUNDS, used, self.width, scale)
        everything = range(len(context.BOUNDS))
        self.context = SummedEmbedding(context.BOUNDS, everything, self.width, scale) if settings.context else None
        self.cues = cues.CueEmbedding(self.width, settings.input_dropout) if settings.cues else None
        self.input_dropout = nn.Dropout(settings.input_dropout)

    @abstractmethod
    def probabilities(self, batch: Batch) -> Tensor:
        """(tokens, fields), for the batch's tokens in order."""

    def represent(self, batch: Batch, modalities: Sequence[str]) -> Tensor:
        """H_t, H_m and H_v, as (modalities, windows, pieces, width)."""
        e, r = self.encoder.get_input_embeddings()(batch["ids"]), self.hypertext(batch["buckets"])
        r = r + self.context(batch["context"]) if self.context else r
        c = self.cues(batch["cues"]) if self.cues else torch.zeros_like(r)
        e, r = self.input_dropout(e), self.input_dropout(r) + cues.INPUT_SCALE * c
        inputs = torch.cat([{"text": e, "mixed": e + r, "hypertext": r}[name].to(e.dtype) for name in modalities])
        mask = batch["present"].long().repeat(len(modalities), 1)
        states = self.encoder(inputs_embeds=inputs, attention_mask=mask).last_hidden_state
        return states.unflatten(0, (len(modalities), -1)) + torch.stack([c * (name != "text") for name in modalities])

    def classify(self, page: Encoded) -> tuple[NDArray[Any], NDArray[Any]]:
        """By HEED token. One that was skipped has no chance, unless another speaks for it."""
        read = [
            self.probabilities(batch).float().cpu().numpy()
            for batch in tagging.reading_batches(self, page, len(page["ids"]), self.settings.window)
        ]
        by_token = np.zeros((len(page["voices"]) + 1, len(self.fields)), dtype=np.float32)
        if read:
            by_token[page["rows"][page["first"]]] = np.concatenate(read)
        return page["nodes"], by_token[page["voices"]]

    def predict(self, tree: RenderTree, page: Encoded, kinds: Mapping[str, FieldType]) -> Prediction:
        columns = dict(zip(kinds, self.classify(page)[1].T, strict=True))
        return Prediction(
            {name: spans.candidates(tree, kinds[name], column, CANDIDATES) for name, column in columns.items()},
            entities={name: spans.runs(column > 0.5) for name, column in columns.items()},
        )

    @property
    def encoding(self) -> tuple[object, ...]:
        return "taggers", self.settings.prune, self.settings.pruned_pieces, self.settings.cues

    def encode(self, tree: RenderTree, targets: Targets) -> Encoded:
        """For reading. Labels are spans, and go through `encode_entities`."""
        return self.encode_entities(tree, [None] * len(targets))

    def encode_entities(self, tree: RenderTree, entities: Entities) -> Encoded:
        page = self.encode_text(Hypertext.of(tree), entities)
        return page | {"cues": cues.cues_of(tree, page["nodes"][page["rows"]])} if self.cues else page

    def guide(self, page: Encoded, tree: RenderTree, guidance: Guidance) -> None:
        def inside(elements: list[int]) -> NDArray[np.bool_]:
            return tree.sum_down(np.isin(np.arange(len(tree)), elements))[page["nodes"]] > 0

        for column, elements in zip(page["labels"].T, guidance.harmless, strict=True):
            column[inside(elements) & (column == 0)] = UNKNOWN
        is_rival = inside(guidance.rivals)[page["rows"]]
        page["rivals"] = np.flatnonzero(is_rival & (np.diff(page["nodes"][page["rows"]], prepend=-1) != 0))

    def encode_text(self, text: Hypertext, entities: Entities) -> Encoded:
        """`ids`, `first` and `rows` are by piece, and the rest by token. A token is read at its first piece."""
        ids, rows, voices = word_pieces(
            text, self.pretrained.token_ids, prune=self.settings.prune, of_a_word=self.settings.pruned_pieces
        )
        labels = np.zeros((len(text), len(entities)), dtype=np.int8)
        for column, ranges in zip(labels.T, entities, strict=True):
            column[:] = UNKNOWN if ranges is None else 0
            for start, stop in ranges or ():
                column[start:stop] = 1
        return {
            "ids": ids,
            "first": np.diff(rows, prepend=-1) > 0,
            "rows": rows,
            "voices": voices,
            "nodes": text.nodes,
            "buckets": buckets(text.features, BOUNDS),
            "context": buckets(
                context.page_context(text, reads_decimals=self.settings.encoding_version > 1), context.BOUNDS
            ),
            "labels": labels,
        }

    def parts(self, page: Encoded, random: np.random.Generator) -> list[Any]:
        settings, labelled = self.settings, np.flatnonzero((page["labels"][page["rows"]] == 1).any(axis=1)).tolist()
        return [
            window
            for _ in range(settings.visits)
            for window in tagging.sample_segments(
                labelled,
                len(page["ids"]),
                settings.window,
                settings.negatives,
                random,
                tagging.some_rivals(page, settings.rivals, random),
            )
        ]

    def collate(self, parts: Sequence[tuple[Encoded, Any]]) -> Batch:
        by_piece = ("ids", "first", "cues") if self.cues else ("ids", "first")
        return self.tensors(tagging.stack_segments(parts, by_piece, ("buckets", "context", "labels")))

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return list(self.encoder.parameters())


def entity_loss(log_probabilities: Tensor, labels: Tensor) -> Tensor:
    """-sum_i G_i log P_i, over the labels that are known. The last dimension holds the classes."""
    labels = labels.expand(log_probabilities.shape[:-1])
    return -(log_probabilities.gather(-1, labels.clamp(min=0)[..., None])[..., 0] * (labels != UNKNOWN)).sum()


def choices(setting: str, value: str, known: Any) -> list[str]:
    """A setting that lists some of `known`, in their order."""
    given = set(value.replace(",", " ").split())
    if unknown := given - set(known):
        raise PagesightError(f"The setting {setting} takes any of {', '.join(known)}, not {min(unknown)!r}.")
    return [name for name in known if name in given]
