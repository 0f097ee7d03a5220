"""The notices about stock that a page displays."""

from collections.abc import Iterator

import numpy as np

from pagesight.page import Flow, RenderTree, Span
from pagesight.products.stock_words import notice_in

_FURTHEST = 6000  # characters


def notices(tree: RenderTree, start: int, stop: int) -> Iterator[tuple[str, Span]]:
    """The displayed texts in a range that speak of stock, each with its kind."""
    flow = Flow.of(tree)
    first, last = np.searchsorted(flow.piece_starts, [start, min(stop, start + _FURTHEST)])
    for node in flow.pieces[first:last]:
        if kind := notice_in(flow.text_of(node)):
            yield kind, flow.span(node)
