"""The links to the categories are fetched only when the menu button is pressed. The home page shows four of the twelve products."""

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK = goods(12, seed=123)
SHELVES = {"/shop/kitchen": STOCK[:6], "/shop/living": STOCK[6:]}
DAYS = [Day(offers(STOCK))]
TOP = """<button id="menu" aria-haspopup="true" aria-expanded="false">Menu</button><script>
document.getElementById('menu').addEventListener('click', async event => {
  const isOpen = event.target.ariaExpanded === 'true';
  event.target.ariaExpanded = String(!isOpen);
  document.querySelector('nav ul').innerHTML = isOpen ? '' : await (await fetch('/fragments/menu')).text();
});</script>"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/fragments/menu":
        return "".join(f'<li><a href="{path}">{path.split("/")[-1].title()}</a></li>' for path in SHELVES)
    if shelf := STOCK[::3] if request.path == "/" else SHELVES.get(request.path):
        title = request.path.split("/")[-1].title() or "Our favourites"
        return PLAIN.page(
            title, PLAIN.grid(title, [PLAIN.card(good, f"/p/{good.slug}") for good in shelf]), {}, top=TOP
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    return PLAIN.page(good.name, PLAIN.product(good), {}, top=TOP) if good else picture(request)
