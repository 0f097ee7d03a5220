"""One shop in a crawl: what to visit next, and when a visit's reading is final."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode
from pagesight.crawling.feed_run import FeedRun, FeedUse
from pagesight.crawling.feed_store import FeedStore
from pagesight.crawling.following import Follower
from pagesight.crawling.frontier import Frontier, State
from pagesight.crawling.habits.editions import MAIN
from pagesight.crawling.outcomes import Outcomes
from pagesight.crawling.scope import Scope
from pagesight.crawling.summary import MOST_REFUSALS, ShopSummary, summarise
from pagesight.crawling.task import Task
from pagesight.crawling.unchanged_pages import UnchangedPages
from pagesight.crawling.visit import Kind, Visit
from pagesight.layouts.audits import BY_FEED, UNCHANGED_STATUS
from pagesight.layouts.tutor import Schooling, Tutor
from pagesight.record.result import Result
from pagesight.sources.documents import Session
from pagesight.values.addresses import site_name

_REFUSED = (ErrorCode.BLOCKED, ErrorCode.HOST_UNAVAILABLE, ErrorCode.OUTAGE)


class _Visited(NamedTuple):
    task: Task
    visit: Visit


class Means(NamedTuple):
    """What a crawl may use, besides pages."""

    uses_robots: bool = True
    schooling: Schooling | None = None  # a page is then settled only once its shop's tutor releases it
    feeds: FeedUse | None = None
    unchanged_pages: UnchangedPages | None = None
    reads_variants: bool = False


class ShopScheduler:
    def __init__(self, frontier: Frontier, scope: Scope, number: int, means: Means):
        self._frontier, self._scope = frontier, scope
        self.start, self.shop = without_credentials(scope.starts[number]), frontier.shop(number)
        self.tutor = Tutor[_Visited](site_name(self.start), means.schooling) if means.schooling else None
        self._follower = Follower(frontier, self.shop, scope, uses_robots=means.uses_robots)
        store = FeedStore(frontier.database, number)
        self._feed = means.feeds and FeedRun(store, self.shop, scope, self._follower, means.feeds)
        self._sampled: list[_Visited] = []  # the pages that check the feed, which wait for its verdict
        self._site, unchanged = site_name(self.start), means.unchanged_pages
        self._unchanged = unchanged if unchanged and unchanged.trusts(self._site) else None
        self._outcomes = Outcomes(frontier, self.shop, scope, self._follower, self._feed, self._unchanged)
        self._knows_variants = means.reads_variants and not scope.listings_only
        self._refusals = self._under_way = 0
        self._held: set[str] = set()  # the pages that have been begun, and are not settled
        self._next: Task | None = None
        if not self.shop.sites:
            self._follower.add(self.start, Kind.START)

    def next_task(self) -> Task | None:
        if repeat := self.tutor and self.tutor.next_repeat():
            self._under_way += 1
            return repeat[0].task._replace(guide=repeat[1], conditions={})
        if not (task := self._upcoming()):
            return None
        self._next, self._under_way = None, self._under_way + 1
        task = task._replace(session=self._session_for(task))
        if task.kind.is_page:
            self._held.add(task.key)
        if self.tutor and task.kind.is_page:
            is_likely_a_product = task.kind in (Kind.ITEM, Kind.IN_SITEMAP, Kind.CARD)
            guide = self.tutor.guide(task.key, self._frontier.card(task.key), is_likely_a_product=is_likely_a_product)
            task = task._replace(guide=guide)
            if self._unchanged and self.tutor.trusts_validators and not self._is_feed_open:
                task = task._replace(conditions=self._unchanged.conditions(task.key, guide))
        entry = self._feed.entry_at(task.key) if self._feed else None
        return task._replace(variants=entry.variants) if entry else task

    def note(self, task: Task, visit: Visit) -> list[Result]:
        if self._unchanged and task.conditions and visit.result.http_status == UNCHANGED_STATUS:
            visit = self._unchanged.visit(task.key)
        error = visit.result.error
        self._under_way -= 1
        self._refusals = self._refusals + 1 if error and error.code in _REFUSED else 0
        if any(self._follower.is_a_product_by_itself(url, task) for url in visit.variant_pages):
            visit = visit.without_linked_variants()
        with self._frontier.step():
            (self._outcomes.explore if task.kind.is_page else self._note_file)(task, visit)
            self._frontier.save(self.shop)
        released = self._released(task, visit)
        self._held.difference_update(page.task.key for page in released)
        with self._frontier.step():
            if self._is_feed_open or self._sampled:
                products = self._with_the_feed(released)
            else:
                products = [product for page in released for product in self._outcomes.settle(*page)]
            self._frontier.save(self.shop)
        return products

    def summary(self) -> ShopSummary:
        shortfalls = self._follower.totals.shortfalls(knows_variants=self._knows_variants)
        return summarise(self.start, self.shop, self._frontier.unread(self.shop.number), shortfalls, self._scope)

    def has_dropped(self, url: str) -> bool:
        is_listed = self._follower.totals.is_listed(self._follower.key(url))
        return self.shop.has_lists and not is_listed and self.summary().is_complete

    def _upcoming(self) -> Task | None:
        """None for now, if nothing is waiting or a limit has been reached."""
        shop, limit = self.shop, self._scope.max_pages
        pages_left = (limit or math.inf) - shop.pages - len(self._held) - len(self._sampled)
        if self._refusals >= MOST_REFUSALS or pages_left <= 0:
            return None
        if self._is_feed_open and not self._next:
            self._next = self._upcoming_for_the_feed(pages_left)
        if self._is_feed_open:
            return self._next
        while not self._next:
            if task := self._frontier.take(shop.number, shop.edition):
                if self._follower.is_in_the_feed(task):
                    self._frontier.mark(task.key, State.READ)
                elif self._follower.is_pointless(task):
                    self._frontier.mark(task.key, State.PASSED_OVER)
                else:
                    self._next = task
            elif self._under_way or self._held or not self._begins_another_round():
                break
        return self._next

    @property
    def _is_feed_open(self) -> bool:
        return bool(self._feed and self._feed.is_open)

    def _upcoming_for_the_feed(self, pages_left: float) -> Task | None:
        """The sitemaps, then its pages one by one, and then its sample."""
        assert self._feed
        if task := self._frontier.take(self.shop.number, MAIN, Kind.SITEMAP):
            return task
        while entry := self._feed.next_sample():
            self._follower.add(entry.url, Kind.ITEM)
            if self._frontier.take_now(key := self._follower.key(entry.url)):
                return Task(key, self.shop.number, entry.url, Kind.ITEM, 0)
        return None if self._under_way else self._feed.next_file(pages_left)

    def _note_file(self, task: Task, visit: Visit) -> None:
        if self._feed and task.feed:
            self.shop.pages += not visit.result.error
            self._feed.note_file(task, visit)
        else:
            self._follower.note_file(task, visit)

    def _with_the_feed(self, released: list[_Visited]) -> list[Result]:
        """Pages are settled only after its verdict, since its records may take the place of theirs."""
        feed = self._feed
        assert feed
        for page in released:
            feed.note_sample(page.task.key, page.visit.result)
        self._sampled += released
        while feed.is_open and not (self._under_way or self._held or self._upcoming()):
            feed.review()
        if feed.is_open:
            return []
        products = self._from_the_feed(feed) if feed.is_trusted else []
        sampled, self._sampled = self._sampled, []
        return [*products, *(product for page in sampled for product in self._outcomes.settle(*page))]

    def _from_the_feed(self, feed: FeedRun) -> list[Result]:
        """Its records, or else only its addresses."""
        if feed.gives_records:
            self.shop.product_shapes = list(feed.shapes())
            products = self._outcomes.catalogue.add_records(feed.records())
            self.shop.ways[BY_FEED] = len(products)
            return products
        for entry in feed.entries():
            self._follower.add(entry.url, Kind.ITEM)
            self._follower.totals.note_feed([self._follower.key(entry.url)])
        return []

    def _begins_another_round(self) -> bool:
        """With the next edition, or once more with a session if the shop lets no one in without."""
        shop = self.shop
        if shop.bounces and not (shop.has_lists or shop.needs_a_session):
            shop.needs_a_session = True
            self._frontier.reopen_links(shop.number)
            return True
        edition = self._frontier.next_edition(shop.number)
        shop.edition = shop.edition if edition is None else edition
        return edition is not None

    def _session_for(self, task: Task) -> Session:
        """Any link but an item or a next page may switch something."""
        if task.kind == Kind.START or self.shop.needs_a_session:
            return Session.JOINS
        is_trusted = task.kind <= Kind.NEXT_PAGE or self.shop.start_chooses
        return Session.BORROWS if is_trusted and task.edition == MAIN else Session.APART

    def _released(self, task: Task, visit: Visit) -> list[_Visited]:
        """The pages that are final, now that this one has been read."""
        leads = visit.leads if self._unchanged and visit.conditions else ()
        layout = visit.lessons[-1].layout if visit.lessons else ""
        page = _Visited(task._replace(guide=None), replace(visit, leads=leads, lessons=(), picker=None, layout=layout))
        if not self.tutor:
            return [page] if task.kind.is_page else []
        if self._unchanged and self._unchanged.belies_its_validators(task.key, visit):
            self.tutor.distrust_validators()
        released = self.tutor.note(task.key, visit.result, visit.lessons, page) if task.kind.is_page else []
        if not self._under_way and not self._upcoming():
            released += self.tutor.finish()
        self.shop.ways = dict(Counter(self.shop.ways) + self.tutor.counts)
        if self._unchanged and not self.tutor.trusts_validators:
            self._unchanged.distrust(self._site)
        self.tutor.counts.clear()
        return released
