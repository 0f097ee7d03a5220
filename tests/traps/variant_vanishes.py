"""On day 1 one size of a product is taken out of its embedded data and its drop-down. It is not reported again on day 2."""

import json
from decimal import Decimal

from _looks import PLAIN, Good, goods, picture
from _shop import Change, Day, Offer, Request, Response

STOCK, MENU, SIZES = goods(6, seed=49), {"All products": "/shop"}, {"Small": 0, "Medium": 5, "Large": 12}
NEVER = "/cart/add"
SCRIPT = """document.querySelector('#size').onchange = ({target}) =>
  document.querySelector('.price').textContent = '$' + product.variants[target.selectedIndex].price;"""


def prices(good: Good, day: int) -> dict[str, str]:
    return {
        size: str(Decimal(good.price) + more)
        for size, more in SIZES.items()
        if not (day and (good, size) == (STOCK[2], "Medium"))
    }


def catalogue(day: int) -> dict[str, Offer]:
    return {
        good.name: Offer(good.price, variants={size: Offer(price) for size, price in prices(good, day).items()})
        for good in STOCK
    }


DAYS = [Day(catalogue(0)), Day(catalogue(1), (Change("gone", STOCK[2].name, variant="Medium"),)), Day(catalogue(2))]


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/shop":
        return PLAIN.page(
            "All products", PLAIN.grid("All products", [PLAIN.card(good, f"/p/{good.slug}") for good in STOCK]), MENU
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    if not good:
        return picture(request)
    sizes = prices(good, request.day)
    variants = [
        {"title": size, "sku": f"FH-{good.number}-{size[0]}", "price": price, "available": True}
        for size, price in sizes.items()
    ]
    script = f"<script>const product = {json.dumps({'title': good.name, 'variants': variants})};{SCRIPT}</script>"
    options = f'<label for="size">Size</label> <select id="size" name="size">{"".join(f"<option>{size}</option>" for size in sizes)}</select>'
    return PLAIN.page(good.name, PLAIN.product(good, options=options, below=script), MENU)
