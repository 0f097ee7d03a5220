"""Work from several queues, in whatever order keeps each busy and lets none hold up the others."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

Q = TypeVar("Q")
T = TypeVar("T")
R = TypeVar("R")


def by_turns(
    queues: Iterable[Q],
    take: Callable[[Q], T | None],
    start: Callable[[T], Future[R]],
    *,
    at_once: int,
    limit: Callable[[Q], int],
) -> Generator[tuple[T, Future[R]], None, None]:
    """Each task with its work, when that is done. An empty queue is asked again once one of its tasks has ended."""
    turns, resting = deque(queues), set()
    running: dict[Future[R], tuple[Q, T]] = {}
    busy: Counter[Q] = Counter()
    try:
        while turns or running:
            while turns and len(running) < at_once:
                queue = turns.popleft()
                if busy[queue] < limit(queue) and (task := take(queue)) is not None:
                    running[start(task)] = queue, task
                    busy[queue] += 1
                    turns.append(queue)
                else:
                    resting.add(queue)
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                queue, task = running.pop(done)
                busy[queue] -= 1
                yield task, done
                if queue in resting:
                    resting.remove(queue)
                    turns.append(queue)
    finally:
        for future in running:
            future.cancel()
