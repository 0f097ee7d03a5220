"""Reading pages beside the event loop, each within its time limit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.crawling.visit import Visit
from pagesight.models import BOOSTED
from pagesight.models.store import model_folder
from pagesight.reading.loader import Loaded
from pagesight.reading.reader import Reader
from pagesight.reading.wanted import Wanted
from pagesight.reading.worker import Worker, WorkerLost, can_fork

T = TypeVar("T")

_CANNOT_START = "No process to read pages can be started. Its error is printed above."
_LEAST_SECONDS = 3  # for reading, however long the page took to load
_PARTING_SECONDS = 0.5  # for a page that nobody waits for, since a new worker takes longer to start


class Workers:
    def __init__(self, reader: Reader, jobs: int, timeout: float):
        self._reader, self._timeout = reader, timeout
        self._for_workers = replace(reader, model_name=model_folder(reader.model_name).absolute())
        # A network has threads of its own, and only its worker loads it.
        is_network = reader.card.architecture != BOOSTED
        jobs = 1 if is_network else jobs
        if not is_network:
            reader.load()
        self._all = {Worker(reader, fork=True) for _ in range(jobs)} if can_fork() else {Worker(self._for_workers)}
        if is_network:
            self._wait_for_the_model()
        self._idle, self._turns = list(self._all), asyncio.Semaphore(jobs)
        self._threads = ThreadPoolExecutor(jobs, "pagesight-reader")

    async def read(self, name: str, page: Loaded, wanted: Wanted) -> Visit:
        seconds = max(_LEAST_SECONDS, self._timeout - page.seconds)
        async with self._turns:
            try:
                with suppress(WorkerLost):  # something else may have killed it
                    return await self._read_in_worker(name, page, wanted, seconds)
                return await self._read_in_worker(name, page, wanted, seconds, is_second_try=True)
            except TimeoutError:
                cause = f"reading the page took longer than the time limit of {self._timeout:g} s"
                return Visit(self._reader.failed(name, PageError(ErrorCode.TIMEOUT, cause), wanted.fields))
            except WorkerLost:
                cause = "the process that read the page ended twice, most likely for want of memory"
                return Visit(self._reader.failed(name, PageError(ErrorCode.TOO_LARGE, cause), wanted.fields))

    def close(self) -> None:
        for worker in list(self._all):
            worker.kill()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _wait_for_the_model(self) -> None:
        """So that a damaged one is reported now, and not for each page."""
        (worker,) = self._all
        try:
            worker.wait_until_ready()
        except BaseException as error:
            worker.kill()
            raise PagesightError(_CANNOT_START) if isinstance(error, WorkerLost) else error from None

    async def _read_in_worker(
        self, name: str, page: Loaded, wanted: Wanted, seconds: float, *, is_second_try: bool = False
    ) -> Visit:
        worker, reading = self._idle.pop() if self._idle and not is_second_try else Worker(self._for_workers), None
        self._all.add(worker)
        try:
            if not worker.is_ready:
                await self._start(worker, is_fresh=is_second_try)
            reading = self._in_thread(worker.read, name, page, wanted, seconds)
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
                raise PagesightError(_CANNOT_START) from None
            raise

    def _in_thread(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
