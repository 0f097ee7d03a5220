"""Each product links to its own review form, question form, page to print, and a redirect that counts clicks. None is a product or leads to one."""

from _looks import BOXED, goods, offers, picture
from _shop import Day, Request, Response, redirect

STOCK, MENU = goods(14, seed=132), {"Homeware": "/homeware"}
ACTS = {
    "write-review": "Write a review",
    "ask-a-question": "Ask a question",
    "print": "Print this page",
    "click": "About the maker",
}
DAYS = [Day(offers(STOCK))]
MOST_REQUESTS = 45  # the catalogue is 16 pages, and these links are 56 more


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return BOXED.page("Home", "<h1>Welcome</h1><p>Goods for the house and the garden.</p>", MENU)
    if request.path == "/homeware":
        return BOXED.page(
            "Homeware", BOXED.grid("Homeware", [BOXED.card(good, f"/product/{good.slug}") for good in STOCK]), MENU
        )
    if request.path == "/makers":
        return BOXED.page("Our makers", "<h1>Our makers</h1><p>Small workshops, all within a day's drive.</p>", MENU)
    if (act := request.path[1:]) in ACTS and (
        good := next((good for good in STOCK if request.query.get("product") == str(good.number)), None)
    ):
        if act == "click":
            return redirect("/makers")
        summary = f'<img src="/media/p{good.number}.svg" width="300" height="300" alt="{good.name}"><p class="amount">{BOXED.money(good.price)}</p>'
        if act == "print":
            return f"<!DOCTYPE html><meta charset='utf-8'><title>{good.name}</title><h1>{good.name}</h1>{summary}<p>Product code: WW{good.number}</p>"
        form = '<form method="post"><p><label>Your name <input name="name"></label></p><textarea name="text"></textarea><button>Send</button></form>'
        return BOXED.page(
            ACTS[act], f'<h1>{ACTS[act]}: {good.name}</h1>{summary}{form}<a href="/product/{good.slug}">Back</a>', MENU
        )
    if good := next((good for good in STOCK if request.path == f"/product/{good.slug}"), None):
        links = "".join(f'<li><a href="/{act}?product={good.number}">{label}</a></li>' for act, label in ACTS.items())
        return BOXED.page(good.name, BOXED.product(good, below=f"<ul>{links}</ul>"), MENU)
    return picture(request)
