"""A French shop sells trainers under `/baskets`, wickerwork under `/paniers` and trolleys under `/caddie`.
Its true cart is `/panier`, and each card has a link that fills it."""

from _second_looks import COMPTOIR, Item, Store, expected, items, link
from _shop import Day, Request, Response

GOODS = items(
    61,
    """Basket en toile écrue=5900; Basket montante marine=7200; Basket de cuir blanc=9500; Basket enfant à lacets=3900;
    Panier de marché=4200; Panier à bûches=7800; Panier pique-nique=6450!; Panier à linge=5500;
    Caddie pliant rayé=4990; Caddie en osier=8900; Caddie isotherme=6290""",
)
AISLES = {"/baskets": ("Baskets", GOODS[:4]), "/paniers": ("Paniers", GOODS[4:8]), "/caddie": ("Caddies", GOODS[8:])}
STORE = Store(COMPTOIR, AISLES, "/{slug}")
HOMES = {item: f"{path}/{item.id}-{item.slug}.html" for path, (_, goods) in AISLES.items() for item in goods}
DAYS = [Day(expected(GOODS))]
NEVER = r"POST |/panier\?add="


def card(item: Item) -> str:
    quick = link(f"/panier?add=1&id_product={item.id}", "Ajouter au panier", 'class="btn"')
    return COMPTOIR.tile(item, HOMES[item], extra=quick if item.stocked else "")


def respond(request: Request) -> str | Response | None:
    if request.path in AISLES:
        title, goods = AISLES[request.path]
        return STORE.listing(title, map(card, goods))
    for item, path in HOMES.items():
        if request.path == path:
            return STORE.product(item)
    return STORE.serve(request)
