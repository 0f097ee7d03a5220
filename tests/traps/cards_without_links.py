"""The cards hold no link. Each opens its product by an `onclick` that sets the location."""

from dataclasses import replace

from _looks import BOXED, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(8, seed=121), {"Homeware": "/homeware"}
DAYS = [Day(offers(STOCK))]
CARD = (
    """<div class="thumb" style="cursor:pointer" onclick="location.href='{address}'"><div class="image">"""
    '<img src="/media/p{good.number}.svg" width="228" height="228" alt="{good.name}"></div>'
    '<div class="caption"><h4>{good.name}</h4><p class="cost">{price}</p></div></div>'
)
LOOK = replace(BOXED, card_html=CARD)


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return LOOK.page("Home", "<h1>Welcome</h1><p>Goods for the house and the garden.</p>", MENU)
    if request.path == "/homeware":
        return LOOK.page(
            "Homeware", LOOK.grid("Homeware", [LOOK.card(good, f"/product/{good.slug}") for good in STOCK]), MENU
        )
    good = next((good for good in STOCK if request.path == f"/product/{good.slug}"), None)
    return LOOK.page(good.name, LOOK.product(good), MENU) if good else picture(request)
