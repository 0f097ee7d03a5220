"""Reading pages beside the event loop: on a thread, and in processes once there are enough pages to pay for them."""

import asyncio
import gc
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from typing import Any

from pagesight.common.background import YOUNG_OBJECTS
from pagesight.extraction.loader import Loaded, Unparsed
from pagesight.extraction.reader import Order, Reader
from pagesight.record.result import Result

_BEFORE_PROCESSES = 4  # pages

_worker_reader: Reader  # in a worker


class Workers:
    def __init__(self, reader: Reader, processes: int):
        self._reader, self._processes = reader, processes
        self._thread = ThreadPoolExecutor(1, "pagesight-reader")
        self._pool: Any = None
        self._pages = self._waiting = 0

    async def read(self, name: str, page: Loaded, order: Order) -> Result:
        loop = asyncio.get_running_loop()
        self._pages, self._waiting = self._pages + 1, self._waiting + 1
        try:
            # A browser takes about twice the processor time that reading does.
            processes = self._processes // (1 if isinstance(page, Unparsed) else 2)
            if processes > 1 and self._pages > _BEFORE_PROCESSES and (self._pool or self._waiting > 1):
                pool = self._pool = self._pool or self._start(processes)
                try:
                    return await loop.run_in_executor(pool, _read, name, page, order)
                except BrokenExecutor:  # a worker was killed
                    self._pool = None if self._pool is pool else self._pool
            return await loop.run_in_executor(self._thread, self._reader.read, name, page, order)
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def _start(self, processes: int) -> Any:
        from loky import ProcessPoolExecutor  # unlike the standard one, it does not run the user's script again

        return ProcessPoolExecutor(
            processes,
            initializer=_begin,
            initargs=(self._reader, os.getpid()),
            env={"OPENBLAS_NUM_THREADS": "1"},
        )


def _begin(reader: Reader, parent: int) -> None:
    global _worker_reader
    _worker_reader = reader
    gc.set_threshold(YOUNG_OBJECTS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _read(name: str, page: Loaded, order: Order) -> Result:
    return _worker_reader.read(name, page, order)
