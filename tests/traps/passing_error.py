"""On day 1 two products are still listed, but their pages answer 200 with "Oops, something went wrong". On day 2 they are back."""

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(8, seed=51), {"All products": "/shop"}
FAILING = [STOCK[2], STOCK[6]]
DAYS = [Day(offers(STOCK)), Day(is_complete=False), Day(offers(STOCK))]
ERROR = '<h1>Oops, something went wrong</h1><p>Please try again later.</p><p><a href="/">Back to the home page</a></p>'


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/shop":
        return PLAIN.page(
            "All products", PLAIN.grid("All products", [PLAIN.card(good, f"/p/{good.slug}") for good in STOCK]), MENU
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    if request.day == 1 and good in FAILING:
        return PLAIN.page("Error", ERROR, MENU)
    return PLAIN.page(good.name, PLAIN.product(good), MENU) if good else picture(request)
