"""Paper: "Style Embedding", Table 1, and the discretisation in "Implementation Detail"."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pagesight.page import WIERT_STYLES, RenderTree, css

_DISCRETE = {
    "display": "block inline inline-block flex inline-flex grid inline-grid"
    " list-item table table-row table-cell flow-root -webkit-box",
    "visibility": "visible hidden collapse",
    "font-style": "normal italic oblique",
    "background-clip": "border-box padding-box content-box text",
    "text-align": "start end left right center justify -webkit-center -webkit-left -webkit-right",
    "direction": "ltr rtl",
    "text-decoration-line": "none underline overline line-through",
    "text-decoration-style": "solid double dotted dashed wavy",
    "float": "none left right",
    "outline-style": "none auto solid dotted dashed",
    "caption-side": "top bottom",
    "border-collapse": "separate collapse",
    "box-sizing": "content-box border-box",
    "resize": "none both horizontal vertical",
}
# The paper gives no bounds. These are a_1 ... a_n of the intervals (-inf, a_1], ..., (a_n, +inf).
_CONTINUOUS = {
    "font-size": (0, 10, 12, 13, 14, 15, 16, 18, 20, 22, 24, 28, 32, 40),
    "font-weight": (300, 400, 500, 600, 700),
    "opacity": (0, 0.5, 0.99),
    "outline-width": (0, 1, 2),
    "border-width": (0, 1, 2),
}
_CHANNELS = (*[(15, 63, 111, 159, 207, 243)] * 3, (0, 0.5, 0.99))  # red, green, blue and alpha


class _Property(NamedTuple):
    style: str
    size: int
    place: Callable[[str], int]  # 0 for a value that is unknown or missing


def _discrete(style: str) -> _Property:
    values = {value: index for index, value in enumerate(_DISCRETE[style].split(), 1)}
    return _Property(style, len(values) + 1, lambda value: values.get(value.rpartition(" ")[2], 0))


def _continuous(style: str, bounds: tuple[float, ...], read: Callable[[str], float]) -> _Property:
    return _Property(style, len(bounds) + 2, lambda value: 1 + bisect_left(bounds, read(value)) if value else 0)


def _channel(style: str, channel: int) -> _Property:
    return _continuous(style, _CHANNELS[channel], lambda value: css.rgba(value)[channel])


def _properties(style: str) -> list[_Property]:
    if style.endswith("color"):
        return [_channel(style, channel) for channel in range(4)]
    return [_discrete(style) if style in _DISCRETE else _continuous(style, _CONTINUOUS[style], css.number)]


PROPERTIES = [found for style in WIERT_STYLES for found in _properties(style)]


def style_values(tree: RenderTree, *, passes_strike_down: bool = False) -> NDArray[np.uint8]:
    """(nodes, properties): v_1 ... v_m of each node, as indices.

    A line is drawn through all that an element holds, but is the style of that element alone, which pruning may remove.
    """
    columns = [tree.map_style(css_property.style, css_property.place) for css_property in PROPERTIES]
    for column, css_property in zip(columns, PROPERTIES, strict=True):
        if passes_strike_down and css_property.style == "text-decoration-line":
            column[css.struck_through(tree)] = css_property.place("line-through")
    return np.column_stack(columns).astype(np.uint8)


class StyleEmbedding(nn.Module):
    """s = [e_s1(v_1) : ... : e_sm(v_m)]. The m tables are stretches of one, so that a single look-up serves all."""

    starts: Tensor

    def __init__(self, width: int):
        super().__init__()
        sizes = torch.tensor([css_property.size for css_property in PROPERTIES])
        self.size = width * len(PROPERTIES)
        self.tables = nn.Embedding(int(sizes.sum()), width)
        nn.init.normal_(self.tables.weight, std=0.3)
        self.register_buffer("starts", sizes.cumsum(0) - sizes, persistent=False)

    def forward(self, values: Tensor) -> Tensor:  # (..., properties) -> (..., size)
        return self.tables(values + self.starts).flatten(-2)
