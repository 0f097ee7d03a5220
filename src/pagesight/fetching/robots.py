"""Each origin's robots.txt, as RFC 9309 has it."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Any

from pagesight.common.addresses import origin_of, without_credentials
from pagesight.common.errors import ErrorCode, PageError
from pagesight.sources.documents import LivePage

Fetch = Callable[[LivePage], Awaitable[tuple[int, bytes]]]  # gives the status and the content

AGENT = "pagesight"

_BACK_OFF = 1.0  # seconds
_MOST_BYTES = 512 * 1024  # the least that the RFC asks for
_AGE, _AGE_OF_A_FAILURE = 3600, 60
_KEPT = 2000


class Robots:
    """Belongs to one event loop."""

    def __init__(self, fetch: Fetch, retries: int):
        self._fetch, self._retries = fetch, retries
        self._known: OrderedDict[str, asyncio.Task[tuple[Any, float]]] = OrderedDict()

    async def check(self, page: LivePage) -> float:
        """Gives the crawl delay, or raises if the page may not be asked for."""
        origin = origin_of(page.url)
        known = self._known.get(origin)
        if not known or (known.done() and known.result()[1] < time.monotonic()):
            file = LivePage(f"{origin}/robots.txt", page.gets_headers)
            known = self._known[origin] = asyncio.ensure_future(self._read(file))
            if len(self._known) > _KEPT:
                self._known.popitem(last=False)
        rules, _ = await asyncio.shield(known)
        if isinstance(rules, PageError):
            raise PageError(rules.code, str(rules))
        if rules and not rules.can_fetch(without_credentials(page.url), AGENT):
            raise PageError(ErrorCode.DISALLOWED, "the site's robots.txt forbids this page")
        return (rules and rules.crawl_delay(AGENT)) or 0

    async def _read(self, file: LivePage) -> tuple[Any, float]:
        """The rules, None for none, or the error that forbids all pages; and until when that holds."""
        for attempt in range(self._retries + 1):
            await asyncio.sleep(_BACK_OFF * attempt)
            try:
                return await self._rules(file), time.monotonic() + _AGE
            except PageError as error:
                failure = error
            if failure.retry_after is None:
                break
        return failure, time.monotonic() + _AGE_OF_A_FAILURE

    async def _rules(self, file: LivePage) -> Any:
        from protego import Protego

        status, content = await self._fetch(file)
        if status >= 500 or status == 429:  # the server is in trouble or asks for less, and may well have rules
            message = f"robots.txt gives HTTP {status}, which forbids all pages for now"
            raise PageError(ErrorCode.DISALLOWED, message, retry_after=0)
        return Protego.parse(content[:_MOST_BYTES].decode("utf-8-sig", errors="replace")) if status < 300 else None
