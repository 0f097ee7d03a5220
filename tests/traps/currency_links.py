"""Links in the header switch the currency: they set a cookie and redirect back. The prices in pounds, which a new visitor sees, are right."""

from dataclasses import replace
from decimal import Decimal

from _looks import BOXED, goods, offers, picture
from _shop import Day, Request, Response, redirect

STOCK, MENU = goods(10, seed=103), {"Kitchen": "/kitchen", "Garden": "/garden"}
SHELVES = {"/kitchen": STOCK[:5], "/garden": STOCK[5:]}
RATES = {"GBP": ("£", "1"), "EUR": ("€", "1.17"), "USD": ("$", "1.31")}
DAYS = [Day(offers(STOCK))]


def respond(request: Request) -> str | Response | None:
    if request.path == "/currency" and request.query.get("code") in RATES:
        return redirect(request.query.get("back", "/"), **{"Set-Cookie": f"currency={request.query['code']}; Path=/"})
    sign, rate = RATES[request.cookies.get("currency", "GBP")]
    look, shown = (
        replace(BOXED, sign=sign),
        {good: replace(good, price=f"{Decimal(good.price) * Decimal(rate):.2f}") for good in STOCK},
    )
    links = "".join(
        f'<li><a href="/currency?code={code}&amp;back={request.path}">{RATES[code][0]} {code}</a></li>'
        for code in RATES
    )
    top = f'<nav id="currencies"><ul>{links}</ul></nav>'
    if request.path == "/":
        return look.page("Home", "<h1>Welcome</h1><p>We deliver worldwide.</p>", MENU, top=top)
    if request.path in SHELVES:
        title, cards = (
            request.path[1:].title(),
            [look.card(shown[good], f"/product/{good.slug}") for good in SHELVES[request.path]],
        )
        return look.page(title, look.grid(title, cards), MENU, top=top)
    good = next((good for good in STOCK if request.path == f"/product/{good.slug}"), None)
    return look.page(good.name, look.product(shown[good]), MENU, top=top) if good else picture(request)
