"""`--browser auto`: where the plain HTML may not be enough, and what rendering has gained on each host."""

from collections import OrderedDict
from collections.abc import Sequence

from pagesight.crawling.clues.extents import priced_cards
from pagesight.crawling.clues.pagers import Pager, pagers
from pagesight.crawling.clues.unlinked_cards import unlinked_cards
from pagesight.crawling.visit import Found, Visit
from pagesight.page import RenderTree
from pagesight.page.blocking import length_outside_menus
from pagesight.record.keys import Field, Item, PageType
from pagesight.values.links import link_addresses

# Kinds of doubt. The last three are about a list: it has a pager, may scroll on, or has cards without links.
EMPTY, PRICE, PRICES, BUTTON, SCROLL, CARDS = "empty", "price", "prices", "button", "scroll", "cards"
GROWING = (BUTTON, SCROLL, CARDS)

_LITTLE_TEXT = 400  # characters outside menus and links
_LIKELY = 0.3  # the confidence below which a price may only stand in for one that a script brings
_FULL_PAGE = 3  # items; a shorter list has no more to load
_TRIES, _TRIES_OF_A_BUTTON = 3, 20  # without a gain, after which a doubt is dropped for a host
_HOSTS = 10_000


def count_found(tree: RenderTree, price: Field | None, items: Sequence[Item]) -> Found:
    priced = sum(item.fields["price"] is not None for item in items)
    has_price = price is not None and price.confidence >= _LIKELY
    return Found(has_price, len(items), priced, len(set(link_addresses(tree).values())))


def is_short(tree: RenderTree) -> bool:
    return length_outside_menus(tree) < _LITTLE_TEXT


def doubt_about(tree: RenderTree, visit: Visit) -> str | None:
    """A page without scripts is all there, unless a form leads on."""
    page_type, found, onward = visit.result.page_type, visit.found, visit.result.next_page
    if page_type == PageType.PRODUCT:
        return PRICE if visit.has_scripts and not found.has_price else None
    has_a_next_link, extent = bool(onward and onward.value), visit.extent
    may_go_on = not (has_a_next_link or (extent and (extent.shows_the_last or 0 < extent.total <= found.items)))
    if (visit.has_scripts or tree.having("onclick")) and len(unlinked_cards(tree)) > found.items:
        return CARDS
    if (found.items or extent) and may_go_on and any(pager.is_safe for pager in pagers_of(tree, onward)):
        return BUTTON
    if not visit.has_scripts:
        return None
    if not found.items and not (tree.has_layout and priced_cards(tree)):
        return EMPTY if page_type == PageType.LISTING or visit.is_short else None
    if may_go_on and (found.items >= _FULL_PAGE or tree.has_layout):
        return SCROLL
    return None if found.priced_items else PRICES


def pagers_of(tree: RenderTree, onward: Field | None) -> list[Pager]:
    return pagers(tree, 0, (onward and onward.text) or "")


class HostMemory:
    def __init__(self) -> None:
        self._tries: OrderedDict[str, list[tuple[str, int]]] = OrderedDict()  # in vain: each doubt and its items
        self._gains: dict[str, set[str]] = {}

    def needs_browser(self, host: str) -> bool:
        """A list that grows needs one for itself, but says nothing of the shop's other pages."""
        return bool(self._gains.get(host, set()) - set(GROWING))

    def is_worth_trying(self, host: str, visit: Visit) -> bool:
        """A shop's lists load in pages of one size, so only a list at least as long shows that this one cannot grow."""
        tries = [items for doubt, items in self._tries.get(host, ()) if doubt == visit.doubt]
        in_vain = sum(items >= visit.found.items or visit.doubt != SCROLL for items in tries)
        most = _TRIES_OF_A_BUTTON if visit.doubt == BUTTON else _TRIES
        return bool(visit.doubt) and (visit.doubt in self._gains.get(host, ()) or in_vain < most)

    def learn(self, host: str, first: Visit, rendered: Found) -> None:
        if not host or not first.doubt:
            return
        tries, before = self._tries.setdefault(host, []), first.found
        has_gained = any(now > then for now, then in zip(rendered[:3], before[:3], strict=True))
        if has_gained or (first.doubt == EMPTY and rendered.links > 2 * before.links + 2):
            self._gains.setdefault(host, set()).add(first.doubt)
        elif first.doubt not in self._gains.get(host, ()):
            tries.append((first.doubt, before.items))
        if len(self._tries) > _HOSTS:
            self._gains.pop(self._tries.popitem(last=False)[0], None)
