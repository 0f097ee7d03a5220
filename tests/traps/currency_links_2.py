"""Each page of a French linen shop links to itself in other currencies, and the shop remembers the choice.
The euro prices that it starts with are the right ones."""

from dataclasses import replace

from _second_looks import COMPTOIR, LINEN, Store, expected, link
from _shop import Day, Request, Response

STORE = Store(
    COMPTOIR, {"/3-table": ("La table", LINEN[:6]), "/4-chambre": ("La chambre", LINEN[8:13])}, "/{id}-{slug}.html"
)
MONEY = {
    "1": ("Euro", "{}\u00a0€", 100),
    "2": ("Franc suisse", "{}\u00a0CHF", 94),
    "3": ("Dollar canadien", "{}\u00a0$ CA", 149),
}
DAYS = [Day(expected(STORE.stock))]


def respond(request: Request) -> str | Response | None:
    chosen = request.query.get("id_devise") or request.cookies.get("lisette_pref")
    chosen = chosen if chosen in MONEY else "1"
    name, form, rate = MONEY[chosen]
    others = " ".join(link(f"{request.path}?id_devise={key}", row[0]) for key, row in MONEY.items() if key != chosen)
    aisles = {
        path: (title, [replace(item, cents=item.cents * rate // 100) for item in goods])
        for path, (title, goods) in STORE.aisles.items()
    }
    tools = f'<div id="bloc-devises">Devise : <b>{name}</b> {others}</div>'
    page = replace(STORE, theme=replace(COMPTOIR, money_form=form), aisles=aisles, tools=tools).serve(request)
    if isinstance(page, str) and "id_devise" in request.query:
        return Response(page, headers={"Set-Cookie": f"lisette_pref={chosen}; Path=/; HttpOnly"})
    return page
