"""A crawl in which Scrapy fetches, and pagesight chooses the links."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import CloseSpider

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode, PageError
from pagesight.crawling.scope import Scope
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Visit
from pagesight.frontends.scrapy_manners import Manners, Refused
from pagesight.frontends.scrapy_reader import Pagesight
from pagesight.sources.documents import Session

_A_SHOP = 8  # requests that Scrapy holds at once. The others wait in the frontier, where their order can still change


class ShopSpider(scrapy.Spider):
    """Yields an item for each product of the shops in `start`, which are separated by white space.

    Its other arguments are those of `Extractor.crawl`: `max_pages`, `include`, `exclude`, `listings_only` and `feeds`.
    """

    name = "shop"
    custom_settings = {"ROBOTSTXT_OBEY": True}  # noqa: RUF012

    def __init__(
        self,
        start: str,
        max_pages: Any = None,
        include: Any = (),
        exclude: Any = (),
        listings_only: Any = "",
        feeds: Any = True,
        **more: Any,
    ):
        super().__init__(**more)
        switches = (str(given).lower() in ("1", "true", "yes") for given in (listings_only, feeds))
        self._scope = Scope.of(start.split(), max_pages and int(max_pages), include, exclude, *switches)
        self._under_way: Counter[int] = Counter()

    @classmethod
    def update_settings(cls, settings: Any) -> None:
        super().update_settings(settings)
        name = "DOWNLOADER_MIDDLEWARES"
        above_any_given = settings.getpriority(name) + 1
        settings.set(name, {**settings.getdict(name), RobotsTxtMiddleware: None, Manners: 100}, above_any_given)

    @classmethod
    def from_crawler(cls, crawler: Any, *arguments: Any, **options: Any) -> "ShopSpider":
        spider = super().from_crawler(crawler, *arguments, **options)
        spider.pagesight = Pagesight(crawler)
        spider._scheduler = spider.pagesight._engine.scheduler(spider._scope, is_fetched=True)
        spider.named = spider._scheduler.named
        crawler.signals.connect(spider._end, scrapy.signals.spider_idle)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        for shop in range(len(self._scope.starts)):
            for request in self._requests(shop):
                yield request

    async def parse(self, response: Any, task: Task) -> AsyncIterator[Any]:
        for output in self._note(task, await self.pagesight._read(response, task)):
            yield output

    def closed(self, _reason: str) -> None:
        for summary in self._scheduler.summaries():
            (self.logger.info if summary.is_complete else self.logger.warning)("%s", summary)
        self._scheduler.close()

    def _end(self) -> None:
        if not all(summary.is_complete for summary in self._scheduler.summaries()):
            raise CloseSpider("incomplete")

    def _failed(self, failure: Any) -> Iterator[Any]:
        task = failure.request.cb_kwargs["task"]
        error = PageError(ErrorCode.CONNECTION_FAILED, failure.getErrorMessage())
        error = failure.value.error if failure.check(Refused) else error
        return self._note(task, Visit(self.pagesight._engine.failed(task.url, error)))

    def _note(self, task: Task, visit: Visit) -> Iterator[Any]:
        self._under_way[task.shop] -= 1
        if cookies := self.crawler.get_downloader_middleware(CookiesMiddleware):
            cookies.jars.pop(task.key, None)
        yield from map(self.pagesight.item, self._scheduler.note(task, visit))
        yield from self._requests(task.shop)

    def _requests(self, shop: int) -> Iterator[Any]:
        while self._under_way[shop] < _A_SHOP and (task := self._scheduler.next_task(shop)):
            self._under_way[shop] += 1
            meta: dict[str, Any] = {"handle_httpstatus_list": range(400, 600)}
            if task.session == Session.APART:
                meta["cookiejar"] = task.key
            task = task._replace(url=without_credentials(task.url))
            yield scrapy.Request(task.url, errback=self._failed, cb_kwargs={"task": task}, meta=meta, dont_filter=True)
