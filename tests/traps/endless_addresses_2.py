"""A German shop has a calendar of tastings that runs on for ever, and a list that always offers a next page.
Neither holds any product beyond the ten in the range."""

import re

from _second_looks import KONTOR, TEAS, Store, expected, link, number
from _shop import Day, Request, Response

STORE = Store(
    KONTOR,
    {"/sortiment/": ("Sortiment", TEAS[2:12])},
    "/{slug}/{sku}",
    more_links={"/termine/2025/03/": "Verkostungen"},
)
DAYS = [Day(expected(STORE.stock))]
MOST_REQUESTS = 150  # The shop proper has 15 pages.


def calendar(year: int, month: int, day: str | None) -> str:
    def address(step: int) -> str:
        other_year, other_month = divmod(year * 12 + month - 1 + step, 12)
        return f"/termine/{other_year}/{other_month + 1:02}/"

    if day:
        text = f"<p>An diesem Tag ist keine Verkostung geplant.</p>{link(address(0), 'Zur Monatsübersicht')}"
        return STORE.prose(f"Termine am {day}.{month:02}.{year}", text)
    days = "".join(f"<li>{link(f'{address(0)}{n:02}/', f'{n}.{month}.{year}')}</li>" for n in (7, 14, 21, 28))
    steps = f"{link(address(-1), '« Voriger Monat')} {link(address(1), 'Nächster Monat »')}"
    return STORE.prose(f"Verkostungen {month:02}/{year}", f"<ul>{days}</ul>{steps}")


def respond(request: Request) -> str | Response | None:
    if found := re.fullmatch(r"/termine/(\d{1,6})/(\d\d)/(?:(\d\d)/)?", request.path):
        return calendar(int(found[1]), int(found[2]), found[3])
    if request.path == "/sortiment/":
        page = max(1, number(request.query.get("p"), 1))
        shown = STORE.stock[min(page, 2) * 5 - 5 :][:5]
        onward = link(f"/sortiment/?p={page + 1}", "Nächste Seite", 'rel="next"')
        return STORE.listing("Sortiment", STORE.tiles(shown), after=f"<nav>Seite {page} {onward}</nav>")
    return STORE.serve(request)
