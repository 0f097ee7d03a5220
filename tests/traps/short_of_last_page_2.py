"""A Dutch list says that it has five pages, but the fourth and the fifth send the visitor back to the first.
Their products cannot be reached, so the crawl is incomplete."""

import re

from _second_looks import BIKE, WINKEL, Store, link, number
from _shop import Day, Request, Response, redirect

STORE = Store(WINKEL, {"/winkel/": ("Winkel", BIKE[:9])}, "/product/{slug}/")
DAYS = [Day(is_complete=False)]


def respond(request: Request) -> str | Response | None:
    found = re.fullmatch(r"/winkel/(?:page/(\d+)/)?", request.path)
    if not found:
        return STORE.serve(request)
    page = number(found[1], 1)
    if not 1 <= page <= 3:
        return redirect("/winkel/")
    onward = link(f"/winkel/page/{page + 1}/", "Volgende →", 'class="next page-numbers"')
    pager = f'<nav class="paginering"><span>Pagina {page} van 5</span> {onward}</nav>'
    return STORE.listing("Winkel", STORE.tiles(BIKE[page * 3 - 3 : page * 3]), after=pager)
