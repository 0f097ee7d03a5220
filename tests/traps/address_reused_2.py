"""On the second day a Dutch shop gives the numbers of two deleted products to unrelated ones, one at the same price.
A third product keeps its number and only becomes cheaper."""

from dataclasses import replace

from _second_looks import BIKE, WINKEL, Store, expected
from _shop import Change, Day, Request, Response

BEFORE = BIKE[:9]
SUCCESSORS = {BIKE[1]: replace(BIKE[12], cents=BIKE[1].cents), BIKE[6]: BIKE[15], BIKE[3]: replace(BIKE[3], cents=3795)}
AFTER = [SUCCESSORS.get(item, item) for item in BEFORE]
CHANGES = (
    Change("gone", BIKE[1].name),
    Change("gone", BIKE[6].name),
    Change("new", BIKE[12].name),
    Change("new", BIKE[15].name),
    Change("price", BIKE[3].name, "37.95"),
)
DAYS = [Day(expected(BEFORE)), Day(expected(AFTER), CHANGES), Day(expected(AFTER))]
STORE = Store(WINKEL, {}, "", more_links={"/overzicht.php": "Alle artikelen"})


def respond(request: Request) -> str | Response | None:
    rows = {str(n): item for n, item in enumerate(AFTER if request.day else BEFORE, 41)}
    if request.path == "/overzicht.php":
        return STORE.listing("Alle artikelen", (WINKEL.tile(item, f"/artikel.php?nr={n}") for n, item in rows.items()))
    if request.path == "/artikel.php" and (item := rows.get(request.query.get("nr", ""))):
        return STORE.product(item)
    return STORE.serve(request)
