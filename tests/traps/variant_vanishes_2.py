"""On the second day a Dutch shop drops a colour of one product and adds a colour to another.
On the third day the dropped colour returns, and on the fourth nothing changes."""

import json
from html import escape

from _second_looks import BIKE, WINKEL, Item, Store, offer
from _shop import Change, Day, Offer, Request, Response

STORE = Store(WINKEL, {"/winkel/": ("Winkel", [*BIKE[:5], *BIKE[8:11]])}, "/product/{slug}/")
EXTRA = {"Zwart": 0, "Zilver": 200, "Oranje": 350, "Mintgroen": 500}
DROPS, GAINS = BIKE[4], BIKE[0]
NEVER = "POST "
SCRIPT = """
const keuze = document.getElementById('pa_kleur');
keuze.addEventListener('change', () => {
  const alle = JSON.parse(keuze.closest('.variations_form').dataset.product_variations);
  const gekozen = alle.find(een => een.attributes.attribute_pa_kleur === keuze.value);
  show(Math.round(gekozen.display_price * 100), gekozen.is_in_stock);
});"""


def colours(item: Item, day: int) -> dict[str, int]:
    names = ["Zwart", "Oranje"] if (item, day) == (DROPS, 1) else ["Zwart", "Zilver", "Oranje"]
    if item == GAINS and day:
        names.insert(1, "Mintgroen")
    return {name: item.cents + EXTRA[name] for name in names}


def whole(item: Item, day: int) -> Offer:
    return offer(item.cents, variants={name: offer(cents) for name, cents in colours(item, day).items()})


CHANGES = [
    (),
    (Change("gone", DROPS.name, variant="Zilver"), Change("new", GAINS.name, variant="Mintgroen")),
    (Change("back", DROPS.name, variant="Zilver"),),
    (),
]
DAYS = [Day({item.name: whole(item, day) for item in STORE.stock}, changes) for day, changes in enumerate(CHANGES)]


def respond(request: Request) -> str | Response | None:
    item = STORE.at(request.path)
    if not item:
        return STORE.serve(request)
    prices = colours(item, request.day)
    data = [
        {
            "variation_id": item.id * 10 + list(EXTRA).index(name),
            "attributes": {"attribute_pa_kleur": name.lower()},
            "display_price": cents / 100,
            "is_in_stock": True,
            "sku": "",
        }
        for name, cents in prices.items()
    ]
    options = "".join(f'<option value="{name.lower()}">{name}</option>' for name in prices)
    controls = f"""<div class="variations_form" data-product_variations="{escape(json.dumps(data))}">
<table class="variations"><tr><th><label for="pa_kleur">Kleur</label></th>
<td><select id="pa_kleur" name="attribute_pa_kleur">{options}</select></td></tr></table></div>"""
    return STORE.product(item, controls, f"<script>{WINKEL.show_script()}{SCRIPT}</script>")
