"""A French list counts every colour as an article, so it announces 27 while it has nine products on two pages.
Nothing is missing, and the crawl is complete."""

from _second_looks import COMPTOIR, LINEN, Store, expected, link
from _shop import Day, Request, Response

STORE = Store(COMPTOIR, {"/3-table": ("Linge de maison", [*LINEN[:5], *LINEN[6:10]])}, "/{id}-{slug}.html")
SHADES = ["Écru", "Sauge", "Brique", "Ardoise"]
COLOURS = {item: SHADES[: 2 + n % 3] for n, item in enumerate(STORE.stock)}
DAYS = [Day(expected(STORE.stock))]
NEVER = "POST "


def respond(request: Request) -> str | Response | None:
    if request.path == "/3-table":
        is_second = request.query.get("page") == "2"
        cards = [
            COMPTOIR.tile(item, STORE.href(item), extra=f'<p class="variant-links">{len(COLOURS[item])} coloris</p>')
            for item in (STORE.stock[6:] if is_second else STORE.stock[:6])
        ]
        total = f'<p class="total-products">{sum(map(len, COLOURS.values()))} articles</p>'
        step = link("/3-table", "Précédent") if is_second else link("/3-table?page=2", "Suivant", 'rel="next"')
        return STORE.listing("Linge de maison", cards, total, f'<nav class="pagination">{step}</nav>')
    if item := STORE.at(request.path):
        options = "".join(f'<option value="{n}">{colour}</option>' for n, colour in enumerate(COLOURS[item], 5))
        return STORE.product(item, f'<p><label>Coloris <select name="group[2]">{options}</select></label></p>')
    return STORE.serve(request)
