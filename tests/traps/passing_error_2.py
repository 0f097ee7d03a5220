"""On the second day three pages of a French shop answer 200 with a database fault in place of the product.
On the third day they work again, and one of them has a new price."""

from dataclasses import replace

from _second_looks import COMPTOIR, LINEN, Store, expected, link
from _shop import Change, Day, Request, Response

BEFORE = LINEN[3:12]
AFTER = [replace(item, cents=9900) if item == LINEN[9] else item for item in BEFORE]
DAYS = [Day(expected(BEFORE)), Day(is_complete=False), Day(expected(AFTER), (Change("price", LINEN[9].name, "99.00"),))]
NOTICE = """<div class="alert alert-danger"><p>Un problème technique empêche l’affichage de cette fiche.</p>
<p>Merci de réessayer dans quelques instants.</p></div>"""
RAW = "<br><b>Fatal error</b>: Uncaught PDOException: SQLSTATE[HY000] [1040] Too many connections in <b>Db.php</b>"


def respond(request: Request) -> str | Response | None:
    store = Store(
        COMPTOIR, {"/2-collection": ("La collection", AFTER if request.day > 1 else BEFORE)}, "/{id}-{slug}.html"
    )
    if request.day == 1 and (item := store.at(request.path)):
        if item in (LINEN[4], LINEN[9]):
            return store.page(item.name, f'<nav class="breadcrumb">{link("/", "Accueil")} / {item.name}</nav>{NOTICE}')
        if item == LINEN[7]:
            return RAW
    return store.serve(request)
