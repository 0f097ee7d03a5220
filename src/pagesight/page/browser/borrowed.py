"""Reading a Playwright page that the caller owns, wherever it is scrolled to, without touching it."""

from dataclasses import replace
from typing import Any

import numpy as np
from playwright import async_api, sync_api

from pagesight.common.addresses import is_url
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.responses import now
from pagesight.page import STYLES
from pagesight.page.browser.snapshot import CAPTURE, REQUEST, build_tree
from pagesight.page.css import number
from pagesight.page.rendering import Rendered

SyncPage = sync_api.Page
AsyncPage = async_api.Page

# What it takes to work out where a sticky element rests.
_SPACING = ("margin-top", "margin-bottom", "padding-top", "border-top-width", "row-gap")
_STYLES = (*STYLES, *_SPACING)
_REQUEST = REQUEST | {"computedStyles": _STYLES, "includeDOMRects": True}
_METRICS = "Page.getLayoutMetrics"


def read_page(page: SyncPage) -> Rendered:
    try:
        session = page.context.new_cdp_session(page)
        try:
            return _tree(session.send(CAPTURE, _REQUEST), session.send(_METRICS))
        finally:
            session.detach()
    except sync_api.Error as error:
        raise _unreadable(error) from error


async def read_async_page(page: AsyncPage) -> Rendered:
    try:
        session = await page.context.new_cdp_session(page)
        try:
            return _tree(await session.send(CAPTURE, _REQUEST), await session.send(_METRICS))
        finally:
            await session.detach()
    except async_api.Error as error:
        raise _unreadable(error) from error


def _unreadable(error: Exception) -> PageError:
    return PageError(ErrorCode.UNREADABLE, f"the page must be open, in Chromium: {str(error).splitlines()[0]}")


def _tree(snapshot: dict[str, Any], metrics: dict[str, Any]) -> Rendered:
    viewport = metrics["cssLayoutViewport"]
    scale = metrics["contentSize"]["width"] / max(1, metrics["cssContentSize"]["width"]) or 1
    _Layout(snapshot, round(scale, 2)).scroll_to_top()
    tree = build_tree(snapshot, (viewport["clientWidth"], viewport["clientHeight"]))
    if is_url(tree.url or ""):
        return Rendered(replace(tree, fetched_at=now()))
    return Rendered(replace(tree, url=None))


class _Layout:
    """The boxes of a snapshot, rewritten in place to where they are before any scrolling."""

    def __init__(self, snapshot: dict[str, Any], scale: float):
        self.strings = [*snapshot["strings"], ""]
        self.document = snapshot["documents"][0]
        self.layout = self.document["layout"]
        self.scale = scale
        self.bounds = np.array(self.layout["bounds"], dtype=float).reshape(-1, 4) / scale

    def scroll_to_top(self) -> None:
        nodes = self.document["nodes"]
        scroll = np.array([self.document.get("scrollOffsetX", 0), self.document.get("scrollOffsetY", 0)]) / self.scale
        row_of: dict[int, int] = {}
        for row, node in enumerate(self.layout["nodeIndex"]):
            row_of.setdefault(node, row)

        count = len(nodes["parentIndex"])
        shift, inner_shift = np.zeros((count, 2)), np.zeros((count, 2))  # of a node, and of its children
        container, last_in_flow = [0] * count, [-1] * count
        for node, parent in enumerate(nodes["parentIndex"][1:], 1):
            container[node] = outer = parent if parent in row_of else container[parent]
            shift[node] = inner_shift[node] = inner_shift[parent]
            if node not in row_of:
                continue
            row = row_of[node]
            position = self._style(row, "position") if nodes["nodeType"][node] == 1 else ""
            if position == "fixed":
                shift[node] = -scroll
            elif position == "sticky" and (scroll[1] or shift[node, 1]):
                resting = self._resting_top(row, row_of[outer], last_in_flow[outer])
                shift[node, 1] = min(shift[node, 1], resting - self.bounds[row, 1])
            self.bounds[row, :2] += shift[node]
            if position not in ("fixed", "absolute") and self.bounds[row, 2:].all():
                last_in_flow[outer] = row
            inner_shift[node] = shift[node]
            if parent and (scrolled := self.layout["scrollRects"][row]) and self._style(row, "overflow") != "visible":
                inner_shift[node, 1] += scrolled[1] if not scroll[1] or container[outer] else 0

        self.layout["bounds"] = self.bounds
        lines = self.document["textBoxes"]
        lines["bounds"] = np.array(lines["bounds"], dtype=float).reshape(-1, 4) / self.scale
        lines["bounds"][:, :2] += shift[np.array(self.layout["nodeIndex"], dtype=int)[lines["layoutIndex"]]]

    def _resting_top(self, row: int, container: int, previous: int) -> float:
        """Below the sibling before it, or else at the top of its container. Both are already in place."""
        margin = self._length(row, "margin-top")
        if previous < 0:
            inset = self._length(container, "padding-top") + self._length(container, "border-top-width")
            collapses = not inset and self._style(container, "display") == "block"
            return self.bounds[container, 1] + inset + (0 if collapses else margin)
        left, top, width, height = self.bounds[previous]
        if self.bounds[row, 0] >= left + width - 1 or self.bounds[row, 0] + self.bounds[row, 2] <= left + 1:
            return top - self._length(previous, "margin-top") + margin  # side by side
        margins = (margin, self._length(previous, "margin-bottom"))
        if self._style(container, "display") == "block":
            return top + height + max(margins)
        return top + height + sum(margins) + self._length(container, "row-gap")

    def _style(self, row: int, name: str) -> str:
        styles = self.layout["styles"][row]
        return self.strings[styles[_STYLES.index(name)]] if styles else ""

    def _length(self, row: int, name: str) -> float:
        return number(self._style(row, name))
