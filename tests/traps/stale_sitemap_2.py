"""The sitemap of an outdoor shop is old: it lacks two new products and lists seven addresses that are dead or moved.
Everything on sale is in the lists, so the crawl is complete."""

from _second_looks import GEAR, TARN, Store, as_text, expected, sitemap
from _shop import Day, Request, Response, redirect

STORE = Store(TARN, {"/clothing": ("Clothing", GEAR[:6]), "/kit": ("Kit", GEAR[8:13])}, "/gear/{slug}")
DAYS = [Day(expected(STORE.stock))]
MISSING = {STORE.href(item): status for item, status in zip(GEAR[13:17], (404, 404, 410, 404), strict=True)}
MOVED = {STORE.href(GEAR[6]): "/clothing", STORE.href(GEAR[7]): "/", "/gear/langdale-pullover": STORE.href(GEAR[1])}


def respond(request: Request) -> str | Response | None:
    if request.path == "/robots.txt":
        return as_text("User-agent: *", "Disallow: /bag", f"Sitemap: {request.origin}/sitemap-products.xml")
    if request.path == "/sitemap-products.xml":
        return sitemap(request.origin + path for path in sorted([*map(STORE.href, STORE.stock[:-2]), *MISSING, *MOVED]))
    if request.path in MISSING:
        return Response(STORE.prose("Off the map", "We no longer have that page."), MISSING[request.path])
    if request.path in MOVED:
        return redirect(MOVED[request.path], 301)
    return STORE.serve(request)
