"""On the second day a Spanish shop keeps its home page but redirects its catalogue to a notice about stocktaking.
On the third day it is open again, with one article sold out and one withdrawn."""

from dataclasses import replace

from _second_looks import PAPER, TIENDA, Store, expected
from _shop import Change, Day, Request, Response, redirect

BEFORE = PAPER[4:14]
AFTER = [replace(item, stocked=False) if item == PAPER[10] else item for item in BEFORE if item != PAPER[7]]
CHANGES = (Change("availability", PAPER[10].name, "OutOfStock"), Change("gone", PAPER[7].name))
DAYS = [Day(expected(BEFORE)), Day(is_complete=False), Day(expected(AFTER), CHANGES)]


def respond(request: Request) -> str | Response | None:
    goods = AFTER if request.day > 1 else BEFORE
    aisles = {"/papel.html": ("Papel", goods[:-5]), "/escritura.html": ("Escritura", goods[-5:])}
    store = Store(TIENDA, aisles, "/{slug}.html", featured=goods[:2])
    if request.path == "/aviso":
        if request.day != 1:
            return redirect("/")
        text = "La tienda está cerrada temporalmente por tareas de mantenimiento. Mañana volvemos a atenderte."
        return store.prose("Estamos haciendo inventario", text)
    if request.day == 1 and request.path.endswith(".html"):
        return redirect("/aviso", 307)
    return store.serve(request)
