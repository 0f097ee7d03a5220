"""German teas have two groups of radio buttons, for weight and packing, and the surcharges of both add to the price.
On the second day the tin of one tea costs more."""

from _second_looks import KONTOR, TEAS, Item, Store, offer
from _shop import Change, Day, Offer, Request, Response

STORE = Store(KONTOR, {"/tee/": ("Loser Tee", [*TEAS[:6], *TEAS[7:9]])}, "/{slug}/{sku}")
NEVER = "POST |/line-item/"


def groups(item: Item, day: int) -> dict[str, dict[str, int]]:
    tin = 450 if day and item == TEAS[2] else 320
    return {"Menge": {"100 g": 0, "250 g": item.cents + 110}, "Verpackung": {"Tüte": 0, "Schmuckdose": tin}}


def variants(item: Item, day: int) -> dict[str, Offer]:
    weights, packs = groups(item, day).values()
    return {
        f"{weight} {pack}": offer(item.cents + weights[weight] + packs[pack]) for weight in weights for pack in packs
    }


DEARER = tuple(
    Change("price", TEAS[2].name, one.price, name) for name, one in variants(TEAS[2], 1).items() if "dose" in name
)
DAYS = [
    Day({item.name: offer(item.cents, variants=variants(item, day)) for item in STORE.stock}, DEARER if day else ())
    for day in range(2)
]


def radios(title: str, choices: dict[str, int]) -> str:
    rows = ""
    for n, (name, cents) in enumerate(choices.items()):
        note = f' <small class="aufpreis">Aufpreis: +{KONTOR.money(cents)}</small>' if cents else ""
        rows += f"""<div class="form-check"><input type="radio" id="{title}{n}" name="option[{title}]" value="{n}"
{"" if n else "checked"}> <label for="{title}{n}">{name}{note}</label></div>"""
    return f"<fieldset><legend>{title}</legend>{rows}</fieldset>"


def respond(request: Request) -> str | Response | None:
    if item := STORE.at(request.path):
        return STORE.product(item, "".join(radios(*group) for group in groups(item, request.day).items()))
    return STORE.serve(request)
