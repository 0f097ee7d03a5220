"""A crawl's decisions: what to visit next, and which products each visit gives. It fetches nothing itself."""

from collections.abc import Iterator
from pathlib import Path

from pagesight.common.addresses import without_credentials
from pagesight.crawling.frontier import Frontier
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop_scheduler import Means, ShopScheduler
from pagesight.crawling.summary import ShopSummary
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Kind, Visit
from pagesight.layouts.guide import Guide
from pagesight.record.result import Result, result_from
from pagesight.record.schema import Schema
from pagesight.sources.named_sites import NamedSites
from pagesight.values.addresses import site_name


class Scheduler:
    def __init__(self, scope: Scope, schema: Schema, state: Path | None, means: Means):
        self._schema, self.named = schema, NamedSites()
        settings = {
            "addresses": list(map(without_credentials, scope.starts)),
            "patterns of --include or --exclude": [list(scope.include), list(scope.exclude)],
            "choices of --listings-only": [scope.listings_only],
            "fields": list(schema),
        }
        self._frontier = Frontier(state, settings)
        if schooling := means.schooling:
            stores = [self._frontier.layouts, *schooling.stores] if state else schooling.stores
            schooling = schooling._replace(needs_items=scope.listings_only, stores=stores, shops=len(scope.starts))
            means = means._replace(schooling=schooling)
        with self._frontier.step():
            self._of_shops = [
                ShopScheduler(self._frontier, scope, number, means) for number in range(len(scope.starts))
            ]
        for start in scope.starts:
            self.named.note_start(start)
        self.shops = [one.shop for one in self._of_shops]
        self._by_site = {site: one for one in reversed(self._of_shops) for site in one.shop.sites}

    @property
    def waiting(self) -> int:
        return self._frontier.waiting

    def earlier_products(self) -> Iterator[Result]:
        return (result_from(record, self._schema) for record in self._frontier.records())

    def start_of(self, product: Result) -> str | None:
        """That of the first shop on the product's host."""
        found = self._by_site.get(site_name(product.url or product.source))
        return found.start if found else None

    def retry_failed(self) -> None:
        self._frontier.retry_failed()

    def next_task(self, number: int) -> Task | None:
        """None for now, if the shop has nothing waiting or has reached a limit."""
        if not (task := self._of_shops[number].next_task()):
            return None
        request = self.named.request(without_credentials(task.url))
        return task._replace(url=str(request.source), gets_headers=request.gets_headers)

    def note(self, task: Task, visit: Visit) -> list[Result]:
        """Gives the products that are new and final. They are on disk by then, with all else that is known.

        A page that is still held back when a crawl stops is read again when it goes on.
        """
        of_shop = self._of_shops[task.shop]
        products = of_shop.note(task, visit)
        for site in of_shop.shop.sites if task.kind == Kind.START else ():
            self._by_site.setdefault(site, of_shop)
        return products

    def second_opinion(self, url: str) -> Guide | None:
        """For a page that the model is to read once more, with its shop's style sheets and advice."""
        found = self._by_site.get(site_name(url))
        return found.tutor.second_opinion() if found and found.tutor else None

    def has_dropped(self, url: str) -> bool:
        """Whether a complete crawl of its shop found it in none of its lists. Sitemaps are often stale."""
        found = self._by_site.get(site_name(url))
        return bool(found and found.has_dropped(url))

    def summaries(self) -> list[ShopSummary]:
        return [one.summary() for one in self._of_shops]

    def close(self) -> None:
        self._frontier.close()
