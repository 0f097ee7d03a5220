"""A crawl's decisions: what to visit next, and which products each visit gives. It fetches nothing itself."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pagesight.common.addresses import with_credentials_of, without_credentials
from pagesight.common.errors import ErrorCode
from pagesight.crawling.following import Follower
from pagesight.crawling.frontier import Frontier, Shop, State, Task
from pagesight.crawling.scope import Scope
from pagesight.crawling.summary import ShopSummary, summarise
from pagesight.crawling.visit import Kind, Visit
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.guide import Guide
from pagesight.layouts.tutor import Schooling, Tutor
from pagesight.products.identity import card_identities, digest
from pagesight.record.keys import Item, PageType
from pagesight.record.result import Result, item_result, result_from
from pagesight.record.schema import Schema
from pagesight.values.addresses import page_key, site_name

_REFUSALS = 10  # in a row, after which a shop is left alone
_REFUSED = (ErrorCode.BLOCKED, ErrorCode.HOST_UNAVAILABLE)
_NO_PAGE = (ErrorCode.NOT_HTML, ErrorCode.BAD_URL, ErrorCode.EMPTY)


class _Visited(NamedTuple):
    task: Task
    visit: Visit


class Scheduler:
    def __init__(
        self,
        scope: Scope,
        schema: Schema,
        state: Path | None = None,
        *,
        uses_robots: bool = True,
        schooling: Schooling | None = None,
    ):
        """With `schooling`, each shop's layouts are learnt, and a page is settled only once its tutor releases it."""
        self._scope, self._schema = scope, schema
        settings = {
            "addresses": list(map(without_credentials, scope.starts)),
            "patterns of --include or --exclude": [list(scope.include), list(scope.exclude)],
            "choices of --listings-only": [scope.listings_only],
            "fields": list(schema),
        }
        self._frontier = Frontier(state, settings)
        self._follower = Follower(self._frontier, scope, uses_robots=uses_robots)
        self.shops = [self._frontier.shop(number) for number in range(len(scope.starts))]
        self._shop_at = {site: shop.number for shop in reversed(self.shops) for site in shop.sites}
        self._refusals: Counter[int] = Counter()  # by shop, like the next
        self._under_way: Counter[int] = Counter()
        self._held: list[dict[str, list[bytes]]] = [{} for _ in self.shops]  # by page, the signs of its products
        self._listed = defaultdict[str, set[str]](set)  # by held listing, the items of all its readings
        self._taken: dict[int, Task] = {}  # by shop, its next task
        self._tutors: list[Tutor[_Visited]] = []
        if schooling:
            stores = [self._frontier.layouts, *schooling.stores] if state else schooling.stores
            schooling = schooling._replace(needs_items=scope.listings_only, stores=stores)
            self._tutors = [Tutor(site_name(start), schooling) for start in scope.starts]
        with self._frontier.step():
            for number, start in enumerate(scope.starts):
                self._frontier.add(number, without_credentials(start), Kind.START)

    @property
    def waiting(self) -> int:
        return self._frontier.waiting

    def earlier_products(self) -> Iterator[Result]:
        return (result_from(record, self._schema) for record in self._frontier.records())

    def start_of(self, product: Result) -> str | None:
        """That of the first shop on the product's host."""
        number = self._shop_at.get(site_name(product.url or product.source))
        return None if number is None else without_credentials(self._scope.starts[number])

    def retry_failed(self) -> None:
        self._frontier.retry_failed()

    def next_task(self, number: int) -> Task | None:
        """None for now, if the shop has nothing waiting or has reached a limit."""
        tutor = self._tutors[number] if self._tutors else None
        if repeat := tutor and tutor.next_repeat():
            self._under_way[number] += 1
            return repeat[0].task._replace(guide=repeat[1])
        if not self._has_new_task(self.shops[number]):
            return None
        task = self._taken.pop(number)
        self._under_way[number] += 1
        if task.kind.is_page:
            self._held[number][task.key] = []
        if tutor and task.kind.is_page:
            is_likely_a_product = task.kind in (Kind.ITEM, Kind.IN_SITEMAP, Kind.CARD)
            guide = tutor.guide(task.key, self._frontier.card(task.key), is_likely_a_product=is_likely_a_product)
            task = task._replace(guide=guide)
        return task._replace(url=with_credentials_of(self._scope.starts[number], task.url))

    def note(self, task: Task, visit: Visit) -> list[Result]:
        """Gives the products that are new and final. They are on disk by then, with all else that is known.

        A page that is still held back when a crawl stops is read again when it goes on.
        """
        shop, result = self.shops[task.shop], visit.result
        self._under_way[shop.number] -= 1
        is_refused = result.error and result.error.code in _REFUSED
        self._refusals[shop.number] = self._refusals[shop.number] + 1 if is_refused else 0
        with self._frontier.step():
            (self._explore if task.kind.is_page else self._follower.note_file)(shop, task, visit)
            self._frontier.save(shop)
        released = self._released(shop, task, visit)
        with self._frontier.step():
            products = [product for page in released for product in self._settle(shop, *page)]
            for product in products:
                self._frontier.keep(product.to_dict())
            shop.products += len(products)
            self._frontier.save(shop)
        return products

    def second_opinion(self, url: str) -> Guide | None:
        """For a page that the model is to read once more, with its shop's style sheets and advice."""
        number = self._shop_at.get(site_name(url))
        return self._tutors[number].second_opinion() if self._tutors and number is not None else None

    def summaries(self) -> list[ShopSummary]:
        return [
            summarise(start, shop, self._frontier.unread(shop.number), self._scope.max_pages)
            for start, shop in zip(self._scope.starts, self.shops, strict=True)
        ]

    def close(self) -> None:
        self._frontier.close()

    def _has_new_task(self, shop: Shop) -> bool:
        limit, begun = self._scope.max_pages, shop.pages + len(self._held[shop.number])
        if self._refusals[shop.number] >= _REFUSALS or (limit and begun >= limit):
            return False
        while shop.number not in self._taken and (task := self._frontier.take(shop.number)):
            if self._follower.is_pointless(shop, task):
                self._frontier.mark(task.key, State.PASSED_OVER)
            else:
                self._taken[shop.number] = task
        return shop.number in self._taken

    def _released(self, shop: Shop, task: Task, visit: Visit) -> list[_Visited]:
        """The pages that are final, now that this one has been read."""
        page = _Visited(task._replace(guide=None), replace(visit, leads=(), lessons=()))
        if not self._tutors:
            return [page] if task.kind.is_page else []
        tutor = self._tutors[shop.number]
        released = tutor.note(task.key, visit.result, visit.lessons, page) if task.kind.is_page else []
        if not self._under_way[shop.number] and not self._has_new_task(shop):
            released += tutor.finish()
        shop.ways = dict(Counter(shop.ways) + tutor.counts)
        tutor.counts.clear()
        return released

    def _explore(self, shop: Shop, task: Task, visit: Visit) -> None:
        """Follows a page's links at once, although its record may yet change."""
        result, url = visit.result, visit.result.url or task.url
        if result.error:
            return
        if task.kind == Kind.START:
            self._follower.begin(shop, task, result)
            self._shop_at = dict.fromkeys(shop.sites, shop.number) | self._shop_at
        elif site_name(url) not in shop.sites:
            return
        if page_key(url) != task.key:
            self._frontier.strike(shop.number, url)
        if self._scope.listings_only:
            self._listed[task.key] |= _items_by_address(result).keys()
        elif self._tutors:
            for address, item in _items_by_address(result).items():
                self._frontier.keep_card(address, Card.of(item))
        self._follower.note_page(shop, task, visit, has_new_products=self._has_new_products(shop, task, visit))

    def _settle(self, shop: Shop, task: Task, visit: Visit) -> list[Result]:
        """Gives a final page's new products."""
        result = visit.result
        shop.pages += 1
        del self._held[shop.number][task.key]
        for address in self._listed.pop(task.key, set()) - _items_by_address(result).keys():
            self._frontier.reopen(address)
        if result.error:
            is_no_page = result.error.code in _NO_PAGE and task.kind != Kind.ITEM
            is_barred = result.http_status in (404, 410) or result.error.code == ErrorCode.DISALLOWED
            is_dead_link = (is_no_page or is_barred) and task.kind != Kind.START
            self._frontier.mark(task.key, State.PASSED_OVER if is_dead_link else State.FAILED, result.error.code)
            return []
        self._frontier.mark(task.key, State.NEITHER if result.page_type == PageType.OTHER else State.READ)
        if site_name(result.url or task.url) not in shop.sites:
            return []
        if result.page_type == PageType.OTHER and self._frontier.card(task.key) and task.kind != Kind.ITEM:
            self._frontier.add(shop.number, without_credentials(task.url), Kind.ITEM)  # a card has named it meanwhile
        shop.lists_cut_short += visit.is_cut_short
        found = self._products(shop, task, visit)
        return [product for product, signs in found if self._frontier.is_new(shop.sites[0], signs)]

    def _has_new_products(self, shop: Shop, task: Task, visit: Visit) -> bool:
        held, found = self._held[shop.number], [signs for _, signs in self._products(shop, task, visit)]
        pending = {sign for signs in held.values() for sign in signs}
        held[task.key] = [sign for signs in found for sign in signs]
        return any(
            pending.isdisjoint(signs) and not any(self._frontier.has_seen(shop.sites[0], sign) for sign in signs)
            for signs in found
        )

    def _products(self, shop: Shop, task: Task, visit: Visit) -> list[tuple[Result, list[bytes]]]:
        """The wanted ones, each with its signs. Two that share a sign are the same product."""
        result, url = visit.result, visit.result.url or task.url
        found: list[tuple[Result, Sequence[bytes]]] = []
        if result.page_type == PageType.PRODUCT:
            as_a_card = card_identities(url, result.fields) if self._scope.listings_only else ()
            found = [(result, (*visit.identities, *as_a_card))]
        elif self._scope.listings_only:
            cards = [(item_result(result, item), item.fields) for item in result.items]
            found = [(card, card_identities(card.url or url, fields)) for card, fields in cards]
        return [
            (product, [digest(page_key(address)), *identities])
            for product, identities in found
            if site_name(address := product.url or url) in shop.sites and self._scope.wants_product(address)
        ]


def _items_by_address(listing: Result) -> dict[str, Item]:
    return {str(link.value): item for item in listing.items if (link := item.fields["url"])}
