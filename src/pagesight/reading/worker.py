"""A process that reads pages, so that one which takes too long or too much memory can be ended.

No library's pool does all that this needs: to end one task alone, to fork where that is safe, and otherwise to start
without running the user's script again.
"""

import gc
import logging
import logging.handlers
import os
import pickle  # only between this process and its child
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

from pagesight.common.background import YOUNG_OBJECTS
from pagesight.common.errors import PagesightError
from pagesight.crawling.visit import Visit
from pagesight.models import BOOSTED
from pagesight.reading.loader import Loaded
from pagesight.reading.reader import Reader
from pagesight.reading.wanted import Wanted
from pagesight.sources import limits

_ORPHAN_SECONDS = 5  # past a page's limit, a worker ends itself, since its parent may have been killed


class WorkerLost(Exception):
    pass


def can_fork() -> bool:
    """A copy of this process starts at once and shares its model. Another thread might hold a lock in it for ever."""
    return sys.platform == "linux" and threading.active_count() == 1 and "torch" not in sys.modules


class Worker:
    """Its calls block. `kill` may come from another thread."""

    def __init__(self, reader: Reader, *, fork: bool = False):
        self.is_ready, self._is_dead, self._parent = False, False, os.getpid()
        self._process: subprocess.Popen[bytes] | None = None
        self._pages: IO[bytes]
        self._results: IO[bytes]
        if fork:
            self._fork(reader)
        else:
            self._start_afresh()
        self._reader = None if fork else reader

    def wait_until_ready(self) -> None:
        """Raises what is wrong with the model."""
        if error := self._exchange(self._reader):
            raise error
        self.is_ready = True

    def read(self, name: str, page: Loaded, wanted: Wanted, seconds: float) -> Visit:
        result, logged = self._exchange((name, page, wanted, seconds))
        for record in logged:
            logging.getLogger(record.name).handle(record)
        return result

    def kill(self) -> None:
        if self._is_dead or os.getpid() != self._parent:
            return
        self._is_dead = True
        if self._process:
            self._process.kill()
            self._process.wait()
        else:
            with suppress(OSError):
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
        for pipe in (self._pages, self._results):
            with suppress(OSError):
                pipe.close()

    def _exchange(self, message: Any) -> Any:
        try:
            self._pages.write(pickle.dumps(message))
            self._pages.flush()
            return pickle.load(self._results)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise WorkerLost from error

    def _start_afresh(self) -> None:
        """Unlike `multiprocessing`, this does not run the user's script again."""
        path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        environment = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        assert self._process.stdin and self._process.stdout
        self._pages, self._results = self._process.stdin, self._process.stdout

    def _fork(self, reader: Reader) -> None:
        (pages_out, pages_in), (results_out, results_in) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                gc.freeze()  # the collector would write to, and so copy, all that is shared
                os.dup2(pages_out, 0)
                os.dup2(results_in, 1)
                os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # or the parent's files and sockets would stay open
                _serve(reader)
            finally:
                os._exit(1)
        os.close(pages_out)
        os.close(results_in)
        self._pages, self._results = os.fdopen(pages_in, "wb"), os.fdopen(results_out, "rb")


def _serve(inherited: Reader | None) -> NoReturn:
    pages, results = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing that is printed may get among the results
    logged = _leave_the_parents_ways()

    def send(message: Any) -> None:
        results.write(pickle.dumps(message))
        results.flush()

    with suppress(EOFError, BrokenPipeError):
        reader: Reader = pickle.load(pages) or inherited  # type: ignore[assignment]
        try:
            reader.load()
        except PagesightError as error:
            send(error)
            os._exit(0)
        if reader.card.architecture == BOOSTED:  # PyTorch reserves far more than it uses
            _limit_memory()
        send(None)
        while True:
            name, page, wanted, seconds = pickle.load(pages)
            _end_after(int(seconds) + _ORPHAN_SECONDS)
            result = reader.read(name, page, wanted)
            _end_after(0)
            send((result, [logged.get() for _ in range(logged.qsize())]))
    os._exit(0)


def _leave_the_parents_ways() -> queue.SimpleQueue[logging.LogRecord]:
    """Gives what is logged, which goes to the parent with each result."""
    gc.set_threshold(YOUNG_OBJECTS)
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the parent may still finish its pages
    logged, logger = queue.SimpleQueue[logging.LogRecord](), logging.getLogger("pagesight")
    logger.handlers, logger.propagate = [logging.handlers.QueueHandler(logged)], False
    return logged


def _end_after(seconds: int) -> None:
    """Zero is never."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(min(seconds, 2**30))


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        with suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_DATA, (in_use + limits.MAX_MEMORY,) * 2)


if __name__ == "__main__":
    _serve(None)
