"""The preselected size of some products is sold out, while their other sizes can be bought.
On day 1 the shop preselects another size, with another price, and nothing has changed."""

import json
from dataclasses import replace
from decimal import Decimal

from _looks import PLAIN, Good, goods, picture
from _shop import Day, Offer, Request, Response

STOCK, MENU, SIZES = goods(6, seed=46), {"All products": "/shop"}, {"Small": 0, "Medium": 5, "Large": 12}
PRESELECTED, NEVER = ["Small", "Medium"], "/cart/add"
SCRIPT = """<script>document.querySelector('#size').onchange = ({target}) => {
  const variant = JSON.parse(document.querySelector('#product-json').text).variants[target.selectedIndex];
  document.querySelector('.price').textContent = '$' + (variant.price / 100).toFixed(2);
  document.querySelector('.stock').textContent = variant.available ? 'In stock' : 'Out of stock';
  Object.assign(target.form.querySelector('button'), {disabled: !variant.available, textContent: variant.available ? 'Add to cart' : 'Sold out'});
}</script>"""


def variant(good: Good, size: str) -> Good:
    return replace(
        good, price=str(Decimal(good.price) + SIZES[size]), is_in_stock=size != "Small" or good.number % 2 == 0
    )


def offer(good: Good, day: int) -> Offer:
    sizes = {
        size: Offer(variant(good, size).price, "InStock" if variant(good, size).is_in_stock else "OutOfStock")
        for size in SIZES
    }
    return Offer(sizes[PRESELECTED[day]].price, variants=sizes)


DAYS = [Day({good.name: offer(good, day) for good in STOCK}) for day in (0, 1)]


def respond(request: Request) -> str | Response | None:
    chosen = PRESELECTED[request.day]
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/shop":
        return PLAIN.page(
            "All products",
            PLAIN.grid("All products", [PLAIN.card(variant(good, chosen), f"/p/{good.slug}") for good in STOCK]),
            MENU,
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    if not good:
        return picture(request)
    variants = [
        {
            "id": good.number * 10 + n,
            "title": size,
            "option1": size,
            "price": int(Decimal(one.price) * 100),
            "available": one.is_in_stock,
        }
        for n, (size, one) in enumerate((size, variant(good, size)) for size in SIZES)
    ]
    data = f'<script type="application/json" id="product-json">{json.dumps({"title": good.name, "options": ["Size"], "variants": variants})}</script>'
    choices = "".join(f"<option{' selected' * (size == chosen)}>{size}</option>" for size in SIZES)
    options = f'<label for="size">Size</label> <select id="size" name="size">{choices}</select>'
    return PLAIN.page(good.name, PLAIN.product(variant(good, chosen), options=options, below=data + SCRIPT), MENU)
