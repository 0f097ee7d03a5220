"""Choosing a colour swatch in a French shop posts a query and redraws the price and the stock line from the answer.
On the second day one colour is dearer, and another is in stock again."""

from _second_looks import COMPTOIR, LINEN, Item, Store, as_json, number, offer
from _shop import Change, Day, Offer, Request, Response

STORE = Store(COMPTOIR, {"/3-maison": ("La maison", [*LINEN[:4], *LINEN[8:12]])}, "/{id}-{slug}.html")
SWATCHES = {"Naturel": "#dcb", "Indigo": "#347", "Safran": "#da3"}
NEVER = "POST /panier"
STYLE = """<style>.nuancier{display:flex;gap:10px;list-style:none;padding:0}.input-color{position:absolute;opacity:0}
.color{display:block;width:34px;height:34px;border-radius:50%;cursor:pointer}:checked+.color{outline:2px solid #222}
.sr-only{position:absolute;width:1px;height:1px;overflow:hidden}</style>"""
SCRIPT = """<script>const fiche = document.getElementById('add-to-cart-or-refresh');
fiche.addEventListener('change', async () => {
  const body = new URLSearchParams(new FormData(fiche));
  const reponse = await (await fetch('/index.php?controller=product&action=refresh', {method: 'POST', body})).json();
  document.querySelector('.current-price-value').innerHTML = reponse.prix;
  document.getElementById('product-availability').innerHTML = reponse.message;
  document.getElementById('teinte').innerHTML = reponse.teinte;
  fiche.querySelector('.add-to-cart').disabled = reponse.bloque;
});</script>"""


def state(item: Item, colour: str, day: int) -> tuple[int, bool]:
    cents = item.cents + {"Naturel": 0, "Indigo": 400, "Safran": 250}[colour]
    if day and (item, colour) == (LINEN[2], "Indigo"):
        cents += 300
    return cents, (item, colour) != (LINEN[9], "Indigo") and (day > 0 or (item, colour) != (LINEN[0], "Safran"))


def catalogue(day: int) -> dict[str, Offer]:
    return {
        item.name: offer(item.cents, variants={colour: offer(*state(item, colour, day)) for colour in SWATCHES})
        for item in STORE.stock
    }


CHANGES = (
    Change("price", LINEN[2].name, "41.90", "Indigo"),
    Change("availability", LINEN[0].name, "InStock", "Safran"),
)
DAYS = [Day(catalogue(0)), Day(catalogue(1), CHANGES)]


def respond(request: Request) -> str | Response | None:
    if request.path == "/index.php" and (item := STORE.with_id(request.form.get("id_product"))):
        colour = list(SWATCHES)[number(request.form.get("group[3]"), 0) % 3]
        cents, stocked = state(item, colour, request.day)
        shown = {"prix": COMPTOIR.money(cents), "message": COMPTOIR.stock(stocked)}
        return as_json(shown | {"teinte": colour, "bloque": not stocked})
    if item := STORE.at(request.path):
        dots = "".join(
            f"""<li><label title="{name}"><input class="input-color" type="radio" name="group[3]" value="{n}"
{"checked" if n == 30 else ""}><span class="color" style="background:{paint}"><span class="sr-only">{name}</span></span>
</label></li>"""
            for n, (name, paint) in enumerate(SWATCHES.items(), 30)
        )
        label = '<span class="control-label">Couleur : <b id="teinte">Naturel</b></span>'
        controls = f'<div class="product-variants">{label}<ul class="nuancier">{dots}</ul></div>'
        return STORE.product(item, controls, SCRIPT, STYLE)
    return STORE.serve(request)
