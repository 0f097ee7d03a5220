"""Any network behind the `Model` protocol."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import safetensors.torch
import torch

from pagesight.common.files import write_atomically
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.models.store import later_model
from pagesight.models.weights_file import WEIGHTS
from pagesight.page import RenderTree
from pagesight.papers.architectures import ARCHITECTURES, network_class
from pagesight.papers.neural.encoder import load_pretrained
from pagesight.papers.neural.network import ENCODING_VERSION, Encoded, Network, Settings
from pagesight.papers.neural.page_decision import page_probability, signs


@dataclass
class NeuralModel:
    card: ModelCard
    network: Network

    def predict(self, tree: RenderTree, unwanted: Collection[str] = ()) -> Prediction:
        return self.predict_encoded(tree, self.network.encode(tree, [None] * len(self.card.fields)))

    def predict_encoded(self, tree: RenderTree, page: Encoded) -> Prediction:
        with torch.inference_mode():
            prediction = self.network.predict(tree, page, self.card.fields)
        weights = self.card.settings.get("page_decision", ())
        return replace(prediction, probability=page_probability(weights, signs(prediction.candidates)))

    def save_weights(self, folder: Path) -> None:
        if not self.network.settings.freeze_words:
            self.network.pretrained.save(folder)
        state = {name: value.contiguous() for name, value in self.network.learnt_state().items()}
        if self.network.settings.half_weights:
            state = {name: value.half() if value.is_floating_point() else value for name, value in state.items()}
            self.network.load_learnt_state(state)  # so that the model is the same before and after loading
        write_atomically(folder / WEIGHTS, safetensors.torch.save(state))


def build_network(architecture: str, settings: Settings, fields: Sequence[str], saved: Path | None = None) -> Network:
    if Path(settings.encoder).is_dir():  # so that the model loads from any working directory
        settings = replace(settings, encoder=str(Path(settings.encoder).resolve()))
    pretrained = load_pretrained(
        settings.encoder,
        settings.revision,
        layers=settings.layers,
        dropout=settings.dropout,
        freeze_words=settings.freeze_words,
        saved=None if settings.freeze_words else saved,
    )
    pretrained.narrow(settings.feed_forward)
    return network_class(architecture)(replace(settings, revision=pretrained.revision), fields, pretrained)


def load(folder: Path, card: ModelCard) -> NeuralModel:
    if card.architecture not in ARCHITECTURES or (version := card.settings["encoding_version"]) > ENCODING_VERSION:
        raise later_model(folder)
    stored = card.settings["network"] | {"encoding_version": version}
    settings = replace(network_class(card.architecture).presets["compact"], **stored)
    network = build_network(card.architecture, settings, list(card.fields), saved=folder)
    try:
        network.load_learnt_state(safetensors.torch.load_file(folder / WEIGHTS))
    except RuntimeError as error:
        raise ValueError(error) from error
    return NeuralModel(card, network.to("cuda" if torch.cuda.is_available() else "cpu").eval())
