"""There are drop-downs for colour and size, and a script leaves only the sizes in which the chosen colour is made."""

import json

from _looks import PLAIN, goods, picture
from _shop import Day, Offer, Request, Response

STOCK, MENU, SIZES = goods(6, seed=47), {"All products": "/shop"}, ["Small", "Medium", "Large"]
RANGES = [{"Red": SIZES, "Blue": SIZES[:2], "Green": SIZES[2:]}, {"Red": SIZES[:1], "Blue": SIZES[1:], "Green": SIZES}]
MADE = {good: RANGES[good.number % 2] for good in STOCK}
VARIANTS = {
    good: {f"{colour} {size}": Offer(good.price) for colour, sizes in MADE[good].items() for size in sizes}
    for good in STOCK
}
DAYS = [Day({good.name: Offer(good.price, variants=VARIANTS[good]) for good in STOCK})]
NEVER = "/cart/add"
SCRIPT = """const colour = document.querySelector('#colour'), size = document.querySelector('#size');
colour.onchange = () => size.replaceChildren(...made[colour.value].map(name => new Option(name)));
colour.onchange();"""


def select(label: str, names: list[str]) -> str:
    choices = "".join(f"<option>{name}</option>" for name in names)
    return f'<p><label for="{label.lower()}">{label}</label> <select id="{label.lower()}" name="{label.lower()}">{choices}</select></p>'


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
    options, script = (
        select("Colour", list(MADE[good])) + select("Size", SIZES),
        f"<script>const made = {json.dumps(MADE[good])};{SCRIPT}</script>",
    )
    return PLAIN.page(good.name, PLAIN.product(good, options=options, below=script), MENU)
