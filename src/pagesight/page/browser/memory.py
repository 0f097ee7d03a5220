"""Ending a tab's process when it takes too much memory, as a script or an endless document can make it."""

import asyncio
import time
from contextlib import suppress

import psutil
from playwright.async_api import CDPSession

from pagesight.sources import limits

_EVERY = 0.1  # seconds
_CRASH_SECONDS = 3  # within which a tab is reported as crashed


class MemoryWatch:
    """For a browser on this machine."""

    def __init__(self, session: CDPSession):
        self._session, self._last_kill = session, -float("inf")
        self._watching: asyncio.Task[None] | None = None
        self._tabs = 0

    def __enter__(self) -> None:
        """While a tab reads a page."""
        self._tabs += 1
        if not self._watching or self._watching.done():
            self._watching = asyncio.create_task(self._watch())

    def __exit__(self, *_: object) -> None:
        self._tabs -= 1

    @property
    def has_just_killed(self) -> bool:
        return time.monotonic() - self._last_kill < _CRASH_SECONDS

    async def _watch(self) -> None:
        with suppress(Exception):  # the browser has closed, or its driver has died
            while self._tabs:
                await asyncio.sleep(_EVERY)
                for entry in (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]:
                    if entry["type"] == "renderer":
                        self._check(entry["id"])

    def _check(self, renderer: int) -> None:
        with suppress(psutil.Error):
            process = psutil.Process(renderer)
            size = process.memory_info()
            if size.rss - getattr(size, "shared", 0) > limits.MAX_MEMORY:
                self._last_kill = time.monotonic()
                process.kill()
