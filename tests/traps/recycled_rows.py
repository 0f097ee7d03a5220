"""The list is virtual: it has its full height from the start, but only the rows in view are in the page, and the rest are removed."""

import json

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(14, seed=116), {"All products": "/shop"}
DAYS = [Day(offers(STOCK))]
STYLE = "<style>.products{display:block;box-sizing:border-box}.card{height:360px}</style>"
SCRIPT = """<script>fetch('/api/rows').then(response => response.json()).then(rows => {
  const list = document.querySelector('.products');
  list.style.height = rows.length * 360 + 'px';
  function draw() {
    const first = Math.max(0, Math.floor(-list.getBoundingClientRect().top / 360));
    list.style.paddingTop = first * 360 + 'px';
    list.innerHTML = rows.slice(first, first + Math.ceil(innerHeight / 360) + 1).join('');
  }
  addEventListener('scroll', draw);
  addEventListener('resize', draw);
  draw();
});</script>"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/shop":
        return PLAIN.page("All products", PLAIN.grid("All products", [], SCRIPT), MENU, head=STYLE)
    if request.path == "/api/rows":
        return Response(
            json.dumps([PLAIN.card(good, f"/p/{good.slug}") for good in STOCK]), content_type="application/json"
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    return PLAIN.page(good.name, PLAIN.product(good), MENU) if good else picture(request)
