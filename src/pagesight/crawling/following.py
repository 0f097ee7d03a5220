"""Which of a page's links a crawl follows, and when it gives up a kind of link."""

import re
from collections import defaultdict
from urllib.parse import urljoin

from pagesight.common.addresses import origin_of
from pagesight.crawling.frontier import Frontier, Shop, State, Task
from pagesight.crawling.scope import Scope
from pagesight.crawling.visit import Kind, Lead, Visit
from pagesight.products.identity import digest
from pagesight.record.keys import PageType
from pagesight.record.result import Result
from pagesight.values.addresses import parameters, site_name, slug, stem_of

_MOST_SINCE_NEW = 4  # pages in a row without anything new; a category can lie this far below a home page
_PATIENCE = {Kind.CARD: 100, Kind.OTHER: 100, Kind.NARROWER: 20}  # such pages of one kind, before the rest is left
_MOST_FOLLOWED = 1000  # links of menus that are remembered
_HOME = re.compile(r"(/(home|start|main|index|default))?", re.IGNORECASE)


class Follower:
    def __init__(self, frontier: Frontier, scope: Scope, *, uses_robots: bool):
        self._frontier, self._scope, self._uses_robots = frontier, scope, uses_robots
        self._followed = defaultdict[object, set[Lead]](set)

    def is_pointless(self, shop: Shop, task: Task) -> bool:
        if self._scope.listings_only and task.kind >= Kind.CATEGORY and self._is_listed(shop, task.url):
            return True
        return task.kind in _PATIENCE and shop.fruitless.get(task.kind.name, 0) >= _PATIENCE[task.kind]

    def begin(self, shop: Shop, task: Task, result: Result) -> None:
        """The shop is wherever its start address leads."""
        url = result.url or task.url
        shop.sites = list(dict.fromkeys(map(site_name, (url, task.url))))
        is_whole_shop = _HOME.fullmatch(stem_of(task.url)) and not (parameters(task.url) and result.items)
        shop.section = None if is_whole_shop or result.page_type == PageType.PRODUCT else stem_of(url)
        if not self._scope.listings_only and shop.section != "":
            if self._uses_robots:
                self._frontier.add(shop.number, f"{origin_of(url)}/robots.txt", Kind.ROBOTS)
            else:
                self._guess_sitemap(shop, url)

    def note_file(self, shop: Shop, task: Task, visit: Visit) -> None:
        """Of robots.txt or a sitemap. One that is broken still gives the addresses that could be read."""
        is_guess = task.kind == Kind.ROBOTS or task.since_new
        error = visit.result.error.code if visit.result.error and not is_guess else None
        self._frontier.mark(task.key, State.FAILED if error else State.READ, error)
        if task.kind == Kind.ROBOTS and not visit.leads:
            self._guess_sitemap(shop, task.url)
        for lead in visit.leads:
            if self._is_in_scope(shop, lead):
                self._frontier.add(shop.number, lead.url, lead.kind)

    def note_page(self, shop: Shop, task: Task, visit: Visit, *, has_new_products: bool) -> None:
        is_fruitful = self._lists_new_items(shop, visit) or has_new_products
        if task.kind in _PATIENCE and (is_fruitful or not task.is_repeat):
            shop.fruitless[task.kind.name] = 0 if is_fruitful else shop.fruitless.get(task.kind.name, 0) + 1
        self._follow(shop, task, visit, is_fruitful=is_fruitful or task.kind == Kind.START)

    def _follow(self, shop: Shop, task: Task, visit: Visit, *, is_fruitful: bool) -> None:
        since_new = 0 if is_fruitful else task.since_new + 1
        # Past its last page, a list often shows that page again.
        shown = sorted(lead.url for lead in visit.leads if lead.kind == Kind.ITEM)
        sign = digest((re.sub(r"\d+", "", task.key), shown))
        goes_on = shown and (self._frontier.is_new(shop.sites[0], [sign]) or task.is_repeat)
        is_landing = task.kind == Kind.START and not visit.result.items
        for lead in self._unless_followed(shop, visit, since_new):
            if not self._is_in_scope(shop, lead, is_landing=is_landing):
                continue
            if lead.kind == Kind.ITEM:
                if self._scope.listings_only:
                    self._frontier.strike(shop.number, lead.url)
                elif self._scope.wants_product(lead.url):
                    self._frontier.add(shop.number, lead.url, lead.kind)
            elif lead.kind == Kind.NEXT_PAGE:
                # A filter that shows nothing new on its first page is not worth its others.
                if goes_on and (is_fruitful or task.kind < Kind.OTHER):
                    self._frontier.add(shop.number, lead.url, lead.kind, task.since_new)
            elif since_new <= _MOST_SINCE_NEW:
                # A listing of known products is one more view of them, and so are most pages that only it links to.
                is_view = since_new > (0 if visit.result.items else 1)
                self._frontier.add(
                    shop.number, lead.url, max(lead.kind, Kind.OTHER) if is_view else lead.kind, since_new
                )

    def _is_listed(self, shop: Shop, url: str) -> bool:
        return self._frontier.has_seen(shop.sites[0], digest(("listed", slug(url))))

    def _guess_sitemap(self, shop: Shop, url: str) -> None:
        self._frontier.add(shop.number, urljoin(origin_of(url), "/sitemap.xml"), Kind.SITEMAP, since_new=1)

    def _lists_new_items(self, shop: Shop, visit: Visit) -> bool:
        signs = [digest(("listed", slug(lead.url))) for lead in visit.leads if lead.kind == Kind.ITEM]
        return sum(self._frontier.is_new(shop.sites[0], [sign]) for sign in signs) > 0

    def _unless_followed(self, shop: Shop, visit: Visit, since_new: int) -> list[Lead]:
        """Menus are on every page, and following their links once more in the same way would change nothing."""
        if len(self._followed) > _MOST_FOLLOWED:
            self._followed.clear()
        followed = self._followed[shop.number, since_new, bool(visit.result.items)]
        leads = [lead for lead in visit.leads if lead not in followed]
        if len(followed) < _MOST_FOLLOWED:
            followed.update(lead for lead in leads if lead.is_in_menu and lead.kind > Kind.NEXT_PAGE)
        return leads

    def _is_in_scope(self, shop: Shop, lead: Lead, *, is_landing: bool = False) -> bool:
        """A category's landing page shows no products, and its subcategories may be filed anywhere."""
        if site_name(lead.url) not in shop.sites or not self._scope.may_open(lead.url):
            return False
        if shop.section is None or lead.kind in (Kind.SITEMAP, Kind.ITEM, Kind.NEXT_PAGE):
            return True
        return (is_landing and not lead.is_in_menu) or (
            bool(shop.section) and stem_of(lead.url).startswith(f"{shop.section}/")
        )
