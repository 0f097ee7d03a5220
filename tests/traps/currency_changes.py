"""On day 1 the shop shows converted amounts in euros. On day 2 it is back in dollars, and only one price has really changed."""

from dataclasses import replace
from decimal import Decimal

from _looks import PLAIN, goods, offers, picture
from _shop import Change, Day, Request, Response

STOCK, MENU = goods(7, seed=56), {"All products": "/shop"}
CONVERTED = [replace(good, price=f"{Decimal(good.price) * Decimal('0.92'):.2f}") for good in STOCK]
LATER = [replace(STOCK[0], price=str(Decimal(STOCK[0].price) - 2)), *STOCK[1:]]
DAYS = [
    Day(offers(STOCK)),
    Day(offers(CONVERTED)),
    Day(offers(LATER), (Change("price", LATER[0].name, LATER[0].price),)),
]


def respond(request: Request) -> str | Response | None:
    look, stock = [(PLAIN, STOCK), (replace(PLAIN, sign="€"), CONVERTED), (PLAIN, LATER)][request.day]
    if request.path == "/":
        return look.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/shop":
        return look.page(
            "All products", look.grid("All products", [look.card(good, f"/p/{good.slug}") for good in stock]), MENU
        )
    good = next((good for good in stock if request.path == f"/p/{good.slug}"), None)
    return look.page(good.name, look.product(good), MENU) if good else picture(request)
