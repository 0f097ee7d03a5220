"""The shop is one page, and a script draws the list at `#/shop` and each product at an address such as `#/product/101`."""

import json

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(8, seed=119), {"All products": "#/shop"}
DAYS = [Day(offers(STOCK))]
VIEWS = {
    "/": ("Home", "<h1>Things for the home</h1><p>Made to last.</p>"),
    "/shop": (
        "All products",
        PLAIN.grid("All products", [PLAIN.card(good, f"#/product/{good.number}") for good in STOCK]),
    ),
    **{f"/product/{good.number}": (good.name, PLAIN.product(good)) for good in STOCK},
}
SCRIPT = f"""const views = {json.dumps(VIEWS)};
function route() {{
  const [title, body] = views[location.hash.slice(1)] || views['/'];
  document.title = title + ' | {PLAIN.shop}';
  document.querySelector('main').innerHTML = body;
}}
addEventListener('hashchange', route);
route();"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return PLAIN.page("Home", "", MENU, head='<script defer src="/app.js"></script>')
    return Response(SCRIPT, content_type="text/javascript") if request.path == "/app.js" else picture(request)
