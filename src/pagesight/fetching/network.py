"""One run's way onto the network: polite to each host, and behind the guard if there is one."""

import asyncio
import random
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from pagesight.common.addresses import host_of, origin_of, without_credentials
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.guard import Guard
from pagesight.fetching.hosts import LONGEST_WAIT, Gate, Hosts
from pagesight.fetching.logins import read_state
from pagesight.fetching.options import Fetching
from pagesight.fetching.responses import status_error

if TYPE_CHECKING:
    from pagesight.fetching.client import Response

T = TypeVar("T")

AGENT = "pagesight"  # in robots.txt

_FIRST_BACK_OFF = 1.0  # seconds, doubling with each try
_ROBOTS_SECONDS = 10
_ROBOTS_BYTES = 512 * 1024  # as RFC 9309 asks for at least
_ROBOTS_AGE, _FAILED_ROBOTS_AGE = 3600, 60
_ROBOTS_KEPT = 2000


class Network:
    def __init__(self, options: Fetching, timeout: float):
        self.options = options
        self.state = read_state(options.cookies)
        self.gate: Gate = Hosts(options.host_concurrency, options.host_rate)
        self._timeout = timeout
        self._guard = Guard(options.allow_addresses) if options.guard else None
        self._client: Any = None
        self._robots: OrderedDict[str, asyncio.Task[tuple[Any, float]]] = OrderedDict()

    async def proxy(self) -> str | None:
        return await self._guard.address() if self._guard else self.options.proxy

    async def get(self, url: str, timeout: float | None = None) -> "Response":
        from pagesight.fetching.client import Client  # saved pages need none of its imports

        proxy = await self.proxy()
        self._client = self._client or Client(self.options, self.state, proxy)
        return await self._client.get(url, timeout or self._timeout)

    async def download(self, url: str) -> bytes:
        async def load() -> bytes:
            response = await self.get(url)
            if error := status_error(response.status, response.reason, response.headers, response.url):
                raise error
            return response.content

        return await self.politely(url, load)

    async def politely(self, url: str, load: Callable[[], Awaitable[T]]) -> T:
        """Runs `load` when robots.txt and the host's limits allow, and again after a failure that may pass."""
        if not (host := host_of(url)):
            raise PageError(
                ErrorCode.BAD_URL, "this is not a valid web address" + "; percent-encode its password" * ("@" in url)
            )
        delay = await self._check_robots(url) if self.options.robots else 0
        failure = PageError(
            ErrorCode.HOST_UNAVAILABLE, f"{host} was not asked: it has failed repeatedly, or has asked for a long pause"
        )
        for attempt in range(self.options.retries + 1):
            if (turn := await self.gate.enter(host, delay)) is None:
                break
            failed, rest = False, 0.0
            try:
                return await load()
            except PageError as error:
                failure = self._guard.explain(error, url) if self._guard else error
                # One broken page says nothing of its host.
                failed = failure.code in (ErrorCode.TIMEOUT, ErrorCode.CONNECTION_FAILED)
                rest = failure.retry_after or 0
            finally:
                await self.gate.leave(host, turn, failed=failed, rest=rest)
            if failure.retry_after is None or rest > LONGEST_WAIT or attempt == self.options.retries:
                break
            await asyncio.sleep(min(LONGEST_WAIT, _FIRST_BACK_OFF * 2**attempt * random.uniform(1, 1.3)))
        raise failure

    async def close(self) -> None:
        if self._client:
            await self._client.close()
        if self._guard:
            self._guard.close()

    async def _check_robots(self, url: str) -> float:
        """Gives the crawl delay."""
        origin = origin_of(url)
        known = self._robots.get(origin)
        if not known or (known.done() and known.result()[1] < time.monotonic()):
            known = self._robots[origin] = asyncio.ensure_future(self._read_robots(origin))
            if len(self._robots) > _ROBOTS_KEPT:
                self._robots.popitem(last=False)
        rules, _ = await asyncio.shield(known)
        if isinstance(rules, int):
            raise PageError(ErrorCode.DISALLOWED, f"robots.txt gives HTTP {rules}, which forbids all pages for now")
        if rules and not rules.can_fetch(without_credentials(url), AGENT):
            raise PageError(ErrorCode.DISALLOWED, "the site's robots.txt forbids this page")
        return (rules and rules.crawl_delay(AGENT)) or 0

    async def _read_robots(self, origin: str) -> tuple[Any, float]:
        """The rules, None for none, or the status of a server's error; and until when that holds."""
        from protego import Protego

        try:
            response = await self.get(f"{origin}/robots.txt", min(self._timeout, _ROBOTS_SECONDS))
            if response.status >= 500 and self.options.retries:
                await asyncio.sleep(_FIRST_BACK_OFF)
                response = await self.get(response.url, min(self._timeout, _ROBOTS_SECONDS))
        except PageError:  # the page will meet the same fault, and report it
            return None, time.monotonic() + _FAILED_ROBOTS_AGE
        if response.status >= 500:
            return response.status, time.monotonic() + _FAILED_ROBOTS_AGE
        text = response.content[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace")
        return Protego.parse(text) if response.status < 300 else None, time.monotonic() + _ROBOTS_AGE
