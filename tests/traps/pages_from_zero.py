"""The pages of a list count from zero, so `?page=1` is the second. The list gives its total."""

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(12, seed=1), {"All products": "/shop"}
DAYS = [Day(offers(STOCK))]


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/shop":
        page = int(request.query.get("page", 0))
        cards = [PLAIN.card(good, f"/p/{good.slug}") for good in STOCK[6 * page : 6 * page + 6]]
        pager = '<a href="/shop">Previous</a>' if page else '<a rel="next" href="/shop?page=1">Next</a>'
        return PLAIN.page(
            "All products",
            PLAIN.grid("All products", cards, f"<p>{len(STOCK)} products</p><nav class='pager'>{pager}</nav>"),
            MENU,
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    return PLAIN.page(good.name, PLAIN.product(good), MENU) if good else picture(request)
