"""Reading a page again in the browser, to see whether its scripts matter."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pagesight.common.errors import ClosedError, PagesightError
from pagesight.crawling.visit import Kind, Visit
from pagesight.layouts.audits import differences
from pagesight.layouts.guide import Guide
from pagesight.layouts.lesson import Scripts
from pagesight.page.rendering import Handling
from pagesight.reading.exploring import joined, unexplored
from pagesight.reading.need_for_browser import GROWING, HostMemory
from pagesight.record.keys import PageType
from pagesight.values.addresses import page_key

_log = logging.getLogger("pagesight")

Read = Callable[[Handling | None], Awaitable[Visit]]  # without a handling, in plain HTML


class BrowserChecks:
    def __init__(self) -> None:
        self.memory, self.can_render = HostMemory(), True

    async def if_there_is_a_browser(self, reading: Awaitable[Visit]) -> Visit | None:
        try:
            return await reading
        except ClosedError:
            raise
        except PagesightError as error:
            if self.can_render:
                _log.warning("No browser can check whether scripts change these pages. %s", error)
            self.can_render = False
            return None

    def is_due_in_browser(self, visit: Visit, guide: Guide) -> bool:
        """A layout's first pages and its audits are, and all its pages once it is known to need one."""
        lesson = visit.lessons[-1] if visit.lessons and self.can_render else None
        if not (lesson and lesson.scripts == Scripts.UNCHECKED and guide.minds_scripts(lesson.page_type)):
            return False
        rules = guide.layout(lesson.layout)
        return not rules or not rules.is_checked or rules.needs_browser or guide.is_audit

    async def check_scripts(self, host: str, plain: Visit, read: Read, handling: Handling, guide: Guide) -> Visit:
        """The plain reading stands unless scripts matter."""
        if not (rendered := await self.if_there_is_a_browser(read(replace(handling, watches_scripts=True)))):
            return plain
        scripts, rules = _scripts_in(plain, rendered, guide), guide.layout(plain.lessons[-1].layout)
        lesson = replace(plain.lessons[-1], scripts=scripts)
        if not rendered.result.error and plain.doubt not in GROWING:
            self.memory.learn(host, plain, rendered.found)
        if scripts in (Scripts.CHANGE_VALUES, Scripts.ASK_THE_SHOP) or (rules and rules.needs_browser):
            return replace(rendered, lessons=() if rendered.result.error else (lesson, *rendered.lessons))
        return replace(plain, lessons=(lesson,))

    async def read_again(self, host: str, first: Visit, read: Read, handling: Handling) -> Visit:
        """In the browser, if that may show more. Should it fail, a result that has anything to it still stands."""
        if not self.memory.is_worth_trying(host, first):
            return first
        second = await read(handling)
        if second.result.error:
            if not (first.found.items or first.found.links):
                return second
            return unexplored(first) if handling.exploring else first
        second = joined([first, second]) if handling.exploring else second
        self.memory.learn(host, first, second.found)
        return replace(second, lessons=second.lessons and (*first.lessons, *second.lessons))


def _scripts_in(plain: Visit, rendered: Visit, guide: Guide) -> Scripts:
    """Where a listing only leads on, all that matters is whether scripts add to its links."""
    if rendered.result.error:
        return Scripts.NOT_RENDERED
    if plain.result.page_type == PageType.LISTING and not guide.needs_items:
        linked = {page_key(lead.url) for lead in plain.leads}
        adds_items = any(page_key(lead.url) not in linked for lead in rendered.leads if lead.kind <= Kind.NEXT_PAGE)
        return Scripts.CHANGE_VALUES if adds_items else Scripts.IDLE
    if differences(plain.result, rendered.result, needs_items=True):
        return Scripts.CHANGE_VALUES
    return Scripts.ASK_THE_SHOP if rendered.asks_the_shop else Scripts.IDLE
