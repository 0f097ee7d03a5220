"""Outdoor clothes have buttons for colour and size, and the sizes in which a colour is not made disappear.
Some combinations are made but sold out, and the largest size costs more."""

import json

from _second_looks import GEAR, TARN, Item, Store, offer
from _shop import Day, Offer, Request, Response

STORE = Store(TARN, {"/clothing": ("Clothing", GEAR[:8])}, "/gear/{slug}")
COLOURS, SIZES = ["Navy", "Rust", "Lichen"], ["S", "M", "XL"]
GAPS = [{"Rust XL", "Lichen S"}, {"Navy XL", "Lichen S", "Lichen M"}, {"Rust S", "Rust M", "Lichen XL", "Navy M"}]
NEVER = "POST |/bag/lines"
STYLE = "<style>[aria-checked=true]{background:#222;color:#fff}</style>"
SCRIPT = """
const [shades, fits] = [...document.querySelectorAll('[role=radiogroup]')].map(group => [...group.children]);
const picked = row => row.find(button => button.ariaChecked === 'true');
const pick = (row, button) => row.forEach(other => other.setAttribute('aria-checked', other === button));
const line = fit => lines.find(one => one.a === picked(shades).dataset.v && one.b === fit.dataset.v);
function settle() {
  fits.forEach(fit => fit.hidden = !line(fit));
  if (picked(fits).hidden) pick(fits, fits.find(fit => !fit.hidden));
  show(line(picked(fits)).pence, line(picked(fits)).left > 0);
}
for (const row of [shades, fits]) row.forEach(button => button.onclick = () => { pick(row, button); settle(); });
settle();"""


def made(item: Item) -> dict[tuple[str, str], tuple[int, bool]]:
    place = GEAR.index(item)
    return {
        (colour, size): (item.cents + 600 * (size == "XL"), not (place % 4 == 0 and (colour, size) == ("Rust", "M")))
        for colour in COLOURS
        for size in SIZES
        if f"{colour} {size}" not in GAPS[place % 3]
    }


def whole(item: Item) -> Offer:
    return offer(item.cents, variants={" ".join(pair): offer(*state) for pair, state in made(item).items()})


DAYS = [Day({item.name: whole(item) for item in STORE.stock})]


def group(title: str, names: list[str]) -> str:
    buttons = "".join(
        f'<button type="button" role="radio" aria-checked="{json.dumps(not n)}" data-v="v{n}">{name}</button>'
        for n, name in enumerate(names)
    )
    return f'<h2 class="text-sm">{title}</h2><div role="radiogroup" aria-label="{title}">{buttons}</div>'


def respond(request: Request) -> str | Response | None:
    if item := STORE.at(request.path):
        lines = [
            {"a": f"v{COLOURS.index(colour)}", "b": f"v{SIZES.index(size)}", "pence": cents, "left": 7 * stocked}
            for (colour, size), (cents, stocked) in made(item).items()
        ]
        script = f"<script>const lines = {json.dumps(lines)};{TARN.show_script()}{SCRIPT}</script>"
        return STORE.product(item, group("Colour", COLOURS) + group("Size", SIZES), script, STYLE)
    return STORE.serve(request)
