"""What lies over a page and is no part of it: cookie walls, newsletter offers and their backdrops."""

import numpy as np

from pagesight.page.flow import Flow
from pagesight.page.tree import RenderTree

_LEAST_AREA = 0.08  # of the window
_MOST_TEXT = 0.5  # of the page's; more is the frame of the page itself
_HEADER_HEIGHT = 250


def overlays(tree: RenderTree) -> list[int]:
    flow, (_, top, width, height) = Flow.of(tree), tree.box.T
    is_fixed = tree.map_style("position", lambda value: value == "fixed") & tree.is_element
    is_large = width * height >= _LEAST_AREA * tree.viewport[0] * tree.viewport[1]
    is_bar = (top + height <= _HEADER_HEIGHT) | (width < tree.viewport[0] / 4)
    return [
        node
        for node in np.flatnonzero(is_fixed & is_large & ~is_bar).tolist()
        if flow.stop[node] - flow.start[node] <= _MOST_TEXT * len(flow.text)
    ]
