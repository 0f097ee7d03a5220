"""An event loop on a thread of its own, so that callers need none and may have one."""

import asyncio
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Coroutine, Generator, Iterable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

from pagesight.common.errors import ClosedError, PagesightError

T = TypeVar("T")
R = TypeVar("R")

# For pagesight's own processes. A page is many small objects, which the collector would walk again and again.
YOUNG_OBJECTS = 100_000
_FORKED = "This Extractor was made before the process forked. Make one in each process."


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pagesight", daemon=True)
        self._thread.start()
        self._process, self._is_closing = os.getpid(), False
        self._under_way: set[Future[Any]] = set()

    def submit(self, work: Coroutine[Any, Any, R]) -> Future[R]:
        """Should the loop be closed meanwhile, the work ends with a `PagesightError`."""
        if self._is_closing or self._process != os.getpid():
            work.close()
            raise ClosedError("this Extractor is closed") if self._is_closing else PagesightError(_FORKED)
        outcome, running = Future[R](), asyncio.run_coroutine_threadsafe(work, self._loop)

        weakly = weakref.ref(running)  # a circle would keep each result in memory until the collector comes

        def pass_on(running: Future[R]) -> None:
            self._under_way.discard(running)
            with suppress(InvalidStateError):  # the caller has given up
                if running.cancelled():
                    outcome.set_exception(ClosedError("this Extractor was closed while it read the page"))
                elif error := running.exception():
                    outcome.set_exception(error)
                else:
                    outcome.set_result(running.result())

        self._under_way.add(running)
        running.add_done_callback(pass_on)
        outcome.add_done_callback(lambda _: (left := weakly()) and left.cancel())
        return outcome

    def close(self, clean_up: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Cancels all work, runs `clean_up`, and ends the thread."""
        if self._is_closing or self._process != os.getpid():
            return
        if threading.current_thread() is self._thread:  # the garbage collector may call from any thread
            threading.Thread(target=self.close, args=(clean_up,)).start()
            return
        self._is_closing = True
        try:
            for running in list(self._under_way):
                running.cancel()
            for step in (clean_up, _cancel_others):
                asyncio.run_coroutine_threadsafe(step(), self._loop).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


async def _cancel_others() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


def in_order(
    start: Callable[[T], Future[R]], items: Iterable[T], ahead: int
) -> Generator[tuple[T, Future[R]], None, None]:
    """Each item with its work, while that of the next few is already under way."""
    running: deque[tuple[T, Future[R]]] = deque()
    try:
        for item in items:
            running.append((item, start(item)))
            if len(running) > ahead:
                yield running[0]
                running.popleft()
        while running:
            yield running[0]
            running.popleft()
    finally:
        for _, future in running:
            future.cancel()
