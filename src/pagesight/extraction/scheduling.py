"""Pages in whatever order keeps every host busy and lets none hold up the others."""

from collections import Counter, deque
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

from pagesight.sources.backlog import Backlog
from pagesight.sources.requests import Request

R = TypeVar("R")


def interleaved(
    start: Callable[[Request], Future[R]], backlog: Backlog, *, at_once: int, a_host: int
) -> Generator[R, None, None]:
    """Hosts take turns, each with up to `a_host` pages under way. Saved pages have no host, and no such limit."""
    turns, resting = deque(backlog.hosts()), set()
    running: dict[Future[R], str] = {}
    busy: Counter[str] = Counter()
    try:
        while turns or running:
            while turns and len(running) < at_once:
                if request := backlog.take(host := turns.popleft()):
                    running[start(request)] = host
                    busy[host] += 1
                    resting.add(host) if host and busy[host] >= a_host else turns.append(host)
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                busy[host := running.pop(done)] -= 1
                if host in resting:
                    resting.remove(host)
                    turns.appendleft(host)  # while its context and cache are warm
                yield done.result()
    finally:
        for future in running:
            future.cancel()
