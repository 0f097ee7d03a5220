"""MarkupLM (Li et al., 2022): a page's text, with each token's XPath embedded beside it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import MarkupLMConfig, MarkupLMModel

from pagesight.page import Flow, RenderTree
from pagesight.papers.neural import tagging
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import COMPACT_SCHEDULE, Batch, Encoded, Network, Settings, Targets
from pagesight.papers.neural.tags import TAGS
from pagesight.values import FieldType

_SHARED_SETTINGS = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act hidden_dropout_prob"
    " attention_probs_dropout_prob max_position_embeddings type_vocab_size layer_norm_eps"
).split()


@dataclass(frozen=True)
class MarkupLmSettings(Settings):
    segment: int = 510
    text_limit: int = 0
    negatives: int = -1


_PAPER = MarkupLmSettings(
    encoder="microsoft/markuplm-base", layers=0, freeze_words=False, dropout=0.1, learning_rate=2e-5, epochs=10
)
_COMPACT = MarkupLmSettings(**COMPACT_SCHEDULE, segment=192, text_limit=24, negatives=3)


class MarkupLm(Network):
    presets: ClassVar = {"paper": _PAPER, "compact": _COMPACT}
    field_types: ClassVar = (FieldType.TEXT, FieldType.MONEY)

    def __init__(self, settings: MarkupLmSettings, fields: Sequence[str], pretrained: Pretrained):
        is_markuplm = isinstance(pretrained.model, MarkupLMModel)
        super().__init__(settings, fields, pretrained)
        self.encoder = pretrained.model if is_markuplm else _started_from(pretrained.model)
        self.first_position = self.encoder.config.pad_token_id + 1 if is_markuplm else 0
        self.tag_ids = getattr(pretrained.tokenizer, "tags_dict", None) or {
            tag: index for index, tag in enumerate(TAGS)
        }
        self.head = tagging.tagger(self.encoder.config.hidden_size, 256, len(fields))

    def logits(self, batch: Batch) -> Tensor:
        """Of each text node, from its first token."""
        positions = self.first_position + torch.arange(batch["ids"].shape[1], device=self.device)[None]
        states = self.encoder(
            batch["ids"],
            xpath_tags_seq=batch["tags"],
            xpath_subs_seq=batch["subscripts"],
            attention_mask=batch["present"].long(),
            position_ids=positions,
        ).last_hidden_state
        return self.head(states[batch["first"]])

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return {"loss": tagging.tagging_loss(self.logits(batch), batch["allowed"][batch["first"]]) / len(batch["ids"])}

    def classify(self, page: Encoded) -> tuple[NDArray[Any], NDArray[Any]]:
        batches = tagging.reading_batches(self, page, len(page["ids"]), self.settings.segment)
        found = [tagging.field_probabilities(self.logits(batch)) for batch in batches]
        return page["nodes"], np.concatenate([np.zeros((0, len(self.fields))), *found])

    @property
    def encoding(self) -> tuple[object, ...]:
        return "markuplm", self.settings.text_limit

    def encode(self, tree: RenderTree, targets: Targets) -> Encoded:
        """`ids`, `first` and `rows` are by token, and the rest by text node.

        Any text inside a labelled element is labelled.
        """
        flow = Flow.of(tree)
        tokenised = zip(
            flow.pieces, self.pretrained.token_ids([flow.text_of(node)[:20_000] for node in flow.pieces]), strict=True
        )
        texts = {node: ids[: self.settings.text_limit or None] for node, ids in tokenised if ids}
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, texts.values())))
        targets = [
            labelled and [node for node in texts if any(tree.contains(element, node) for element in labelled)]
            for labelled in targets
        ]
        nodes = np.array([tree.element_of(node) for node in texts], dtype=np.int32)
        return {
            "ids": np.array([piece for ids in texts.values() for piece in ids], dtype=np.int32),
            "first": np.diff(rows, prepend=-1) > 0,
            "rows": rows,
            "nodes": nodes,
            "allowed": tagging.allowed_classes(np.array(list(texts)), targets),
            **self._xpaths(tree, nodes),
        }

    def _xpaths(self, tree: RenderTree, nodes: NDArray[Any]) -> Encoded:
        config, seen, subscripts = self.encoder.config, Counter[tuple[int, str]](), []
        for sibling in zip(tree.parents, tree.tag, strict=True):
            seen[sibling] += 1
            subscripts.append(min(seen[sibling], config.subs_pad_id - 1))
        steps = np.tile(
            np.array([config.tag_pad_id, config.subs_pad_id], dtype=np.int16), (len(nodes), config.max_depth, 1)
        )
        for row, node in zip(steps, nodes.tolist(), strict=True):
            path = [node, *tree.ancestors(node)][: config.max_depth][::-1]
            row[: len(path)] = [
                (self.tag_ids.get(tree.tag[step], config.tag_pad_id - 1), subscripts[step]) for step in path
            ]
        return {"tags": steps[..., 0], "subscripts": steps[..., 1]}

    def parts(self, page: Encoded, random: np.random.Generator) -> list[Any]:
        labelled = np.flatnonzero(page["first"])[~page["allowed"][:, -1]]
        return tagging.sample_segments(
            labelled.tolist(), len(page["ids"]), self.settings.segment, self.settings.negatives, random
        )

    def collate(self, parts: Sequence[tuple[Encoded, Any]]) -> Batch:
        return self.tensors(tagging.stack_segments(parts, ("ids", "first"), ("tags", "subscripts", "allowed")))

    def pretrained_parameters(self) -> list[nn.Parameter]:
        is_markuplm = self.encoder is self.pretrained.model
        return [parameter for name, parameter in self.encoder.named_parameters() if is_markuplm or "xpath" not in name]


def _started_from(encoder: Any) -> Any:
    """The MarkupLM class with a plain encoder's weights, as MarkupLM itself was started from RoBERTa's."""
    config = MarkupLMConfig(
        **{name: getattr(encoder.config, name) for name in _SHARED_SETTINGS} | {"vocab_size": 2},
        max_depth=16,
        xpath_unit_hidden_size=16,
    )
    model: Any = MarkupLMModel(config, add_pooling_layer=False)
    model.set_input_embeddings(encoder.get_input_embeddings())
    model.load_state_dict(encoder.state_dict(), strict=False)
    return model
