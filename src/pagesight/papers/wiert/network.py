"""Paper: "Render Tree Encoder" (Figure 3), and the weighted loss of "Model Training"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.common.errors import PagesightError
from pagesight.page import RenderTree
from pagesight.papers.neural import cues, tagging
from pagesight.papers.neural.encoder import Pretrained
from pagesight.papers.neural.network import (
    ASSISTED_INPUTS,
    COMPACT_SCHEDULE,
    AidedSettings,
    Batch,
    Encoded,
    Guidance,
    Network,
    Targets,
    mlp,
)
from pagesight.papers.neural.tags import TAGS
from pagesight.papers.wiert import hints, objectives
from pagesight.papers.wiert.serialise import TokenType, serialise
from pagesight.papers.wiert.styles import StyleEmbedding, style_values

_STYLE_WIDTH = 8
_HEAD_WIDTH = 256


@dataclass(frozen=True)
class WiertSettings(AidedSettings):
    segment: int = 4096
    styles: bool = True
    int_weight: float = 1.0  # lambda_1
    rinp_weight: float = 0.2  # lambda_2
    ttc_weight: float = 0.1  # lambda_3
    # Departures from the paper.
    prune: bool = False
    text_limit: int = 0  # tokens of one text node; 0 for all
    negatives: int = -1  # segments without a label, a page and epoch; -1 for all
    hints: bool = False


PAPER = WiertSettings(
    encoder="google/bigbird-roberta-base", layers=0, freeze_words=False, dropout=0.1, first_stage_epochs=2, patience=0
)
COMPACT = WiertSettings(**COMPACT_SCHEDULE, segment=192, prune=True, text_limit=24, negatives=3, hints=True)
ASSISTED = replace(COMPACT, **ASSISTED_INPUTS, layers=2, feed_forward=384, segment=96, negatives=1, rivals=4, epochs=7)


class Wiert(Network):
    presets: ClassVar = {"paper": PAPER, "compact": COMPACT, "assisted": ASSISTED}
    settings: WiertSettings

    def __init__(self, settings: WiertSettings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__(settings, fields, pretrained)
        self.encoder = pretrained.model
        config = self.encoder.config
        if not 0 < settings.segment <= config.max_position_embeddings:
            raise PagesightError(f"segment must be from 1 to the encoder's limit, {config.max_position_embeddings}.")
        self.tags = self._tag_embedding()
        self.styles = StyleEmbedding(_STYLE_WIDTH) if settings.styles else None
        self.hints = hints.HintEmbedding(config.hidden_size) if settings.hints else None
        self.cues = cues.CueEmbedding(config.hidden_size, settings.input_dropout) if settings.cues else None
        self.input_dropout = nn.Dropout(settings.input_dropout)
        width = config.hidden_size + (self.styles.size if self.styles else 0)
        self.int_head = tagging.tagger(width, _HEAD_WIDTH, len(fields))
        self.rinp_head = mlp(width, _HEAD_WIDTH, len(fields) * len(objectives.Relation))
        self.ttc_head = mlp(width, _HEAD_WIDTH, len(TokenType))

    def _tag_embedding(self) -> nn.Embedding:
        """e_t. A tag's start, end and self-closing tokens each begin as the mean word embedding of its name."""
        words = self.pretrained.words.weight.detach()
        names = torch.stack([words[pieces].mean(dim=0) for pieces in self.pretrained.token_ids(TAGS)])
        return nn.Embedding.from_pretrained(names.repeat(3, 1), freeze=False)

    def represent(self, batch: Batch) -> Tensor:
        """[h_i : s_i] for each token, as (segments, tokens, width)."""
        is_text, words = batch["types"] == TokenType.TEXT, self.encoder.get_input_embeddings()
        w = torch.where(is_text[..., None], words(batch["ids"] * is_text), self.tags(batch["ids"] * ~is_text))
        if self.hints:
            opens = _opens(batch["types"])[..., None]
            w = w + self.hints(words, batch["attributes"] * opens, batch["places"])
        c = self.cues(batch["cues"]) if self.cues else 0
        w = self.input_dropout(w) + cues.INPUT_SCALE * c
        h = self.encoder(inputs_embeds=w, attention_mask=batch["present"].long()).last_hidden_state + c
        return torch.cat([h, self.styles(batch["styles"]).to(h.dtype)], dim=-1) if self.styles else h

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """l = lambda_1 l_INT + lambda_2 l_RINP + lambda_3 l_TTC. An objective of weight zero is not worked out."""
        tokens, settings = self.represent(batch), self.settings
        present, index_set = batch["present"], _opens(batch["types"])  # the paper's I
        nodes, terms = tokens[index_set], {}
        if settings.int_weight:
            terms["int"] = tagging.tagging_loss(self.int_head(nodes), batch["allowed"][index_set])
        if settings.rinp_weight:
            terms["rinp"] = objectives.rinp_loss(self.rinp_head(nodes), batch["relations"][index_set])
        if settings.ttc_weight:
            terms["ttc"] = objectives.ttc_loss(self.ttc_head(tokens[present]), batch["types"][present])
        terms["loss"] = sum(
            (getattr(settings, f"{name}_weight") * term for name, term in terms.items()), start=0 * tokens[0, 0, 0]
        )
        return {name: term / len(tokens) for name, term in terms.items()}

    def classify(self, page: Encoded) -> tuple[NDArray[Any], NDArray[Any]]:
        found = [np.zeros((0, len(self.fields)), dtype=np.float32)]
        for batch in tagging.reading_batches(self, page, len(page["types"]), self.settings.segment):
            found.append(tagging.field_probabilities(self.int_head(self.represent(batch)[_opens(batch["types"])])))
        return page["nodes"], np.concatenate(found)

    @property
    def encoding(self) -> tuple[object, ...]:
        return "wiert", self.settings.prune, self.settings.text_limit, self.settings.hints, self.settings.cues

    def encode(self, tree: RenderTree, targets: Targets) -> Encoded:
        """`types`, `ids` and `rows` are by token; the rest is by element, and `rows` points into it."""
        tokens = serialise(
            tree, self.pretrained.token_ids, prune=self.settings.prune, text_limit=self.settings.text_limit
        )
        nodes = tokens.elements[_opens(tokens.types)]
        targets = [labelled and [tokens.merged.get(node, node) for node in labelled] for labelled in targets]
        is_first_encoding = self.settings.encoding_version == 1
        page = {
            "types": tokens.types,
            "ids": tokens.ids,
            "rows": np.searchsorted(nodes, tokens.elements).astype(np.int32),
            "nodes": nodes,
            "styles": style_values(tree, passes_strike_down=self.settings.prune and not is_first_encoding)[nodes],
            "allowed": tagging.allowed_classes(nodes, targets),
            "relations": objectives.relation_labels(tree, nodes, targets),
        }
        if self.hints:
            page["attributes"] = hints.attribute_pieces(
                tree, nodes, tokens.merged, self.pretrained.token_ids, of_pictures=not is_first_encoding
            )
            page["places"] = hints.places(tree, nodes)
        if self.cues:
            page["cues"] = cues.cues_of(tree, nodes)
        return page

    def guide(self, page: Encoded, tree: RenderTree, guidance: Guidance) -> None:
        for column, elements in enumerate(guidance.harmless):
            page["allowed"][np.isin(page["nodes"], elements), column] = True
        page["rivals"] = np.flatnonzero(_opens(page["types"]))[np.isin(page["nodes"], guidance.rivals)]

    def parts(self, page: Encoded, random: np.random.Generator) -> list[Any]:
        labelled = np.flatnonzero(_opens(page["types"]))[~page["allowed"][:, -1]]
        rivals = tagging.some_rivals(page, self.settings.rivals, random)
        return tagging.sample_segments(
            labelled.tolist(), len(page["types"]), self.settings.segment, self.settings.negatives, random, rivals
        )

    def collate(self, parts: Sequence[tuple[Encoded, Any]]) -> Batch:
        # Given one short batch, BigBird would give up its sparse attention for good.
        is_sparse = getattr(self.encoder.config, "attention_type", "") == "block_sparse"
        by_row = [
            name for name in ("styles", "allowed", "relations", "attributes", "places", "cues") if name in parts[0][0]
        ]
        return self.tensors(
            tagging.stack_segments(parts, ("types", "ids"), by_row, self.settings.segment if is_sparse else 0)
        )

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return list(self.encoder.parameters())


def _opens(types: Any) -> Any:
    """Start and self-closing tokens stand for their element."""
    return (types == TokenType.START) | (types == TokenType.SELF_CLOSING)
