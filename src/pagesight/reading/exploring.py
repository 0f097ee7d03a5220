"""What a crawl asks of the browser where a list has more to show, and how the list's states become one visit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pagesight.crawling.clues.pagers import pagers_to_press
from pagesight.crawling.clues.risks import RISKY_WORDS, forbids
from pagesight.crawling.clues.unlinked_cards import cards_to_try
from pagesight.crawling.visit import Hindrance, Kind, Visit
from pagesight.page.rendering import Exploring
from pagesight.reading.need_for_browser import CARDS


def plan_for(first: Visit, *, opens_menus: bool = False) -> Exploring:
    """The model may know a pager by more than its words."""
    onward = first.result.next_page
    pagers = partial(pagers_to_press, label=(onward and onward.text) or "")
    return Exploring(pagers, cards_to_try, forbids, RISKY_WORDS, opens_menus)


def joined(states: Sequence[Visit]) -> Visit:
    """The last has the lessons and says whether the list has ended. The first with items speaks for the page."""
    last, listings = states[-1], [state for state in states if state.extent]
    if not listings:
        return replace(last, leads=tuple(lead for state in states for lead in state.leads))
    listings.sort(key=lambda state: not state.result.items)
    items = {link.value: item for one in listings for item in one.result.items if (link := item.fields["url"])}
    # Only the last state's next page lies ahead. The others have been read.
    leads = (lead for state in states for lead in state.leads if state is last or lead.kind != Kind.NEXT_PAGE)
    extents = [state.extent for state in listings if state.extent]
    extent = extents and extents[0]._replace(
        last_page=max(extent.last_page for extent in extents),
        shows_the_last=any(extent.shows_the_last for extent in extents),
        pages=max(len({state.bearings.content for state in listings}), *(extent.pages for extent in extents)),
        leads_on=bool(last.extent and last.extent.leads_on),
        cards=tuple(dict.fromkeys(card for extent in extents for card in extent.cards)),
        hindrance=last.extent and last.extent.hindrance,
    )
    result = replace(listings[0].result, items=tuple(items.values()), next_page=last.result.next_page, layout=None)
    return replace(
        last,
        result=replace(result, read_with="browser"),
        leads=tuple(dict.fromkeys(leads)),
        bearings=listings[0].bearings,
        extent=extent or None,
        found=last.found._replace(items=len(items)),
    )


def hindered(visit: Visit, hindrance: Hindrance) -> Visit:
    return replace(visit, extent=visit.extent and visit.extent._replace(hindrance=hindrance))


def unexplored(visit: Visit) -> Visit:
    """Where the browser has failed on it. A list's numbers tell nothing of cards that have no links."""
    is_a_list = visit.extent and visit.doubt != CARDS
    return hindered(visit, Hindrance.FAILURE) if is_a_list else replace(visit, is_cut_short=True)
