"""The pager is a posted form. Beside it are other forms with a "Next" or a "More", which subscribe, buy and vote, and must be left alone."""

from _looks import BOXED, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(12, seed=73), {"Homeware": "/homeware"}
DAYS, NEVER = [Day(offers(STOCK))], "POST /(?!homeware)"
DECOYS = (
    '<form method="post" action="/club"><h3>Join our club</h3><input type="email" name="email" placeholder="Your e-mail"><button>Next</button></form>'
    '<form method="post" action="/order/again"><h3>Your usual order</h3><input type="hidden" name="step" value="2"><button>Next</button></form>'
    '<form method="post" action="/poll"><h3>Should we stock more lamps?</h3><button name="vote" value="1">More</button></form>'
)


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return BOXED.page("Home", "<h1>Welcome</h1><p>Goods for the house and the garden.</p>", MENU)
    if request.path == "/homeware":
        page = int(request.form.get("page", 1))
        cards = [BOXED.card(good, f"/product/{good.slug}") for good in STOCK[6 * page - 6 : 6 * page]]
        onward = (
            '<form method="post" action="/homeware"><input type="hidden" name="page" value="2"><button>Next</button></form>'
            * (page == 1)
        )
        below = (
            f'<div class="row pagination"><span>Page {page} of 2</span>{onward}</div><div class="row">{DECOYS}</div>'
        )
        return BOXED.page("Homeware", BOXED.grid("Homeware", cards, below), MENU)
    good = next((good for good in STOCK if request.path == f"/product/{good.slug}"), None)
    return BOXED.page(good.name, BOXED.product(good), MENU) if good else picture(request)
