"""What follows from each page of a shop: its links at once, and its products when its reading is final."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode
from pagesight.crawling.catalogue import Catalogue, credible
from pagesight.crawling.clues.leads import names_a_category
from pagesight.crawling.feed_run import FeedRun
from pagesight.crawling.following import Follower
from pagesight.crawling.frontier import Frontier, State
from pagesight.crawling.habits.editions import MAIN, SWITCHED, TRANSLATED
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop import Shop
from pagesight.crawling.task import Task
from pagesight.crawling.unchanged_pages import UnchangedPages
from pagesight.crawling.visit import Kind, Visit
from pagesight.layouts.checks.witnesses import Card
from pagesight.record.keys import Item, PageType
from pagesight.record.result import Result
from pagesight.sources.documents import Session
from pagesight.values.addresses import site_name

_NO_PAGE = (ErrorCode.NOT_HTML, ErrorCode.BAD_URL, ErrorCode.EMPTY)


class Outcomes:
    def __init__(
        self,
        frontier: Frontier,
        shop: Shop,
        scope: Scope,
        follower: Follower,
        feed: FeedRun | None,
        unchanged: UnchangedPages | None,
    ):
        self._frontier, self._shop, self._scope = frontier, shop, scope
        self._follower, self._feed, self._unchanged = follower, feed, unchanged
        self.catalogue = Catalogue(frontier, shop, scope, follower)
        self._listed = defaultdict[str, set[str]](set)  # by listing that is not settled, the items of all its readings

    def explore(self, task: Task, visit: Visit) -> None:
        """Follows a page's links at once, although its record may yet change."""
        result, url, follower = visit.result, visit.result.url or task.url, self._follower
        self._shop.bounces += self._has_bounced(task, result)
        if result.error:
            return
        if task.kind == Kind.START:
            follower.begin(task, visit if self._feed else replace(visit, feed=None))
            if self._feed and visit.feed:
                self._feed.offer(visit.feed)
        elif site_name(url) not in self._shop.sites:
            return
        if original := self._original_of(task, visit):
            follower.add(original, task.kind, task.since_new)
            return
        follower.learn_from(task, visit)
        if follower.key(url) != task.key:
            follower.strike(url)
        for variant_page in visit.variant_pages:
            follower.pass_over(variant_page)
        if self._scope.listings_only:
            self._listed[task.key] |= self._by_key(result.items).keys()
        else:
            for key, item in self._by_key(credible(result.items)).items():
                self._frontier.keep_card(key, Card.of(item))
        follower.note_page(task, visit, has_new_products=self.catalogue.foresee(task, visit))

    def settle(self, task: Task, visit: Visit) -> list[Result]:
        """Gives a final page's new products."""
        result, url = visit.result, visit.result.url or task.url
        self._shop.pages += 1
        self.catalogue.forget(task)
        for key in self._listed.pop(task.key, set()) - self._by_key(credible(result.items)).keys():
            self._frontier.reopen_item(key)
        if result.error:
            self._frontier.mark(task.key, _state_after_an_error(task, result), result.error.code)
            return []
        if self._original_of(task, visit):
            self._frontier.put_off(task.key, TRANSLATED)
            return []
        self._frontier.mark(task.key, State.NEITHER if result.page_type == PageType.OTHER else State.READ)
        if site_name(url) not in self._shop.sites:
            return []
        if self._follower.key(url) == self._follower.key(task.url):
            self._check_what_was_promised(task, visit)
            if self._unchanged:
                self._unchanged.keep(task.key, visit)
        self._shop.lists_cut_short += visit.is_cut_short
        return self.catalogue.add(task, visit)

    def _check_what_was_promised(self, task: Task, visit: Visit) -> None:
        """For a page that has answered at its address. A card or a sitemap may have promised a product there."""
        kind, card = visit.result.page_type, self._frontier.card(task.key)
        if task.kind == Kind.IN_SITEMAP and kind in (PageType.PRODUCT, PageType.OTHER):
            self._follower.totals.note_sitemap_page(task.url, is_a_product=kind == PageType.PRODUCT)
        if kind == PageType.OTHER and card and task.kind != Kind.ITEM:
            self._follower.add(without_credentials(task.url), Kind.ITEM)  # a card has named it meanwhile
        elif kind == PageType.OTHER and card and card.price and visit.is_only_a_notice:
            self._frontier.mark(task.key, State.FAILED)

    def _original_of(self, task: Task, visit: Visit) -> str | None:
        """The page in the start's language, where nothing in this one's address had said that it is a translation."""
        original = self._follower.editions.original_of(visit.bearings) if task.edition == MAIN else None
        here = self._follower.key(visit.result.url or task.url)
        is_another = original and site_name(original) in self._shop.sites and self._follower.key(original) != here
        return original if is_another else None

    def _has_bounced(self, task: Task, result: Result) -> bool:
        if task.session != Session.APART or (task.edition == SWITCHED and self._shop.products):
            return False
        if result.error:
            return result.error.code == ErrorCode.BLOCKED
        return self._follower.key(result.url or task.url) == self._shop.home != self._follower.key(task.url)

    def _by_key(self, items: Iterable[Item]) -> dict[str, Item]:
        return {self._follower.key(str(link.value)): item for item in items if (link := item.fields["url"])}


def _state_after_an_error(task: Task, result: Result) -> State:
    assert result.error
    is_no_page = result.error.code in _NO_PAGE and task.kind != Kind.ITEM
    is_barred = result.http_status in (404, 410) or result.error.code == ErrorCode.DISALLOWED
    # A menu also links to pages that are only for customers, such as their orders.
    is_barred |= result.error.code == ErrorCode.LOGIN and task.kind > Kind.NEXT_PAGE and not names_a_category(task.url)
    return State.PASSED_OVER if (is_no_page or is_barred) and task.kind != Kind.START else State.FAILED
