"""Pretrained encoders and their tokenizers, from the Hugging Face hub or a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from torch import nn

from pagesight.common.errors import PagesightError

FOLDER = "encoder"  # in a model's folder: the configuration and tokenizer of an encoder that is saved whole

_FILES = ["config.json", "tokenizer*", "special_tokens_map.json", "*.model", "vocab.*", "merges.txt"]
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")  # Transformers reads the second without running its code


@dataclass(frozen=True)
class Pretrained:
    model: Any
    tokenizer: Any
    revision: str

    @property
    def words(self) -> nn.Embedding:
        return self.model.get_input_embeddings()

    @property
    def longest_input(self) -> int:
        """RoBERTa's family keeps its first positions for padding."""
        reserved = self.model.embeddings.position_embeddings.padding_idx
        return self.model.config.max_position_embeddings - (0 if reserved is None else reserved + 1)

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Without the marks for a sentence's start and end. Each distinct text is tokenised once."""
        backend = self.tokenizer.backend_tokenizer
        ids = {text: backend.encode(text, add_special_tokens=False).ids for text in set(texts)}
        return [ids[text] for text in texts]

    def narrow(self, units: int) -> None:
        """Keeps the strongest units of each feed-forward block, where most of a small encoder's time goes."""
        if not 0 < units < self.model.config.intermediate_size:
            return
        self.model.config.intermediate_size = units
        for layer in self.model.encoder.layer:
            inner, outer = layer.intermediate.dense, layer.output.dense
            kept = (inner.weight.norm(dim=1) * outer.weight.norm(dim=0)).topk(units).indices.sort().values
            inner.weight, inner.bias = nn.Parameter(inner.weight[kept]), nn.Parameter(inner.bias[kept])
            outer.weight = nn.Parameter(outer.weight[:, kept].contiguous())

    def save(self, folder: Path) -> None:
        self.model.config.save_pretrained(folder / FOLDER)
        self.tokenizer.save_pretrained(folder / FOLDER)


def load_pretrained(
    name: str, revision: str, *, layers: int, dropout: float, freeze_words: bool, saved: Path | None = None
) -> Pretrained:
    """With `saved`, a model's folder that holds the whole encoder, nothing is downloaded and no weights are loaded."""
    transformers.logging.set_verbosity_error()  # it would list each layer that is left out
    transformers.logging.disable_progress_bar()
    attention = {} if torch.cuda.is_available() else {"attn_implementation": "eager"}  # on a CPU, a fifth faster
    if saved and (saved / FOLDER).is_dir():
        folder = saved / FOLDER
        model = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(folder), **attention)
    else:
        folder = Path(name) if Path(name).is_dir() else _download(name, revision)
        revision = "" if Path(name).is_dir() else folder.name
        config = transformers.AutoConfig.from_pretrained(folder)
        config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = dropout
        model = transformers.AutoModel.from_pretrained(folder, config=config, dtype="float32", **attention)
    model.pooler = None
    model.get_input_embeddings().requires_grad_(not freeze_words)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.encode_special_tokens = True  # "<s>" on a page is text
    return Pretrained(model, tokenizer, revision)


def check_depth(settings: Any) -> None:
    name = settings.encoder
    folder = Path(name) if Path(name).is_dir() else _download(name, settings.revision)
    if settings.layers > (depth := transformers.AutoConfig.from_pretrained(folder).num_hidden_layers):
        raise PagesightError(f"The setting layers must be at most the encoder's {depth}, not {settings.layers}.")


def _download(name: str, revision: str) -> Path:
    """The cache first, so that a model that has been used once needs no network."""
    if name.startswith((".", "/", "~")):
        raise PagesightError(f"The encoder's folder {name} does not exist.")
    cause = "it has no weights"
    for cached_only in (True, False):
        for weights in _WEIGHTS:
            try:
                folder = Path(
                    huggingface_hub.snapshot_download(
                        name, revision=revision or None, allow_patterns=[*_FILES, weights], local_files_only=cached_only
                    )
                )
            except (OSError, ValueError, huggingface_hub.errors.HTTPError) as error:
                cause = str(error).strip().splitlines()[0]
                break
            if (folder / weights).exists():
                return folder
    raise PagesightError(
        f"The pretrained encoder {name} is not in the Hugging Face cache and could not be downloaded: {cause}\n"
        f"Run `hf download {name}{revision and f' --revision {revision}'}` where huggingface.co can be reached, "
        "and copy the cache (HF_HOME) to this machine."
    )
