"""`--browser auto`: where the plain HTML may not be enough, and what rendering has gained on each host."""

from collections import OrderedDict
from collections.abc import Sequence

from pagesight.crawling.visit import Found, Visit
from pagesight.page import RenderTree
from pagesight.page.blocking import length_outside_menus
from pagesight.page.scripts import has_scripts
from pagesight.record.keys import Field, Item, PageType
from pagesight.values.links import link_addresses

EMPTY, PRICE, PRICES, BUTTON, SCROLL = "empty", "price", "prices", "button", "scroll"  # kinds of doubt
GROWING = (BUTTON, SCROLL)

_LITTLE_TEXT = 400  # characters outside menus and links
_FULL_PAGE = 6  # items; a shorter list has no more to load
_TRIES = 3  # without a gain, after which a doubt is dropped for a host
_HOSTS = 10_000


def count_found(tree: RenderTree, price: Field | None, items: Sequence[Item]) -> Found:
    priced = sum(item.fields["price"] is not None for item in items)
    return Found(price is not None, len(items), priced, len(set(link_addresses(tree).values())))


def doubt_about(tree: RenderTree, page_type: PageType | None, found: Found, next_page: Field | None) -> str | None:
    """A page without scripts is all there."""
    if not has_scripts(tree):
        return None
    if page_type == PageType.PRODUCT:
        return None if found.has_price else PRICE
    if not found.items:
        return EMPTY if page_type == PageType.LISTING or length_outside_menus(tree) < _LITTLE_TEXT else None
    if next_page and not next_page.value:
        return BUTTON
    if not next_page and found.items >= _FULL_PAGE:
        return SCROLL
    return None if found.priced_items else PRICES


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
        return bool(visit.doubt) and (visit.doubt in self._gains.get(host, ()) or in_vain < _TRIES)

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
