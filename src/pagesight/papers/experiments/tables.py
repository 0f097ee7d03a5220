"""Which models each table compares, and what the paper reports for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

HEED_FIELDS = ("name", "price", "image")


@dataclass(frozen=True)
class Row:
    name: str  # of its folder; tables that share a row train it once
    title: str
    architecture: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    paper: float | None = None  # the paper's mean, on its own data
    fields: tuple[str, ...] = ()  # that it learns, if not all


@dataclass(frozen=True)
class Table:
    title: str
    rows: tuple[Row, ...]
    reference: Row  # that differences are measured from
    fields: tuple[str, ...] = ("add_to_cart", "cart", "image", "name", "price")
    entities: bool = False  # scored by precision, recall and F1
    by_language: bool = False


def _wiert(name: str, title: str, paper: float | None = None, **changes: Any) -> Row:
    """The tables test the paper's claims, so their WIERT has none of the inputs that pagesight adds."""
    return Row(name, title, "wiert", {"hints": False, "cues": False, **changes}, paper)


def _tagger(name: str, title: str, paper: float | None, architecture: str = "moeef", **changes: Any) -> Row:
    """Likewise, the taggers get the paper's 20 features alone."""
    return Row(name, title, architecture, {"context": False, "cues": False, **changes}, paper, HEED_FIELDS)


def _without(setting: str, **papers: float) -> list[Row]:
    """A row for leaving out each part of a setting that lists them all."""
    others = {part: ",".join(other for other in papers if other != part) for part in papers}
    return [_tagger(f"moeef-no-{part}", f"without {part}", papers[part], **{setting: others[part]}) for part in papers]


def _moeef_table(title: str, *rows: Row, by_language: bool = False) -> Table:
    return Table(f"MoEEF's {title}", (_MOEEF, *rows), _MOEEF, HEED_FIELDS, entities=True, by_language=by_language)


_WIERT = _wiert("wiert", "WIERT", 0.826)
_MOEEF = _tagger("moeef", "MoEEF", 0.9458)

TABLES = {
    "wiert-3": Table(
        "WIERT's Table 3: baselines",
        (
            Row("freedom-ext", "FreeDOM-EXT", "freedom-ext", paper=0.667),
            Row("transformer", "Transformer encoder", "transformer", paper=0.610),
            Row("gcn-mean", "GCN-mean", "gcn-mean", paper=0.709),
            Row("gcn-gru", "GCN-GRU", "gcn-gru", paper=0.646),
            Row("lstm-bu", "LSTM-BU", "lstm-bu", paper=0.652),
            Row("markuplm", "MarkupLM", "markuplm", paper=0.680),
            _wiert("wiert-baseline", "Baseline", 0.819, styles=False, rinp_weight=0, ttc_weight=0),
            _WIERT,
        ),
        _WIERT,
    ),
    "wiert-4": Table(
        "WIERT's Table 4: ablations",
        (
            _WIERT,
            _wiert("wiert-no-css", "without CSS", 0.819, styles=False),
            _wiert("wiert-no-rinp", "without RINP", 0.813, rinp_weight=0),
            _wiert("wiert-no-ttc", "without TTC", 0.819, ttc_weight=0),
        ),
        _WIERT,
    ),
    "moeef-1": _moeef_table(
        "Table 1: baselines",
        _tagger("base-t", "Base(T)", 0.9033, "base", hypertext=False),
        _tagger("base-tv", "Base(T+V)", 0.9126, "base"),
        _tagger("w2ner-t", "W²NER(T)", 0.9113, "w2ner", hypertext=False),
        _tagger("w2ner-tv", "W²NER(T+V)", 0.9214, "w2ner"),
        by_language=True,
    ),
    "moeef-4": _moeef_table(
        "Table 4: the orthogonal loss, and a balancing loss",
        _tagger("moeef-orthogonal", "with the orthogonal loss", 0.9381, orthogonal_weight=1),
        _tagger("moeef-balanced", "with the balancing loss", None, balance_weight=0.1),
    ),
    "moeef-5": _moeef_table(
        "Table 5: modalities", *_without("modalities", text=0.9221, mixed=0.9150, hypertext=0.9419)
    ),
    "moeef-6": _moeef_table(
        "Table 6: hypertext features",
        *_without("features", font=0.9150, box=0.9103, category=0.9320, preceding=0.9285, visibility=0.9421),
    ),
    "moeef-7": _moeef_table(
        "Table 7: experts for each modality, where the presets have 6",
        _tagger("moeef-experts-1", "1 expert", 0.9416, experts=1),
        _tagger("moeef-experts-3", "3 experts", 0.9427, experts=3),
        _tagger("moeef-experts-9", "9 experts", 0.9413, experts=9),
    ),
}
