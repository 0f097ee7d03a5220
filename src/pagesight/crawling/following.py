"""Which of a page's links a crawl follows, and when it gives up a kind of link."""

import re
from urllib.parse import urljoin

from pagesight.common.addresses import origin_of
from pagesight.crawling.frontier import Frontier, State
from pagesight.crawling.habits.address_parts import AddressParts
from pagesight.crawling.habits.editions import MAIN, SWITCHED, Editions
from pagesight.crawling.habits.link_families import LinkFamilies
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop import Shop
from pagesight.crawling.task import Task
from pagesight.crawling.totals import Totals
from pagesight.crawling.visit import Extent, Hindrance, Kind, Lead, Visit
from pagesight.fields.listing.next_page import page_number
from pagesight.products.identity import digest
from pagesight.record.keys import PageType
from pagesight.values.acts import possible_cart
from pagesight.values.addresses import all_parameters, is_a_search, parameters, path_of, shape_of, site_name, stem_of

_MOST_SINCE_NEW = 4  # pages in a row without anything new; a category can lie this far below a home page
_PATIENCE = {Kind.CARD: 100, Kind.OTHER: 100, Kind.NARROWER: 20}  # such pages of one kind, before the rest is left
_EDITION_PATIENCE = 20  # the same for pages without a new product in another edition
_MOST_FOLLOWED = 1000  # links of menus that are remembered
_DISTINCT_LINKS = 3  # with different labels, which show that their addresses are of different pages
_A_VARIANT = "variant"  # in place of an error's code
_HOME = re.compile(r"(/(home|start|main|index|default))?", re.IGNORECASE)


class Follower:
    """For one shop."""

    def __init__(self, frontier: Frontier, shop: Shop, scope: Scope, *, uses_robots: bool):
        self._frontier, self._shop, self._scope, self._uses_robots = frontier, shop, scope, uses_robots
        self._parts, self._families = AddressParts(frontier.database, shop), LinkFamilies(frontier.database)
        self.editions, self.totals = Editions(shop), Totals(frontier.database, shop.number)
        self._followed: set[int] = set()

    def key(self, url: str) -> str:
        return self._parts.key(url)

    def add(self, url: str, kind: Kind, since_new: int = 0, edition: int = MAIN, label: str = "") -> bool:
        """Gives whether the address is new."""
        return self._frontier.add(Task(self.key(url), self._shop.number, url, kind, since_new, edition, label))

    def strike(self, url: str) -> None:
        """For an address that needs no visit: a redirect has led there, or its card is enough."""
        self.add(url, Kind.OTHER)
        self._frontier.strike(self.key(url))

    def pass_over(self, url: str) -> None:
        """For a variant's page, which has been read with its product. A card may yet show that it is one itself."""
        self.add(url, Kind.OTHER)
        self._frontier.pass_over(self.key(url), _A_VARIANT)

    def is_a_product_by_itself(self, variant_page: str, task: Task) -> bool:
        """One that has a card is, unless it is only a product's address with a further parameter."""
        return path_of(variant_page) != path_of(task.url) and self.totals.is_listed(self.key(variant_page))

    def is_in_the_feed(self, task: Task) -> bool:
        """Once a feed has given the records, only a product that it lacks is worth a visit."""
        if (shapes := self._shop.product_shapes) is None or not task.kind.is_page:
            return False
        may_be_a_product = task.kind == Kind.ITEM or (task.kind == Kind.IN_SITEMAP and shape_of(task.url) in shapes)
        return not (may_be_a_product and self._scope.wants_product(task.url)) or self.totals.is_found(task.key)

    def has_whole_sitemaps(self) -> bool:
        return not any(group.kind == Kind.SITEMAP for group in self._frontier.unread(self._shop.number))

    def is_pointless(self, task: Task) -> bool:
        shop = self._shop
        if self._scope.listings_only and task.kind == Kind.IN_SITEMAP and shop.product_shapes is None:
            return True  # the sitemaps were only read to check a feed
        if self._scope.listings_only and task.kind >= Kind.CATEGORY and self.totals.is_listed(task.key):
            return True
        if task.kind in _PATIENCE and shop.fruitless.get(task.kind.name, 0) >= _PATIENCE[task.kind]:
            return True
        if task.edition != MAIN and shop.products:
            only_switches = task.edition == SWITCHED and all_parameters(task.url)
            return bool(only_switches) or shop.fruitless.get(str(task.edition), 0) >= _EDITION_PATIENCE
        return not self._families.is_worth_a_try(task) and bool(shop.products or shop.has_lists)

    def begin(self, task: Task, visit: Visit) -> None:
        """The shop is wherever its start address leads."""
        shop, result, url = self._shop, visit.result, visit.result.url or task.url
        shop.sites, shop.home = list(dict.fromkeys(map(site_name, (url, task.url)))), self.key(url)
        is_home = _HOME.fullmatch(stem_of(task.url))
        is_whole_shop = is_home and not (parameters(task.url) and result.items)
        shop.section = None if is_whole_shop or result.page_type == PageType.PRODUCT else stem_of(url)
        shop.start_chooses = not is_home or bool(all_parameters(task.url))
        self.editions.begin(url, visit)
        if (visit.feed or not self._scope.listings_only) and shop.section != "":
            if self._uses_robots:
                self.add(f"{origin_of(url)}/robots.txt", Kind.ROBOTS)
            else:
                self._guess_sitemap(url)

    def note_file(self, task: Task, visit: Visit) -> None:
        """Of robots.txt or a sitemap. One that is broken still gives the addresses that could be read."""
        is_guess = task.kind == Kind.ROBOTS or task.since_new
        error = visit.result.error.code if visit.result.error and not is_guess else None
        self._frontier.mark(task.key, State.FAILED if error else State.READ, error)
        if task.kind == Kind.ROBOTS and not visit.leads:
            self._guess_sitemap(task.url)
        leads = [lead for lead in visit.leads if self._is_in_scope(lead) or self._is_a_sitemap_elsewhere(task, lead)]
        for lead in leads:
            self.add(lead.url, lead.kind, edition=self.editions.number_of(lead, MAIN) if lead.kind.is_page else MAIN)
        self.totals.note_sitemap(self.key(lead.url) for lead in leads if lead.kind.is_page)

    def learn_from(self, task: Task, visit: Visit) -> None:
        """Before anything else is done with a page, since its links' keys may change."""
        shop, result, url = self._shop, visit.result, visit.result.url or task.url
        self._parts.note_riders(visit.bearings.riders)
        if self.key(url) == self.key(task.url) and not task.is_repeat:
            is_telling = result.page_type == PageType.PRODUCT or bool(result.items)
            self._parts.note_answer(task.url, visit.bearings.content, is_telling=is_telling)
        named = ((item.fields["name"], item.fields["url"]) for item in result.items)
        self._parts.note_distinct((str(name.value), str(link.value)) for name, link in named if name and link)
        self._parts.note_distinct(((lead.label, lead.url) for lead in visit.leads), _DISTINCT_LINKS)
        for lead in (lead for lead in visit.leads if lead.kind == Kind.NEXT_PAGE):
            self._parts.note_next_page(url, lead.url)
        if self._parts.review():
            self._frontier.rekey(shop.number, self.key)
            self._followed.clear()
        if task.kind >= Kind.CATEGORY:
            self.editions.note_page(url, visit.bearings)
        if result.items and (path := possible_cart(url)) and path not in shop.categories:
            shop.categories.append(path)
        shop.has_lists |= bool(result.items) and self.key(url) != shop.home

    def note_page(self, task: Task, visit: Visit, *, has_new_products: bool) -> None:
        items = [self.key(lead.url) for lead in visit.leads if lead.kind == Kind.ITEM]
        is_fruitful = has_new_products or not all(map(self.totals.is_listed, items))
        if task.kind in _PATIENCE:
            self._count(task, task.kind.name, is_fruitful)
        if task.edition != MAIN:
            self._count(task, str(task.edition), has_new_products)
        is_fruitful |= task.kind == Kind.START
        since_new = 0 if is_fruitful else task.since_new + 1
        is_left = not self._follow_next_page(task, visit, items, since_new)
        extent = self._with_any_hole(task, visit, has_new_items=is_fruitful and bool(items))
        if extent and (items or extent.total or extent.last_page or extent.hindrance):
            is_left |= task.edition != MAIN or task.kind == Kind.NARROWER or is_a_search(task.url)
            cards = list(map(self.key, extent.cards))
            self.totals.note_listing(visit.result.url or task.url, extent, items, cards, is_left=is_left)
        has_led_on = self._follow(task, visit, since_new)
        is_a_card = task.kind == Kind.CARD and visit.result.page_type == PageType.PRODUCT
        if (is_fruitful or items or has_led_on or is_a_card) and self._families.note_gift(task):
            self._frontier.reopen_passed_over(task.shop)

    def _count(self, task: Task, name: str, is_fruitful: bool) -> None:
        if is_fruitful or not task.is_repeat:
            self._shop.fruitless[name] = 0 if is_fruitful else self._shop.fruitless.get(name, 0) + 1

    def _follow_next_page(self, task: Task, visit: Visit, items: list[str], since_new: int) -> bool:
        """Gives False if the list is left on purpose. Where the model has seen no items, any cards stand in."""
        shown = items or [self.key(lead.url) for lead in visit.leads if lead.kind == Kind.CARD]
        is_fruitful = not since_new
        goes_on = self._is_new_to_its_list(task, shown) or is_fruitful
        for lead in (lead for lead in visit.leads if lead.kind == Kind.NEXT_PAGE):
            if shown and goes_on:
                # A filter that shows nothing new on its first page is not worth its others.
                if not self._is_in_scope(lead) or not (is_fruitful or task.kind < Kind.OTHER):
                    return False
                self.add(lead.url, lead.kind, task.since_new, task.edition)
            elif not items and since_new <= _MOST_SINCE_NEW and self._is_in_scope(lead):
                self.add(lead.url, Kind.OTHER, since_new, task.edition)  # an empty page need not be a list's last
        return True

    def _with_any_hole(self, task: Task, visit: Visit, *, has_new_items: bool) -> Extent | None:
        """A list has lost a page if one is empty, and the one after it is not."""

        def mark_of(url: str) -> bytes:
            return digest(("after an empty page", self.key(url)))

        site, extent = self._shop.sites[0], visit.extent
        follows_an_empty_page = self._frontier.has_seen(site, mark_of(task.url))
        if not extent and (task.kind == Kind.NEXT_PAGE or follows_an_empty_page):
            self._frontier.has_any_new(site, (mark_of(lead.url) for lead in visit.leads if _is_next(lead, task.url)))
        has_a_hole = follows_an_empty_page and has_new_items
        return extent._replace(hindrance=Hindrance.EMPTY_PAGE) if extent and has_a_hole else extent

    def _is_new_to_its_list(self, task: Task, items: list[str]) -> bool:
        """Past its last page, a list often shows that page again, or items at random."""
        site, was_new = self._shop.sites[0], digest(("was new", task.key))
        if self._frontier.has_any_new(site, (digest((re.sub(r"\d+", "", task.key), item)) for item in items)):
            self._frontier.has_any_new(site, [was_new])
        return bool(items) and self._frontier.has_seen(site, was_new)

    def _follow(self, task: Task, visit: Visit, since_new: int) -> bool:
        """Gives whether it links to any category or card that was not known."""
        result, has_led_on = visit.result, False
        is_landing = task.kind == Kind.START and not result.items
        shows_products = bool(result.items) or result.page_type == PageType.PRODUCT
        # A listing of known products is one more view of them, and so are most pages that only it links to.
        is_view = since_new > (0 if result.items else 1)
        for lead in self._unless_followed(visit, (since_new, bool(result.items), task.edition)):
            if lead.kind == Kind.NEXT_PAGE or not self._is_in_scope(lead, is_landing=is_landing):
                continue
            if lead.kind == Kind.ITEM and self._scope.listings_only:
                self.strike(lead.url)
            elif lead.kind == Kind.ITEM and self._scope.wants_product(lead.url):
                self.add(lead.url, lead.kind, edition=task.edition)
            elif lead.has_a_price:  # an item that the model may have missed
                is_new = self.add(lead.url, lead.kind, edition=self.editions.number_of(lead, task.edition))
                has_led_on |= is_new and not shows_products
            elif lead.kind != Kind.ITEM and since_new <= _MOST_SINCE_NEW:
                kind = max(lead.kind, Kind.OTHER) if is_view else lead.kind
                edition = self.editions.number_of(lead, task.edition)
                is_new = self.add(lead.url, kind, since_new, edition, lead.label * shows_products)
                has_led_on |= is_new and lead.kind <= Kind.CARD and not (lead.is_in_menu or shows_products)
        return has_led_on

    def _guess_sitemap(self, url: str) -> None:
        self.add(urljoin(origin_of(url), "/sitemap.xml"), Kind.SITEMAP, since_new=1)

    def _unless_followed(self, visit: Visit, way: object) -> list[Lead]:
        """Menus are on every page, and following their links once more in the same way would change nothing."""
        if len(self._followed) > _MOST_FOLLOWED:
            self._followed.clear()
        leads = [lead for lead in visit.leads if hash((lead, way)) not in self._followed]
        self._followed.update(hash((lead, way)) for lead in leads if lead.is_in_menu and lead.kind > Kind.NEXT_PAGE)
        return leads

    def _is_a_sitemap_elsewhere(self, task: Task, lead: Lead) -> bool:
        """robots.txt may name one on any host, and an index there may name further ones beside it."""
        is_vouched_for = task.kind == Kind.ROBOTS or site_name(lead.url) == site_name(task.url)
        return lead.kind == Kind.SITEMAP and is_vouched_for and self._scope.may_open(lead.url)

    def _is_in_scope(self, lead: Lead, *, is_landing: bool = False) -> bool:
        """A category's landing page shows no products, and its subcategories may be filed anywhere."""
        shop = self._shop
        if site_name(lead.url) not in shop.sites or not self._scope.may_open(lead.url) or self._may_be_the_cart(lead):
            return False
        if shop.section is None or lead.kind in (Kind.SITEMAP, Kind.ITEM, Kind.NEXT_PAGE):
            return True
        return (is_landing and not lead.is_in_menu) or (
            bool(shop.section) and stem_of(lead.url).startswith(f"{shop.section}/")
        )

    def _may_be_the_cart(self, lead: Lead) -> bool:
        """Looking at a cart does no harm, so the path itself is opened. What lies below it waits for the answer."""
        path = possible_cart(lead.url)
        if not path or path in self._shop.categories or lead.kind in (Kind.ITEM, Kind.IN_SITEMAP):
            return False
        return path != path_of(lead.url) or bool(parameters(lead.url))


def _is_next(lead: Lead, here: str) -> bool:
    """On a page without items, the model may not see a list or its next page."""
    number = page_number(here)
    return lead.kind == Kind.NEXT_PAGE or (number is not None and page_number(lead.url) == number + 1)
