"""The next page of the list is a form that is posted to the list's own address. A GET always gives the first page."""

from _looks import BOXED, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(12, seed=113), {"Homeware": "/homeware"}
DAYS = [Day(offers(STOCK))]
NEVER = r"POST /checkout"


def step(page: int, label: str) -> str:
    return f'<form method="post" action="/homeware"><input type="hidden" name="page" value="{page}"><button>{label}</button></form>'


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return BOXED.page("Home", "<h1>Welcome</h1><p>Goods for the house and the garden.</p>", MENU)
    if request.path == "/homeware":
        page = int(request.form.get("page", 1))
        cards = [BOXED.card(good, f"/product/{good.slug}") for good in STOCK[4 * page - 4 : 4 * page]]
        pager = (
            step(page - 1, "Previous") * (page > 1)
            + f"<span>Page {page} of 3</span>"
            + step(page + 1, "Next") * (page < 3)
        )
        return BOXED.page("Homeware", BOXED.grid("Homeware", cards, f'<div class="row pagination">{pager}</div>'), MENU)
    good = next((good for good in STOCK if request.path == f"/product/{good.slug}"), None)
    return BOXED.page(good.name, BOXED.product(good), MENU) if good else picture(request)
