"""All products of a Dutch shop share one path, and `variant` says which is meant.
Here `ref` only records where the visitor clicked."""

from _second_looks import BIKE, NL, WINKEL, Item, Store, expected
from _shop import Day, Request, Response

STORE = Store(
    WINKEL,
    {"/accessoires": ("Accessoires", BIKE[:6]), "/onderhoud": ("Onderhoud", BIKE[6:10])},
    "/bekijk?variant=39{id}",
)
DAYS = [Day(expected(STORE.stock))]


def cards(goods: list[Item], source: str) -> list[str]:
    return [WINKEL.tile(item, f"{STORE.href(item)}&ref={source}") for item in goods]


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return STORE.listing(NL.welcome, cards(BIKE[2:8:2], "voorpagina"))
    if request.path in STORE.aisles:
        title, goods = STORE.aisles[request.path]
        return STORE.listing(title, cards(goods, title.lower()))
    if item := STORE.at(f"{request.path}?variant={request.query.get('variant')}"):
        return STORE.product(item)
    return STORE.serve(request)
