"""Making a list show all that it has: scrolling to its end, and pressing its "load more"."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import Error, Page

from pagesight.page.rendering import Growth

MOST_ROUNDS = 50

_LINKS = "[...document.links].map(link => link.href.split('#')[0])"
# In steps, since a list may watch for its end to come into view, and a tall footer would hide that.
_SCROLL = """async () => {
    const end = document.documentElement.scrollHeight;
    for (let top = Math.max(0, end - 4 * innerHeight); top < end; top += innerHeight / 2) {
        scrollTo({top, behavior: "instant"});
        await new Promise(requestAnimationFrame);
    }
}"""
# The button may be drawn anew with each round and in another place, so later it is found by its label.
_PRESS = """label => {
    const bare = text => (text ?? "").replace(/[\\s\\d]+/g, "").toLowerCase();
    const names = control => [control.innerText, control.ariaLabel, control.title].map(bare);
    const isIt = control => control.checkVisibility() && !control.disabled && names(control).includes(bare(label));
    if (bare(label)) [...document.querySelectorAll("a, button, [role=button], [onclick]")].findLast(isIt)?.click();
}"""


async def grow_list(
    page: Page, label: str | None, deadline: float, comes_to_rest: Callable[[float], Awaitable[None]]
) -> Growth:
    links = dict.fromkeys(await page.evaluate(_LINKS))
    for _ in range(MOST_ROUNDS):
        known = len(links)
        with suppress(Error):  # a press may lead to another document
            await page.evaluate(_SCROLL)
            if label:
                await page.evaluate(_PRESS, label)
        await comes_to_rest(deadline)
        links |= dict.fromkeys(await page.evaluate(_LINKS))
        if time.monotonic() >= deadline:
            break
        if len(links) == known:
            return Growth(tuple(links))
    return Growth(tuple(links), is_cut_short=True)
