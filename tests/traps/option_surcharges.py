"""A drop-down gives what each size adds to the price or takes off, as in "Large (+$4.50)". On day 1 one surcharge rises."""

from decimal import Decimal

from _looks import PLAIN, Good, goods, picture
from _shop import Change, Day, Offer, Request, Response

STOCK, MENU = goods(6, seed=44), {"All products": "/shop"}
NEVER = "/cart/add"


def surcharges(good: Good, day: int) -> dict[str, Decimal]:
    return {
        "Medium": Decimal(0),
        "Small": Decimal("-2.00"),
        "Large": Decimal("6.00" if day and good == STOCK[3] else "4.50"),
    }


def offer(good: Good, day: int) -> Offer:
    return Offer(
        good.price,
        variants={size: Offer(str(Decimal(good.price) + more)) for size, more in surcharges(good, day).items()},
    )


DAYS = [
    Day({good.name: offer(good, 0) for good in STOCK}),
    Day(
        {good.name: offer(good, 1) for good in STOCK},
        (Change("price", STOCK[3].name, offer(STOCK[3], 1).variants["Large"].price, "Large"),),
    ),
]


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
    labels = [
        f"{size} ({'+' if more > 0 else '-'}${abs(more)})" if more else size
        for size, more in surcharges(good, request.day).items()
    ]
    choices = "".join(f'<option value="{n}">{label}</option>' for n, label in enumerate(labels, 1))
    return PLAIN.page(
        good.name,
        PLAIN.product(good, options=f'<label for="size">Size</label> <select id="size" name="size">{choices}</select>'),
        MENU,
    )
