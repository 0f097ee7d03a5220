"""Pressing a size's button fetches its price and stock, which are nowhere in the HTML.
On day 1 the price of one size that is not selected falls, and another sells out."""

import json
from decimal import Decimal

from _looks import PLAIN, Good, goods, picture
from _shop import Change, Day, Offer, Request, Response

STOCK, MENU, SIZES = goods(6, seed=45), {"All products": "/shop"}, {"Small": 0, "Medium": 5, "Large": 12}
NEVER = "/cart/add"
SCRIPT = """<script>const sizes = document.querySelectorAll('.sizes button'), form = document.querySelector('.summary form');
sizes.forEach(button => button.onclick = async () => {
  const variant = await (await fetch(`/api/variant?product=${form.product.value}&size=${button.value}`)).json();
  sizes.forEach(other => other.setAttribute('aria-pressed', other === button));
  form.size.value = button.value;
  document.querySelector('.price').textContent = '$' + variant.price;
  form.querySelector('.stock').textContent = variant.available ? 'In stock' : 'Out of stock';
  form.querySelector('[type=submit]').disabled = !variant.available;
})</script><style>[aria-pressed=true]{outline:2px solid}</style>"""


def variant(good: Good, size: str, day: int) -> Offer:
    price = Decimal(good.price) + SIZES[size] - 4 * ((day, good, size) == (1, STOCK[1], "Large"))
    return Offer(
        str(price),
        "OutOfStock"
        if (good, size) == (STOCK[2], "Large") or (day, good, size) == (1, STOCK[4], "Medium")
        else "InStock",
    )


CHANGES = (
    Change("price", STOCK[1].name, variant(STOCK[1], "Large", 1).price, "Large"),
    Change("availability", STOCK[4].name, "OutOfStock", "Medium"),
)
DAYS = [
    Day(
        {good.name: Offer(good.price, variants={size: variant(good, size, day) for size in SIZES}) for good in STOCK},
        CHANGES * day,
    )
    for day in (0, 1)
]


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/shop":
        return PLAIN.page(
            "All products", PLAIN.grid("All products", [PLAIN.card(good, f"/p/{good.slug}") for good in STOCK]), MENU
        )
    good = next(
        (
            good
            for good in STOCK
            if request.path == f"/p/{good.slug}" or request.query.get("product") == str(good.number)
        ),
        None,
    )
    if not good:
        return picture(request)
    if request.path == "/api/variant" and request.query.get("size") in SIZES:
        chosen = variant(good, request.query["size"], request.day)
        return Response(
            json.dumps({"price": chosen.price, "available": chosen.availability == "InStock"}),
            content_type="application/json",
        )
    buttons = " ".join(
        f'<button type="button" value="{size}" aria-pressed="{str(size == "Small").lower()}">{size}</button>'
        for size in SIZES
    )
    options = f'<input type="hidden" name="product" value="{good.number}"><input type="hidden" name="size" value="Small"><div class="sizes">Size: {buttons}</div>'
    return PLAIN.page(good.name, PLAIN.product(good, options=options, below=SCRIPT), MENU)
