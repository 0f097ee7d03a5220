"""On day 1 a product is deleted, and a wholly different one takes over its number in the address."""

from _looks import BOXED, Good, goods, offers, picture
from _shop import Change, Day, Request, Response

STOCK, MENU = goods(7, seed=54), {"Homeware": "/homeware"}
NEWCOMER = Good(240, "Beeswax Candle Set", "96.00")
LATER = [*STOCK[:-1], NEWCOMER]
DAYS = [
    Day(offers(STOCK)),
    Day(offers(LATER), (Change("gone", STOCK[-1].name), Change("new", NEWCOMER.name, NEWCOMER.price))),
]


def respond(request: Request) -> str | Response | None:
    stock = {f"/product/{row}": good for row, good in enumerate(LATER if request.day else STOCK, 1)}
    if request.path == "/":
        return BOXED.page("Home", "<h1>Welcome to our shop</h1><p>Homeware since 1987.</p>", MENU)
    if request.path == "/homeware":
        return BOXED.page(
            "Homeware", BOXED.grid("Homeware", [BOXED.card(good, address) for address, good in stock.items()]), MENU
        )
    if good := stock.get(request.path):
        return BOXED.page(good.name, BOXED.product(good), MENU)
    return picture(request)
