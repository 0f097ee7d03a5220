"""From the second day on, a German shop shows Swiss francs in place of euros, which is no change of price.
One article sells out that day, and on the third day one price in francs really rises."""

from dataclasses import replace

from _second_looks import KONTOR, TEAS, Store, expected
from _shop import Change, Day, Request, Response

EUROS = TEAS[7:16]
FRANCS = [replace(item, cents=item.cents * 96 // 500 * 5, stocked=item.stocked and item != TEAS[11]) for item in EUROS]
RAISED = [replace(item, cents=4850) if item.id == TEAS[9].id else item for item in FRANCS]
DAYS = [
    Day(expected(EUROS)),
    Day(expected(FRANCS), (Change("availability", TEAS[11].name, "OutOfStock"),)),
    Day(expected(RAISED), (Change("price", TEAS[9].name, "48.50"),)),
]
SWISS = replace(KONTOR, money_form="CHF\u00a0{}", comma=False)


def respond(request: Request) -> str | Response | None:
    aisles = {"/sortiment/": ("Sortiment", (EUROS, FRANCS, RAISED)[request.day])}
    return Store(SWISS if request.day else KONTOR, aisles, "/{slug}/{sku}").serve(request)
