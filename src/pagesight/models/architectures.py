"""The kinds of model, by the names that `--arch` takes."""

from importlib import import_module
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require

BOOSTED = "boosted"
_NETWORKS = {
    "wiert": "wiert.network:Wiert",
    "freedom-ext": "baselines.freedom:FreedomExt",
    "transformer": "baselines.graphs:NeighbourTransformer",
    "gcn-mean": "baselines.graphs:GcnMean",
    "gcn-gru": "baselines.graphs:GcnGru",
    "lstm-bu": "baselines.graphs:BottomUpLstm",
    "markuplm": "baselines.markuplm:MarkupLm",
    "moeef": "moeef.network:Moeef",
    "base": "baselines.base:Base",
    "w2ner": "baselines.w2ner:W2ner",
}
ARCHITECTURES = (BOOSTED, *_NETWORKS)
TAGGERS = ("moeef", "base", "w2ner")  # they read HEED's tokens


def implementation(architecture: str) -> Any:
    """The module that loads a model. The papers' are imported only when asked for, since they need PyTorch."""
    return import_module(
        "pagesight.models.boosted.model" if architecture == BOOSTED else "pagesight.papers.neural.model"
    )


def network_trainer() -> Any:
    return import_module("pagesight.papers.training.loop").train_network


def network_class(architecture: str) -> Any:
    if architecture not in _NETWORKS:
        raise PagesightError(f"There is no architecture {architecture!r}. Give one of: {', '.join(ARCHITECTURES)}.")
    require("train", f"The architecture {architecture}")
    module, _, name = _NETWORKS[architecture].partition(":")
    return getattr(import_module(f"pagesight.papers.{module}"), name)
