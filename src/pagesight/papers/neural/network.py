"""What a neural model gives the one training loop, and the settings that every such model has."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.models.protocol import Prediction
from pagesight.page import RenderTree
from pagesight.papers.neural.encoder import Pretrained
from pagesight.ranking.candidates import Candidate
from pagesight.record.schema import SIMPLE_TYPES
from pagesight.values import FieldType

Encoded = dict[str, NDArray[Any]]  # one page, ready for the network
Targets = Sequence[Sequence[int] | None]  # by field: the labelled elements, or None if unknown
Batch = dict[str, Tensor]

COMPACT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMPACT_SCHEDULE: dict[str, Any] = {
    "learning_rate": 3e-4,
    "new_rate_factor": 3,
    "decay": 1,
    "anneal": True,
    "epochs": 12,
    "patience": 0,
}
ASSISTED_INPUTS: dict[str, Any] = {"cues": True, "guided": True, "input_dropout": 0.1, "half_weights": True}
CANDIDATES = 10  # for each field
ENCODING_VERSION = 2  # of how networks turn a tree into arrays; saved models and the cache count on it


def later_setting(default: Any) -> Any:
    """One that the first release lacked. At its default, it leaves the identity of a begun run as it was."""
    return field(default=default, repr=False)


@dataclass(frozen=True)
class Settings:
    encoder: str = COMPACT_ENCODER  # a name on the Hugging Face hub, or a folder
    revision: str = ""  # the encoder's commit, filled in when it is loaded
    layers: int = 3  # the encoder's first layers; 0 for all
    feed_forward: int = 0  # the strongest units of each layer's feed-forward block; 0 for all
    freeze_words: bool = True  # frozen word embeddings are not saved, but loaded from the hub
    dropout: float = 0.0
    half_weights: bool = False  # save the weights in half precision

    first_stage_epochs: int = 0
    epochs: int = 30
    patience: int = 5  # epochs without a better validation score; 0 to go on regardless
    minutes: float = 0  # of training; 0 for no limit
    batch: int = 16  # over all processes and accumulated steps
    accumulation: int = 1
    learning_rate: float = 5e-5
    new_rate_factor: float = 1.0  # for parameters that are not pretrained
    decay: float = 0.85  # after each epoch
    anneal: bool = False  # also warm up, then fall to zero as the minutes or epochs run out
    precision: str = "auto"  # or no, bf16, fp16
    seed: int = 0
    steps: int = later_setting(0)  # of training; 0 for no limit
    encoding_version: int = later_setting(ENCODING_VERSION)

    def changed_later_settings(self) -> dict[str, Any]:
        later = (setting for setting in fields(self) if not setting.repr)
        return {one.name: getattr(self, one.name) for one in later if getattr(self, one.name) != one.default}


@dataclass(frozen=True)
class AidedSettings(Settings):
    """Departures from their papers that WIERT and the taggers share."""

    cues: bool = later_setting(False)
    guided: bool = later_setting(False)
    rivals: int = later_setting(0)  # with `guided`, further segments a page that hold a likely wrong answer
    input_dropout: float = later_setting(0.0)


class Guidance(NamedTuple):
    """Elements. The first two have a list for each field."""

    targets: list[list[int] | None]
    harmless: list[list[int]]  # they show the right value too, so neither answer is wrong
    rivals: list[int]  # the likeliest wrong answers


class Network(nn.Module, ABC):
    presets: ClassVar[Mapping[str, Settings]]
    field_types: ClassVar[Collection[FieldType]] = SIMPLE_TYPES
    stage: Tensor

    def __init__(self, settings: Settings, fields: Sequence[str], pretrained: Pretrained):
        super().__init__()
        self.settings: Any = settings
        self.fields = list(fields)
        self.pretrained = pretrained
        self.register_buffer("stage", torch.tensor(2))  # 1 while the first of two stages trains

    @property
    def device(self) -> torch.device:
        return self.stage.device

    @property
    @abstractmethod
    def encoding(self) -> tuple[object, ...]:
        """All that `encode` depends on, besides the page and the tokenizer. Networks that agree share a cache."""

    @abstractmethod
    def encode(self, tree: RenderTree, targets: Targets) -> Encoded: ...

    def guide(self, page: Encoded, tree: RenderTree, guidance: Guidance) -> None:
        """Adds to a page's labels, for a network with the setting `guided`."""
        raise NotImplementedError

    @abstractmethod
    def parts(self, page: Encoded, random: np.random.Generator) -> list[Any]:
        """The pieces of a page to learn from in one epoch."""

    @abstractmethod
    def collate(self, parts: Sequence[tuple[Encoded, Any]]) -> Batch: ...

    @abstractmethod
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """`loss`, as the mean over the batch's parts, and any terms of it that are worth logging."""

    @abstractmethod
    def classify(self, page: Encoded) -> tuple[NDArray[Any], NDArray[Any]]:
        """Nodes of the tree, and for each the probability of each field."""

    def predict(self, tree: RenderTree, page: Encoded, kinds: Mapping[str, FieldType]) -> Prediction:
        nodes, probabilities = self.classify(page)
        best = np.argsort(-probabilities, axis=0, kind="stable")[:CANDIDATES]
        return Prediction(
            {
                name: [
                    Candidate(node=int(nodes[row]), score=float(probabilities[row, column])) for row in best[:, column]
                ]
                for column, name in enumerate(kinds)
            }
        )

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return []

    def resting_parameters(self) -> list[nn.Parameter]:
        """Those that the present stage leaves as they are."""
        return self.pretrained_parameters() if self.stage == 1 else []

    def learnt_state(self) -> dict[str, Tensor]:
        frozen = {
            name for name, parameter in self.named_parameters(remove_duplicate=False) if not parameter.requires_grad
        }
        return {name: value.detach().cpu().clone() for name, value in self.state_dict().items() if name not in frozen}

    def load_learnt_state(self, state: Mapping[str, Tensor]) -> None:
        if differing := set(state) ^ set(self.learnt_state()):
            raise ValueError(f"the weights do not fit the settings, as in {min(differing)}")
        self.load_state_dict(state, strict=False)

    def tensors(self, arrays: Mapping[str, NDArray[Any]]) -> Batch:
        """On this network's device, with whole numbers as indices."""
        batch = {name: torch.from_numpy(np.ascontiguousarray(array)).to(self.device) for name, array in arrays.items()}
        return {name: value.long() if arrays[name].dtype.kind in "iu" else value for name, value in batch.items()}


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))
