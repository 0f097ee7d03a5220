"""Reading pages beside the event loop, each within its time limit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.extraction.loader import Loaded
from pagesight.extraction.reader import Order, Reader
from pagesight.extraction.worker import Worker, WorkerLost, can_fork
from pagesight.models.architectures import BOOSTED
from pagesight.models.store import model_folder
from pagesight.record.result import Result

T = TypeVar("T")

_LEAST_SECONDS = 3  # for reading, however long the page took to load
_PARTING_SECONDS = 0.5  # for a page that nobody waits for, since a new worker takes longer to start


class Workers:
    def __init__(self, reader: Reader, jobs: int, timeout: float):
        self._reader, self._timeout = reader, timeout
        self._for_workers = replace(reader, model_name=model_folder(reader.model_name).absolute())
        self._has_processes = reader.model.card.architecture == BOOSTED  # a network has threads, and is slow to load
        jobs = jobs if self._has_processes else 1
        self._all: set[Worker] = set()
        if self._has_processes:
            self._all = {Worker(reader, fork=True) for _ in range(jobs)} if can_fork() else {Worker(self._for_workers)}
        self._idle, self._turns = list(self._all), asyncio.Semaphore(jobs)
        self._threads = ThreadPoolExecutor(jobs, "pagesight-reader")

    async def read(self, name: str, page: Loaded, order: Order) -> Result:
        seconds = max(_LEAST_SECONDS, self._timeout - page.seconds)
        async with self._turns:
            try:
                if not self._has_processes:
                    return await asyncio.wait_for(self._in_thread(self._reader.read, name, page, order), seconds)
                with suppress(WorkerLost):  # something else may have killed it
                    return await self._read_in_worker(name, page, order, seconds)
                return await self._read_in_worker(name, page, order, seconds, is_second_try=True)
            except TimeoutError:
                cause = f"reading the page took longer than the time limit of {self._timeout:g} s"
                return self._reader.failed(name, PageError(ErrorCode.TIMEOUT, cause), order.fields)
            except WorkerLost:
                cause = "the process that read the page ended twice, most likely for want of memory"
                return self._reader.failed(name, PageError(ErrorCode.TOO_LARGE, cause), order.fields)

    def close(self) -> None:
        for worker in list(self._all):
            worker.kill()
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _read_in_worker(
        self, name: str, page: Loaded, order: Order, seconds: float, *, is_second_try: bool = False
    ) -> Result:
        worker, reading = self._idle.pop() if self._idle and not is_second_try else Worker(self._for_workers), None
        self._all.add(worker)
        try:
            if not worker.is_ready:
                await self._start(worker, is_fresh=is_second_try)
            reading = self._in_thread(worker.read, name, page, order, seconds)
            return await asyncio.wait_for(asyncio.shield(reading), seconds)
        except asyncio.CancelledError:
            if reading:
                await asyncio.wait([reading], timeout=_PARTING_SECONDS)
            raise
        finally:
            if reading and reading.done() and not reading.exception():
                self._idle.append(worker)
            else:
                if reading:
                    reading.cancel()
                worker.kill()
                self._all.remove(worker)

    async def _start(self, worker: Worker, *, is_fresh: bool) -> None:
        try:
            await self._in_thread(worker.wait_until_ready)
        except WorkerLost:
            if is_fresh:
                raise PagesightError("No process to read pages can be started. Its error is printed above.") from None
            raise

    def _in_thread(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
