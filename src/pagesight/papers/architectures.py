"""The kinds of model, by the names that `--arch` takes."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.models import BOOSTED

if TYPE_CHECKING:
    from pagesight.training.datasets.labels import LabelledPage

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


def network_class(architecture: str) -> Any:
    if architecture not in _NETWORKS:
        raise PagesightError(f"There is no architecture {architecture!r}. Give one of: {', '.join(ARCHITECTURES)}.")
    require("train", f"The architecture {architecture}")
    module, _, name = _NETWORKS[architecture].partition(":")
    return getattr(import_module(f"pagesight.papers.{module}"), name)


def check_readable(pages: Iterable["LabelledPage"], architecture: str) -> None:
    if architecture not in TAGGERS and not all(page.has_dom for page in pages):
        raise PagesightError(
            f"A HEED file has tokens, but no elements. Only {', '.join(TAGGERS)} read it, and not {architecture}."
        )
