"""An event loop on a thread of its own, so that callers need none and may have one."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Generator, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# For pagesight's own processes. A page is many small objects, which the collector would walk again and again.
YOUNG_OBJECTS = 100_000


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pagesight", daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, R]) -> Future[R]:
        if self._loop.is_closed():
            work.close()
            raise RuntimeError("this Extractor is closed")
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self, clean_up: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Cancels all work, runs `clean_up`, and ends the thread."""
        if self._loop.is_closed():
            return
        if threading.current_thread() is self._thread:  # the garbage collector may call from any thread
            threading.Thread(target=self.close, args=(clean_up,)).start()
            return
        try:
            self.submit(clean_up()).result()
            self.submit(_cancel_others()).result()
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
