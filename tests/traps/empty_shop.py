"""The home page answers 200 with "Opening soon", and there is no product. A crawl that finds nothing must not call that a whole catalogue."""

from _looks import PLAIN, picture
from _shop import Day, Request, Response

MENU = {"About us": "/about"}
DAYS = [Day({}, is_complete=False)]
HOME = (
    '<h1>Opening soon</h1><img src="/img/shopfront.svg" width="400" height="400" alt="">'
    "<p>We are putting the last things on the shelves. Leave your address, and we will tell you when the doors open.</p>"
    '<form method="post" action="/newsletter"><input type="email" name="email" aria-label="Email"><button>Notify me</button></form>'
)


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return PLAIN.page("Opening soon", HOME, MENU)
    if request.path == "/about":
        return PLAIN.page(
            "About us", "<h1>About us</h1><p>We choose things for the home that are made to last.</p>", MENU
        )
    return picture(request)
