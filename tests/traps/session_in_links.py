"""Every response puts a fresh session id into all its links, as `?shopper=`, so no address is ever seen twice."""

import random
import re

from _looks import BOXED, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU, CHANCE = (
    goods(10, seed=105),
    {"Kitchen": "/kitchen", "Garden": "/garden", "About us": "/about"},
    random.Random(105),
)
SHELVES = {"/kitchen": STOCK[:5], "/garden": STOCK[5:]}
DAYS = [Day(offers(STOCK))]
MOST_REQUESTS = 50  # the shop has 14 pages


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        title, body = "Home", "<h1>Welcome</h1><p>Goods for the house and the garden.</p>"
    elif request.path == "/about":
        title, body = "About us", "<h1>About us</h1><p>A family business since 1987.</p>"
    elif request.path in SHELVES:
        title = request.path[1:].title()
        body = BOXED.grid(title, [BOXED.card(good, f"/product/{good.slug}") for good in SHELVES[request.path]])
    elif good := next((good for good in STOCK if request.path == f"/product/{good.slug}"), None):
        title, body = good.name, BOXED.product(good)
    else:
        return picture(request)
    return re.sub(r'href="([^"]*)"', rf'href="\1?shopper={CHANCE.randbytes(16).hex()}"', BOXED.page(title, body, MENU))
