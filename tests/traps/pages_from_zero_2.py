"""A German shop counts the pages in its paths from zero, while the pager labels them from one."""

from _second_looks import KONTOR, TEAS, Store, expected, link, number
from _shop import Day, Request, Response, redirect

STORE = Store(KONTOR, {"/tee": ("Tee", TEAS[:9]), "/geschirr": ("Geschirr", TEAS[9:17])}, "/artikel/{slug}.html")
DAYS = [Day(expected(STORE.stock))]


def respond(request: Request) -> str | Response | None:
    path, _, index = request.path.partition("/seite/")
    if path not in STORE.aisles:
        return STORE.serve(request)
    (title, goods), index = STORE.aisles[path], number(index, 0)
    count = (len(goods) + 3) // 4
    if index >= count:
        return redirect(f"{path}/seite/0")
    steps = " ".join(
        f"<strong>{n + 1}</strong>" if n == index else link(f"{path}/seite/{n}", str(n + 1), 'class="page-link"')
        for n in range(count)
        if abs(n - index) < 2
    )
    return STORE.listing(
        title, STORE.tiles(goods[index * 4 :][:4]), after=f'<div class="blaettern">Seite {steps}</div>'
    )
