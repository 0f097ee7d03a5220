"""A German tea shop lets the visitor pick a branch, which then decides the range, the stock and the prices.
The online range that a new visitor sees is the right one."""

from dataclasses import replace

from _second_looks import KONTOR, TEAS, Item, Store, expected, link
from _shop import Day, Request, Response, redirect

STORE = Store(KONTOR, {"/tee/": ("Tee", TEAS[:7]), "/zubehoer/": ("Zubehör", TEAS[9:14])}, "/{slug}/{sku}")
BRANCHES = {"online": "Onlineshop", "emden": "Emden", "norderney": "Norderney", "aurich": "Aurich"}
DAYS = [Day(expected(STORE.stock))]


def range_of(branch: str, goods: list[Item]) -> list[Item]:
    step = list(BRANCHES).index(branch)
    if not step:
        return goods
    kept = [item for n, item in enumerate(goods) if n % 3 != step - 1]
    return [replace(item, cents=item.cents + 40 * step, stocked=n != 1) for n, item in enumerate(kept)]


def respond(request: Request) -> str | Response | None:
    if (wanted := request.path.removeprefix("/mein-kontor/")) in BRANCHES:
        return redirect("/", 303, **{"Set-Cookie": f"kontor={wanted}; Path=/; Max-Age=2592000"})
    branch = request.cookies["kontor"] if request.cookies.get("kontor") in BRANCHES else "online"
    others = " | ".join(link(f"/mein-kontor/{key}", name) for key, name in BRANCHES.items() if key != branch)
    tools = f'<div class="header-pickup">Sie kaufen ein: <strong>{BRANCHES[branch]}</strong><br>{others}</div>'
    aisles = {path: (title, range_of(branch, goods)) for path, (title, goods) in STORE.aisles.items()}
    store = replace(STORE, aisles=aisles, tools=tools)
    if STORE.at(request.path) and not store.at(request.path):
        return store.prose("Nicht in dieser Filiale", "Bitte wählen Sie oben eine andere Filiale.")
    return store.serve(request)
