"""On day 1 every address answers 200 with "We'll be back soon". On day 2 the shop is back, with one new price."""

from dataclasses import replace

from _looks import BOXED, goods, offers, picture
from _shop import Change, Day, Request, Response

STOCK, MENU = goods(7, seed=52), {"Homeware": "/homeware"}
LATER = [*STOCK[:-1], replace(STOCK[-1], price="8.25")]
DAYS = [Day(offers(STOCK)), Day(is_complete=False), Day(offers(LATER), (Change("price", STOCK[-1].name, "8.25"),))]
NOTICE = f"<!DOCTYPE html><title>{BOXED.shop}</title><h1>We'll be back soon</h1><p>We are carrying out some maintenance. Thank you for your patience.</p>"


def respond(request: Request) -> str | Response | None:
    stock = LATER if request.day else STOCK
    if request.day == 1:
        return NOTICE
    if request.path == "/":
        return BOXED.page("Home", "<h1>Welcome to our shop</h1><p>Homeware since 1987.</p>", MENU)
    if request.path == "/homeware":
        return BOXED.page(
            "Homeware", BOXED.grid("Homeware", [BOXED.card(good, f"/homeware/{good.slug}") for good in stock]), MENU
        )
    good = next((good for good in stock if request.path == f"/homeware/{good.slug}"), None)
    return BOXED.page(good.name, BOXED.product(good), MENU) if good else picture(request)
