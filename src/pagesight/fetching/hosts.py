"""Each host's limits of concurrency and rate, and the rest that it has asked for or seems to need."""

import asyncio
import itertools
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

LONGEST_WAIT = 120.0  # seconds; pages fail at once rather than wait for a longer `Retry-After`

_FAILURES = 8  # in a row, after which a host is taken to be down
_DOWN_SECONDS = 60
_REMEMBERED = 10_000


class Gate(Protocol):
    async def enter(self, host: str, delay: float) -> int | None:
        """Waits for a turn and gives its number, or None while the host is down. `delay` is robots.txt's."""

    async def leave(self, host: str, turn: int, *, failed: bool, rest: float) -> None: ...

    async def pace(self, host: str) -> None:
        """Waits until a page that has its turn may send one more request."""


@dataclass
class _Host:
    turns: dict[int, float] = field(default_factory=dict)  # when each lapses
    next_start: float = 0
    gap: float = 0  # between two starts
    down_until: float = 0
    failures: int = 0
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    changed: asyncio.Event = field(default_factory=asyncio.Event)


class Hosts:
    """A turn lapses unless it is renewed within `lease` seconds, so that a worker that dies does not keep it."""

    def __init__(self, concurrency: int, rate: float, lease: float = float("inf")):
        self._concurrency, self._gap, self._lease = concurrency, 1 / rate if rate else 0, lease
        self._hosts: dict[str, _Host] = {}
        self._numbers = itertools.count()

    async def enter(self, host: str, delay: float) -> int | None:
        state = self._host(host)
        async with state.queue:
            while (now := time.monotonic()) >= state.down_until:
                state.turns = {turn: lapses for turn, lapses in state.turns.items() if lapses > now}
                is_full = len(state.turns) >= self._concurrency
                if not is_full and now >= state.next_start:
                    state.turns[turn := next(self._numbers)] = now + self._lease
                    state.gap = max(self._gap, min(delay, LONGEST_WAIT))
                    state.next_start = now + state.gap
                    return turn
                state.changed.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(state.changed.wait(), 1 if is_full else state.next_start - now)
            return None

    async def leave(self, host: str, turn: int, *, failed: bool, rest: float) -> None:
        state, now = self._host(host), time.monotonic()
        state.turns.pop(turn, None)
        state.failures = state.failures + 1 if failed else 0
        if rest > LONGEST_WAIT or state.failures >= _FAILURES:
            state.down_until = now + max(rest, _DOWN_SECONDS)
        else:
            state.next_start = max(state.next_start, now + rest)
        state.changed.set()

    async def renew(self, host: str, turn: int) -> None:
        if turn in (turns := self._host(host).turns):
            turns[turn] = time.monotonic() + self._lease

    async def pace(self, host: str) -> None:
        state, now = self._host(host), time.monotonic()
        start = max(now, state.next_start)
        state.next_start = start + state.gap
        await asyncio.sleep(start - now)

    def _host(self, host: str) -> _Host:
        if host not in self._hosts and len(self._hosts) >= _REMEMBERED:
            now = time.monotonic()
            self._hosts = {
                name: state
                for name, state in self._hosts.items()
                if state.turns or state.queue.locked() or max(state.next_start, state.down_until) > now
            }
        return self._hosts.get(host) or self._hosts.setdefault(host, _Host())
