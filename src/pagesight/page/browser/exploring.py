"""Making a page show all that a shopper can reach from it: by scrolling, paging, opening menus and trying cards."""

import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any, Protocol

from playwright.async_api import ElementHandle, Error, Page

from pagesight.page import RenderTree
from pagesight.page.rendering import Exploring, Finds, Intent, UnlinkedCard

MOST_STEPS = 300  # that show more of one list

_HAND = files("pagesight.page.browser").joinpath("explore.js").read_text(encoding="utf-8")
_RANDOM = re.compile(r"[a-z\d]{16,}", re.IGNORECASE)
_MOST_MENU_CONTROLS = 60
_MOST_TRIES = 3  # of controls that show nothing more, and of cards that lead nowhere
_FIRST_STEPS = 3  # after which a list that has only grown is taken to keep its rows


class Driven(Protocol):
    """The tab that is explored."""

    page: Page
    intent: Intent | None  # while there is one, the tab lets only such requests pass as serve it
    requests: int
    stopped_requests: int

    @property
    def failed_requests(self) -> int: ...

    async def snapshot(self) -> RenderTree: ...

    async def comes_to_rest(self, deadline: float, *, only_if_busy: bool = False) -> None: ...


class Explorer:
    def __init__(self, tab: Driven, plan: Exploring, deadline: float, pace: Callable[[], Awaitable[None]]):
        """`pace` waits until the host may be asked once more."""
        self._tab, self._plan, self._deadline, self._pace = tab, plan, deadline, pace
        self._met: dict[str, None] = {}  # all links so far, in order
        self._signs, self._shown = set[str](), set[str]()  # of all those, and of the ones that the page has now
        self._has_unlinked_cards = False
        self._earlier: list[RenderTree] = []
        self._pressed: list[str] = []  # the texts of the controls that have shown more
        self._has_scrolled = self._was_stopped = self._has_failed = False
        self._always_fails = False  # even in a step that shows more, as a broken counter of visits would
        self._lengthens: ElementHandle | None = None  # the button that last added rows

    async def explore(self) -> Finds:
        await self._has_new_links()
        has_ended = await (self._open_menus() if self._plan.opens_menus else self._walk_the_list())
        return Finds(tuple(self._met), tuple(self._earlier), not has_ended, self._was_stopped, self._has_failed)

    @property
    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    async def _open_menus(self) -> bool:
        self._tab.intent = Intent.LOOK
        with suppress(Error):  # the page has left after all
            await self._do("hold", True)
            for _ in range(_MOST_MENU_CONTROLS):
                if not (self._has_time and await self._do("openMenu", self._plan.risky_words)):
                    break
                await self._tab.comes_to_rest(self._deadline, only_if_busy=True)
                await self._has_new_links()
                self._met |= dict.fromkeys(await self._do("destinations"))
        return True

    async def _walk_the_list(self) -> bool:
        """Gives whether it has come to the end."""
        for step in range(MOST_STEPS):
            keeps_its_rows = step >= _FIRST_STEPS and not self._earlier
            tree = None if keeps_its_rows else await self._with_cards_linked()
            before = self._shown
            self._tab.intent = Intent.PAGE
            if not (await self._scrolls_on() or await self._pages_on(tree)):
                if keeps_its_rows:
                    await self._with_cards_linked()
                return self._has_time
            if tree and before - self._shown:
                self._earlier.append(tree)
                self._lengthens = None
            await self._pace()
        return False

    async def _scrolls_on(self) -> bool:
        """A list that has only ever answered to a press is not scrolled again."""
        has_moved = self._has_scrolled or not self._pressed
        while has_moved and self._has_time:
            failed, has_moved = self._tab.failed_requests, await self._do("scroll")
            await self._tab.comes_to_rest(self._deadline, only_if_busy=has_moved)
            if await self._has_shown_more(failed):
                self._has_scrolled = True
                return True
        return False

    async def _pages_on(self, tree: RenderTree | None) -> bool:
        if self._lengthens and await self._shows_more_after(self._lengthens):
            return True
        for selector in self._plan.pagers(tree or await self._tab.snapshot(), self._pressed)[:_MOST_TRIES]:
            control = await self._tab.page.query_selector(selector)
            if control and await self._shows_more_after(control):
                self._lengthens = None if self._pressed[-1].isdecimal() else control
                return True
        return False

    async def _shows_more_after(self, control: ElementHandle) -> bool:
        if not self._has_time:
            return False
        stopped, failed, text = self._tab.stopped_requests, self._tab.failed_requests, ""
        with suppress(Error):  # the press has led to another document, or the control has gone with the last
            text = (await control.text_content() or "").strip()
            await self._do("press", control)
        await self._tab.comes_to_rest(self._deadline)
        shows_more = await self._has_shown_more(failed)
        self._pressed += [text] * shows_more
        self._was_stopped = not shows_more and (self._was_stopped or self._tab.stopped_requests > stopped)
        return shows_more

    async def _has_shown_more(self, failed_before: int) -> bool:
        shows_more, fails = await self._has_new_links(), self._tab.failed_requests > failed_before
        self._always_fails = fails if shows_more else self._always_fails
        self._has_failed = not shows_more and (self._has_failed or (fails and not self._always_fails))
        return shows_more

    async def _with_cards_linked(self) -> RenderTree:
        """Each card that only a script can open gets its address as an attribute, and so reads like a link."""
        tree, addresses, failures = await self._tab.snapshot(), dict[UnlinkedCard, str](), 0
        if not (cards := self._plan.unlinked_cards(tree)):
            return tree
        self._tab.intent, self._has_unlinked_cards = Intent.LOOK, True
        with suppress(Error):
            await self._do("hold", True)
            for card in cards:
                if failures >= _MOST_TRIES + len(addresses) or not self._has_time:
                    break
                if address := await self._address_of(card):
                    addresses[card] = address
                failures += not address
            for card, address in addresses.items():
                if element := await self._element_of(card):
                    await element.evaluate("(card, address) => card.dataset.href = address", address)
            await self._do("hold", False)
        await self._has_new_links()
        return await self._tab.snapshot()

    async def _address_of(self, card: UnlinkedCard) -> str | None:
        for selector in card.parts:
            if not (await self._element_of(card) and (part := await self._tab.page.query_selector(selector))):
                return None
            await self._do("press", part)
            await self._tab.comes_to_rest(self._deadline, only_if_busy=True)
            if destinations := await self._do("destinations"):
                return destinations[-1]
        return None

    async def _element_of(self, card: UnlinkedCard) -> ElementHandle | None:
        """A router may have drawn the last product although its address was held back. It then draws the list again."""
        for _ in range(2):
            element = await self._tab.page.query_selector(card.selector)
            if element and "".join((await element.text_content() or "").split()) == card.text:
                return element
            await self._tab.page.evaluate("dispatchEvent(new PopStateEvent('popstate', {state: history.state}))")
            await self._tab.comes_to_rest(self._deadline)
        return None

    async def _has_new_links(self) -> bool:
        """Cards without links count by their pictures."""
        known = len(self._signs)
        with suppress(Error):
            links, pictures = await self._do("links")
            self._met |= dict.fromkeys(address for address, _ in links)
            self._shown = {_sign_of(*link) for link in links}.union(pictures if self._has_unlinked_cards else ())
            self._signs |= self._shown
        return len(self._signs) > known

    async def _do(self, action: str, argument: Any = None) -> Any:
        return await self._tab.page.evaluate(f"argument => (\n{_HAND}\n).{action}(argument)", argument)


def _sign_of(address: str, text: str) -> str:
    """A page that is sent again may have a fresh session id in each link, and has no more to show for that."""
    return _RANDOM.sub("", address) + text if _RANDOM.search(address) else address
