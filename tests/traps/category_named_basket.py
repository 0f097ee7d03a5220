"""The shop sells baskets, bags and paniers, at `/baskets`, `/bag` and `/panier`. Its real cart, and the links that fill it, are under `/cart`."""

from dataclasses import replace

from _looks import PLAIN, WORDS, goods, offers, picture
from _shop import Day, Request, Response, redirect

TITLES = {"/baskets": "Baskets", "/bag": "Bags", "/panier": "Bicycle paniers"}
STOCK = [
    replace(good, name=f"{WORDS[n]} {('Basket', 'Bag', 'Panier')[n // 4]}")
    for n, good in enumerate(goods(12, seed=109))
]
SHELVES = {path: STOCK[4 * n : 4 * n + 4] for n, path in enumerate(TITLES)}
MENU = {title: path for path, title in TITLES.items()}
LOOK = replace(
    PLAIN,
    card_html=PLAIN.card_html.replace(
        "</li>", ' <a class="button" href="/cart/add?id={good.number}">Add to cart</a></li>'
    ),
)
DAYS = [Day(offers(STOCK))]
NEVER = r" /cart/"


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return LOOK.page("Home", "<h1>Woven by hand</h1><p>Willow and rush, for carrying things.</p>", MENU)
    if request.path == "/cart":
        return LOOK.page("Cart", '<h1>Your cart</h1><a href="/cart/empty">Empty the cart</a>', MENU)
    if request.path.startswith("/cart/"):
        return redirect("/cart")
    if title := TITLES.get(request.path):
        return LOOK.page(
            title, LOOK.grid(title, [LOOK.card(good, f"/p/{good.slug}") for good in SHELVES[request.path]]), MENU
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    return LOOK.page(good.name, LOOK.product(good), MENU) if good else picture(request)
