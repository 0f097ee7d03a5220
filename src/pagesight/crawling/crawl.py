"""A crawl under way."""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing
from typing import Self

from pagesight.common.turns import by_turns
from pagesight.crawling.scheduler import Scheduler
from pagesight.crawling.summary import ShopSummary
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Visit
from pagesight.record.result import Result


class Crawl:
    """An iterator with a result for each product. One that is resumed first gives those that it had found."""

    def __init__(
        self,
        scheduler: Scheduler,
        visit: Callable[[Task], Future[Visit]],
        *,
        at_once: int,
        a_shop: int,
        on_end: Callable[[], None] | None = None,
    ):
        self._scheduler, self._on_end = scheduler, on_end
        self._final: list[ShopSummary] | None = None
        self._products = self._run(visit, at_once, a_shop)

    @property
    def summaries(self) -> list[ShopSummary]:
        """For each shop so far: `pages`, `products`, `errors`, `is_complete`, and in `gaps` why it is not."""
        return self._final or self._scheduler.summaries()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Result:
        return next(self._products)

    def close(self) -> None:
        """Stops early."""
        self._products.close()
        self._end()

    def _run(self, visit: Callable[[Task], Future[Visit]], at_once: int, a_shop: int) -> Generator[Result, None, None]:
        scheduler = self._scheduler
        yield from scheduler.earlier_products()
        shops = range(len(scheduler.shops))
        with closing(by_turns(shops, scheduler.next_task, visit, at_once=at_once, limit=lambda _: a_shop)) as visits:
            for task, visited in visits:
                yield from scheduler.note(task, visited.result())
        self._end()

    def _end(self) -> None:
        if not self._final:
            self._final = self._scheduler.summaries()
            if self._on_end:
                self._on_end()
