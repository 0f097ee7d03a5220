"""One run's way onto the network: polite to each host, and behind the guard if there is one."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from pagesight.common.addresses import host_of, origin_of
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.guard import Guard
from pagesight.fetching.hosts import LONGEST_WAIT, Gate, Hosts
from pagesight.fetching.logins import read_state
from pagesight.fetching.options import Fetching
from pagesight.fetching.responses import status_error
from pagesight.fetching.robots import Robots
from pagesight.sources.documents import LivePage

if TYPE_CHECKING:
    from pagesight.fetching.client import Response

T = TypeVar("T")

_FIRST_BACK_OFF = 1.0  # seconds, doubling with each try
_ROBOTS_SECONDS = 10


class Network:
    def __init__(self, options: Fetching, timeout: float):
        self.options = options
        self.state = read_state(options.cookies)
        self.gate: Gate = Hosts(options.host_concurrency, options.host_rate)
        self._timeout = timeout
        self._guard = Guard(options.allow_addresses) if options.guard else None
        self._client: Any = None
        self._robots = Robots(self._fetch_robots, options.retries)

    async def proxy(self) -> str | None:
        return await self._guard.address() if self._guard else self.options.proxy

    async def get(self, page: LivePage, timeout: float | None = None, *, checks_redirects: bool = False) -> "Response":
        from pagesight.fetching.client import Client  # saved pages need none of its imports

        proxy = await self.proxy()
        self._client = self._client or Client(self.options, self.state, proxy)
        check = partial(self.check_redirect, page) if checks_redirects else None
        return await self._client.get(page, timeout or self._timeout, check)

    async def download(self, page: LivePage) -> bytes:
        async def load() -> bytes:
            response = await self.get(page, checks_redirects=True)
            if error := status_error(response.status, response.reason, response.headers, response.url):
                raise error
            return response.content

        return await self.politely(page, load)

    async def check_redirect(self, page: LivePage, target: str) -> None:
        """Raises if robots.txt forbids where a page leads."""
        if self.options.robots:
            await self._robots.check(LivePage(target, page.gets_headers and origin_of(target) == origin_of(page.url)))

    async def politely(self, page: LivePage, load: Callable[[], Awaitable[T]]) -> T:
        """Runs `load` when robots.txt and the host's limits allow, and again after a failure that may pass."""
        if not (host := host_of(url := page.url)):
            raise PageError(
                ErrorCode.BAD_URL, "this is not a valid web address" + "; percent-encode its password" * ("@" in url)
            )
        delay = await self._robots.check(page) if self.options.robots else 0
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

    async def _fetch_robots(self, file: LivePage) -> tuple[int, bytes]:
        try:
            response = await self.get(file, min(self._timeout, _ROBOTS_SECONDS))
        except PageError as error:
            if error.code not in (ErrorCode.CONNECTION_FAILED, ErrorCode.TIMEOUT) or "redirects" in str(error):
                return 404, b""  # the server has answered, with something that is no robots.txt
            cause = self._guard.explain(error, file.url) if self._guard else error
            message = f"{cause}. That was for robots.txt, without which no page is asked for"
            raise PageError(cause.code, message, retry_after=cause.retry_after) from None
        return response.status, response.content
