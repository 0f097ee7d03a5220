"""A German shop puts a session token into the path of each link, and issues another with every page.
Any token, or none, gives the same content."""

import re
from dataclasses import replace
from hashlib import sha256
from itertools import count

from _second_looks import KONTOR, TEAS, Store, expected
from _shop import Day, Request, Response

STORE = Store(KONTOR, {"/tee.htm": ("Tee", TEAS[:7]), "/zubehoer.htm": ("Zubehör", TEAS[10:15])}, "/artikel/{slug}.htm")
DAYS = [Day(expected(STORE.stock))]
MOST_REQUESTS = 60  # There are 17 different pages.
VISITS = count(1)


def respond(request: Request) -> str | Response | None:
    path = re.sub(r"^/kontor/[0-9A-F]{24}(?=/)", "", request.path)
    if item := STORE.at(path):
        others = [other for other in STORE.stock if other.id > item.id][:2] or TEAS[:2]
        page = STORE.product(item, after=f"<h2>Kunden kauften auch</h2>{KONTOR.grid(STORE.tiles(others))}")
    else:
        page = STORE.serve(replace(request, path=path))
    if not isinstance(page, str):
        return page
    token = sha256(str(next(VISITS)).encode()).hexdigest()[:24].upper()
    return page.replace('<a href="/', f'<a href="/kontor/{token}/')
