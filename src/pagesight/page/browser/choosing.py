"""Choosing a product's options in a tab, step by step, for whoever reads what changes."""

import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from playwright.async_api import Error

from pagesight.page import RenderTree
from pagesight.page.browser.exploring import Driven

_DO = """(control, step) => {
    window[Symbol.for("pagesight.forgetTimers")]?.();
    if (step.action === "click") {
        control.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
        return true;
    }
    const option = [...control.options].find(option => option.value === step.value);
    if (!option) return false;
    option.selected = true;
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, {bubbles: true}));
    return true;
}"""


class TabHand:
    def __init__(self, tab: Driven, deadline: float, pace: Callable[[], Awaitable[None]]):
        self._tab, self._deadline, self._pace = tab, deadline, pace
        self._steps, self.has_asked, self.has_failed = 0, False, False

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    async def snapshot(self) -> RenderTree:
        return await self._tab.snapshot()

    async def take(self, step: Mapping[str, str]) -> bool:
        if self.has_asked or not self._steps:
            await self._pace()
        asked, stopped, failed = self._tab.requests, self._tab.stopped_requests, self._tab.failed_requests
        self._steps += 1
        was_taken = True  # an error means that it has led to another document
        with suppress(Error):
            control = await self._tab.page.query_selector(step["selector"])
            was_taken = bool(control and await control.evaluate(_DO, step))
        await self._tab.comes_to_rest(self._deadline)
        self.has_asked |= self._tab.requests > asked
        is_answered = self._tab.failed_requests <= failed
        self.has_failed |= not is_answered and self.has_time
        return was_taken and is_answered and self._tab.stopped_requests == stopped and self.has_time
