"""A downloader middleware that gives the shop spider the manners of `pagesight crawl`."""

import asyncio
import time
from typing import Any

import scrapy
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK

from pagesight.common.addresses import basic_authorization, host_of
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.hosts import LONGEST_WAIT
from pagesight.fetching.robots import Robots
from pagesight.sources.documents import LivePage


class Refused(IgnoreRequest):
    def __init__(self, error: PageError):
        super().__init__(str(error))
        self.error = error


class Manners:
    """Scrapy's own would ignore `Crawl-delay`, and take a robots.txt that fails for one that allows all."""

    def __init__(self, crawler: Any):
        self._crawler, self._robots = crawler, Robots(self._fetch, retries=0)  # Scrapy retries
        self._next_start: dict[str, float] = {}  # by host

    @classmethod
    def from_crawler(cls, crawler: Any) -> "Manners":
        return cls(crawler)

    async def process_request(self, request: Any) -> None:
        """A password is added only here, since Scrapy logs addresses."""
        request.headers.update(basic_authorization(str(self._crawler.spider.named.request(request.url).source)))
        if self._crawler.settings.getbool("ROBOTSTXT_OBEY") and not request.meta.get("dont_obey_robotstxt"):
            try:
                delay = await self._robots.check(LivePage(request.url))
            except PageError as error:
                raise Refused(error) from None
            await self._wait(host_of(request.url), min(delay, LONGEST_WAIT))

    async def _wait(self, host: str, delay: float) -> None:
        now = time.monotonic()
        start = max(now, self._next_start.get(host, now))
        self._next_start[host] = start + delay
        await asyncio.sleep(start - now)

    async def _fetch(self, file: LivePage) -> tuple[int, bytes]:
        request = scrapy.Request(file.url, meta={"dont_obey_robotstxt": True}, callback=NO_CALLBACK)
        try:
            response = await self._crawler.engine.download_async(request)
        except IgnoreRequest:  # its redirects never end
            return 404, b""
        except Exception as error:  # Scrapy's failures have no common class
            raise PageError(ErrorCode.CONNECTION_FAILED, f"robots.txt did not load: {error}") from error
        return response.status, response.body
