"""Links in the header choose a branch, set a cookie and change every price from then on. The default branch's prices are right."""

from decimal import Decimal

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK = goods(10, seed=101)
SHELVES, MENU = (
    {"/shop/kitchen": STOCK[:5], "/shop/living": STOCK[5:]},
    {"Kitchen": "/shop/kitchen", "Living": "/shop/living"},
)
SURCHARGES = {"central": Decimal(0), "north": Decimal("2.25"), "harbour": Decimal("4.75")}
DAYS = [Day(offers(STOCK))]


def respond(request: Request) -> str | Response | None:
    branch = request.query.get("branch") or request.cookies.get("branch", "central")
    prices = {good: PLAIN.money(str(Decimal(good.price) + SURCHARGES.get(branch, 0))) for good in STOCK}
    links = " ".join(f'<a href="?branch={name}">{name.title()}</a>' for name in SURCHARGES if name != branch)
    if request.path == "/":
        title, body = "Home", "<h1>Things for the home</h1><p>Collect today from your branch.</p>"
    elif request.path in SHELVES:
        title = request.path.split("/")[-1].title()
        body = PLAIN.grid(
            title,
            [
                PLAIN.card(good, f"/p/{good.slug}").replace(PLAIN.money(good.price), prices[good])
                for good in SHELVES[request.path]
            ],
        )
    elif good := next((good for good in STOCK if request.path == f"/p/{good.slug}"), None):
        title, body = good.name, PLAIN.product(good, prices[good])
    else:
        return picture(request)
    page = PLAIN.page(
        title, body, MENU, top=f'<nav class="branches">Your branch: <b>{branch.title()}</b>. Change to {links}</nav>'
    )
    return Response(page, headers={"Set-Cookie": f"branch={branch}; Path=/"} if "branch" in request.query else {})
