"""One shop's feed in a crawl. It is trusted only if a sample of the shop's pages bears it out."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from pagesight.crawling.feed_store import FeedStore
from pagesight.crawling.following import Follower
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop import Shop
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Kind, Visit
from pagesight.fetching.responses import now
from pagesight.products.feeds import PLATFORMS
from pagesight.products.feeds.platform import MALFORMED, Claims, Entry, Feed
from pagesight.products.feeds.records import disagreement, record_of, with_gtins
from pagesight.record.result import Result
from pagesight.values.addresses import is_web_page, shape_of, site_name

MOST_PAGES = 1000  # of one feed

_FEWEST_SAMPLED, _MOST_SAMPLED, _ONE_IN = 6, 25, 400  # products, besides those that have changed
_CHANGES_SAMPLED = 8
_FEWEST_AGREEING = 3
_LOOKED_AT = 300  # entries, in search of one of each kind for the sample
_IN_THE_SITEMAP = 0.8  # of the products, for the sitemap to tell which are hidden
_UNLISTED = 0.05  # of the products that a shop claims, which its feed may lack
_TRIES_FOR_GTINS = 3  # products, after which a shop that has given none is not asked for more


class FeedUse(NamedTuple):
    """What all shops of a crawl have in common."""

    blank: Result  # a record without a product
    gives_records: bool  # a feed has all that was asked for
    gives_variants: bool
    has_changed: Callable[[Result], bool] | None = None  # since the last run
    corrected_sites: frozenset[str] = frozenset()  # a correction applies only to pages


class Stage(StrEnum):
    UNKNOWN = ""
    READING = "reading"
    SAMPLING = "sampling"
    TRUSTED = "trusted"
    LEFT = "left"


class FeedRun:
    def __init__(self, store: FeedStore, shop: Shop, scope: Scope, follower: Follower, use: FeedUse):
        self._store, self._shop, self._scope, self._follower, self._use = store, shop, scope, follower, use
        self._lists: list[str] = []  # that are still to be read
        self._page = self._pages = 0  # the last that was read of the first list, and the number in all
        self._sample: list[Entry] = []  # that are still to be opened
        self._shown: dict[str, Result] = {}  # by key
        self._currency: str | None = None
        self._has_sampled_changes = False
        self._claims = Claims()
        self._claims_address: str | None = None  # until it has been asked
        self._without_gtins: dict[str, Entry] = {}  # the sampled products that are still to be asked for, by address
        self._tries_for_gtins = _TRIES_FOR_GTINS
        if self.is_open and shop.feed:  # a crawl that was stopped reads it anew
            self._begin(Feed(*shop.feed))

    @property
    def is_open(self) -> bool:
        """Whether it is being read or checked. The shop's other pages wait meanwhile."""
        return self._shop.feed_stage in (Stage.READING, Stage.SAMPLING)

    @property
    def is_trusted(self) -> bool:
        return self._shop.feed_stage == Stage.TRUSTED

    @property
    def gives_records(self) -> bool:
        return self._use.gives_records and self._use.corrected_sites.isdisjoint(self._shop.sites)

    def offer(self, feed: Feed) -> None:
        if self._shop.feed_stage == Stage.UNKNOWN and site_name(feed.root) in self._shop.sites:
            self._shop.feed = list(feed)
            self._begin(feed)

    def next_file(self, pages_left: float) -> Task | None:
        """`pages_left` is what --max-pages allows, of which the sample needs its share."""
        if self._shop.feed_stage == Stage.READING:
            url = self._claims_address or self._next_list_page(pages_left)
        else:
            is_worth_it = self._tries_for_gtins > 0 and pages_left > _CHANGES_SAMPLED
            url = next(iter(self._without_gtins), None) if is_worth_it else None
        return Task(url, self._shop.number, url, Kind.FEED, 0, feed=Feed(*self._shop.feed or ())) if url else None

    def note_file(self, task: Task, visit: Visit) -> None:
        """Only the lists are needed, so a failure of any other file is passed over."""
        if task.url == self._claims_address:
            self._claims, self._claims_address = visit.claims, None
        elif entry := self._without_gtins.pop(task.url, None):
            self._note_gtins(entry, visit)
        else:
            self._note_list_page(visit)

    def _next_list_page(self, pages_left: float) -> str | None:
        url = f"{self._lists[0]}{self._page + 1}"
        if self._pages >= MOST_PAGES or pages_left <= _FEWEST_SAMPLED + _CHANGES_SAMPLED:
            self._leave("has more pages than the limit")
        elif not self._scope.may_open(url):
            self._leave("is ruled out by --exclude")
        return url if self.is_open else None

    def _note_gtins(self, entry: Entry, visit: Visit) -> None:
        filled = with_gtins(entry, visit.entries[0]) if visit.entries else entry
        self._store.keep([(self._follower.key(entry.url), filled)])
        self._tries_for_gtins = _TRIES_FOR_GTINS if filled != entry else self._tries_for_gtins - 1

    def _note_list_page(self, visit: Visit) -> None:
        if error := visit.result.error:
            return self._leave(f"could not be read to its end ({error.code}: {error.message})")
        before, entries = self._store.count(), visit.entries
        if foreign := next((one for one in entries if site_name(one.url) not in self._shop.sites), None):
            return self._leave(f"names another site's page, {foreign.url}")
        self._store.keep((self._follower.key(entry.url), entry) for entry in entries)
        if entries and self._store.count() == before:
            return self._leave("repeats a page")
        self._page, self._pages = self._page + 1, self._pages + 1
        if not entries:  # a page may be short without being the last
            self._lists, self._page = self._lists[1:], 0
        if not self._lists:
            self._begin_sampling()

    def next_sample(self) -> Entry | None:
        return self._sample.pop() if self._sample and self._shop.feed_stage == Stage.SAMPLING else None

    def note_sample(self, key: str, page: Result) -> None:
        entry = self._store.product(key)
        if entry and not page.error and self.is_open:
            self._shown[key] = page
            if fault := disagreement(entry, page):
                self._leave(f"disagrees with {entry.url}, which {fault}")
            elif self._lacks_gtins(entry, page) and (address := self._allowed(self._platform.product_address(entry))):
                self._without_gtins[address] = entry

    def review(self) -> None:
        """Once nothing further can be opened for it."""
        if self._shop.feed_stage != Stage.SAMPLING or self._sample:
            return self._leave("could not be read and checked before the crawl had to stop")
        currencies = {str(field.value) for page in self._shown.values() if (field := page.fields.get("currency"))}
        if len(self._shown) < min(_FEWEST_AGREEING, len(self._store.keys())) or len(currencies) > 1:
            return self._leave("could not be checked against enough pages of one currency")
        self._currency = next(iter(currencies), self._claims.currency)
        if not self._has_sampled_changes:
            self._has_sampled_changes, self._sample = True, self._changed()
        if not self._sample:
            self._shop.feed_stage = Stage.TRUSTED
            self._tell(f"lists {len(self._store.keys()):,} products, and agreed with {len(self._shown)} of their pages")

    def entries(self) -> Iterator[Entry]:
        return self._store.products()

    def entry_at(self, key: str) -> Entry | None:
        return self._store.product(key) if self.is_trusted else None

    def records(self) -> Iterator[Result]:
        blank = replace(self._use.blank, fetched_at=now())
        for entry in self._store.products():
            yield record_of(
                entry,
                blank,
                self._currency,
                self._shown.get(self._follower.key(entry.url)),
                has_variants=self._use.gives_variants,
            )

    def _begin(self, feed: Feed) -> None:
        self._store.clear()
        self._platform = PLATFORMS[feed.platform]
        is_filtered = self._shop.section is not None and "?" in self._scope.starts[self._shop.number]
        self._lists = [] if is_filtered else self._platform.lists(feed.root, self._shop.section)
        self._shop.feed_stage = Stage.READING if self._lists else Stage.LEFT
        if self._shop.section is None:
            self._claims_address = self._allowed(self._platform.claims_address(feed.root))

    def _allowed(self, url: str | None) -> str | None:
        return url if url and self._scope.may_open(url) else None

    def _lacks_gtins(self, entry: Entry, page: Result) -> bool:
        """A record takes its page's GTIN, but its variants are the feed's."""
        are_wanted = self.gives_records and "gtin" in page.fields
        return are_wanted and bool(entry.variants or not page.fields["gtin"])

    def _begin_sampling(self) -> None:
        try:
            with_parts = self._store.products_with_parts()
            whole = (self._platform.completed(entry, self._store.parts_of(entry)) for entry in with_parts)
            self._store.keep([(self._follower.key(entry.url), entry) for entry in whole])
        except MALFORMED as error:
            return self._leave(f"is malformed ({error})")
        listed, hidden = len(self._store.keys()), self._hidden()
        if hidden is None and listed < (1 - _UNLISTED) * self._claims.products:  # or else the sitemap has the others
            return self._leave(f"ends after {listed:,} of the shop's {self._claims.products:,} products")
        self._store.drop(hidden or ())
        self._drop_unwanted()
        if not (keys := self._store.keys()):
            return self._leave("has none of the products")
        self._shop.feed_stage, self._sample = Stage.SAMPLING, self._chosen_from(keys)

    def _hidden(self) -> list[str] | None:
        """The keys of the products that the sitemap lacks. None if it cannot tell."""
        if not (self._platform.lists_hidden_products and self._shop.section is None):
            return None
        keys = self._store.keys()
        lacking = [key for key in keys if not self._follower.totals.is_known(key)]
        has_most = len(lacking) <= (1 - _IN_THE_SITEMAP) * len(keys)
        return lacking if has_most and self._follower.has_whole_sitemaps() else None

    def _drop_unwanted(self) -> None:
        if self._scope.include or self._scope.exclude:
            unwanted = [entry for entry in self._store.products() if not self._scope.wants_product(entry.url)]
            self._store.drop(self._follower.key(entry.url) for entry in unwanted)

    def _chosen_from(self, keys: list[str]) -> list[Entry]:
        """At random, so that the runs see all in time, with one of each kind that a feed may get wrong."""
        looked_at = list(filter(None, map(self._store.product, random.sample(keys, min(len(keys), _LOOKED_AT)))))
        kinds = {
            (bool(one.variants), bool(one.offer.regular_price), one.offer.availability): one
            for one in looked_at
            if is_web_page(one.url)
        }
        size = min(_MOST_SAMPLED, _FEWEST_SAMPLED + len(keys) // _ONE_IN)
        return list({entry.id: entry for entry in (*kinds.values(), *looked_at)}.values())[:size]

    def shapes(self) -> set[str]:
        """Of its products' addresses."""
        return {shape_of(f"https://{key}") for key in self._store.keys()[:_LOOKED_AT]}

    def _changed(self) -> list[Entry]:
        """Some of those that the history knows otherwise."""
        if not (has_changed := self._use.has_changed) or not self.gives_records:
            return []
        changed = (self._follower.key(record.source) for record in self.records() if has_changed(record))
        keys = list(islice((key for key in changed if key not in self._shown), 4 * _CHANGES_SAMPLED))
        return list(filter(None, map(self._store.product, random.sample(keys, min(len(keys), _CHANGES_SAMPLED)))))

    def _leave(self, why: str) -> None:
        self._shop.feed_stage, self._sample, self._without_gtins = Stage.LEFT, [], {}
        self._store.clear()
        self._tell(f"{why}, so the shop was read by its pages")

    def _tell(self, what: str) -> None:
        self._shop.feed_note = f"its {self._platform.name} feed {what}"
