"""On the second day two articles of a German shop are withdrawn, and their pages answer 200 with a notice and one
suggestion. The sitemap still lists them, and on the third day one of them returns."""

from _second_looks import KONTOR, TEAS, Store, expected, link, sitemap
from _shop import Change, Day, Request, Response

RANGE, WITHDRAWN = TEAS[6:16], [(), (TEAS[8], TEAS[12]), (TEAS[12],)]
STORES = [
    Store(KONTOR, {"/sortiment/": ("Sortiment", [item for item in RANGE if item not in away])}, "/{slug}/{sku}")
    for away in WITHDRAWN
]
DAYS = [
    Day(expected(RANGE)),
    Day(expected(STORES[1].stock), (Change("gone", TEAS[8].name), Change("gone", TEAS[12].name))),
    Day(expected(STORES[2].stock), (Change("back", TEAS[8].name),)),
]
NOTICE = """<div class="alert alert-info" role="alert" style="padding:20px;background:#def">
Schade! Diesen Artikel führen wir nicht mehr.</div><h2>Wie wäre es stattdessen hiermit?</h2>"""


def respond(request: Request) -> str | Response | None:
    store = STORES[request.day]
    if request.path == "/sitemap.xml":
        return sitemap(request.origin + store.href(item) for item in RANGE)
    if (item := STORES[0].at(request.path)) in WITHDRAWN[request.day]:
        crumbs = f'<p class="breadcrumb">{link("/sortiment/", "Sortiment")} › {item.name}</p>'
        suggestion = KONTOR.tile(TEAS[9], store.href(TEAS[9]))
        return store.page(item.name, crumbs + NOTICE + KONTOR.grid([suggestion]))
    return store.serve(request)
