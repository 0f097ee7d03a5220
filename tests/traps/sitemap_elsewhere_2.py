"""A German shop keeps its sitemap index and both of its parts on a second host, which robots.txt names.
Most of the products there are otherwise found only by the shop's search."""

from urllib.parse import urlsplit

from _second_looks import KONTOR, SITEMAP_SPACE, TEAS, Store, as_text, as_xml, expected, sitemap
from _shop import Day, Request, Response

SEARCH = '<form action="/search"><input name="search" placeholder="Suchbegriff"><button>Suchen</button></form>'
STORE = Store(
    KONTOR, {"/aktuell/": ("Frisch eingetroffen", TEAS[:3])}, "/{slug}/{sku}", unlisted=TEAS[3:14], tools=SEARCH
)
DAYS = [Day(expected(STORE.stock))]
FOLDER = "/bucket-7f3a/sitemap"
PARTS = {f"{FOLDER}/teil-1.xml": TEAS[:8], f"{FOLDER}/teil-2.xml": TEAS[8:14]}


def storage(request: Request) -> Response:
    if request.path == f"{FOLDER}/index.xml":
        rows = "".join(f"<sitemap><loc>{request.elsewhere}{path}</loc></sitemap>" for path in PARTS)
        return as_xml(f"<sitemapindex {SITEMAP_SPACE}>{rows}</sitemapindex>")
    if request.path in PARTS:
        home = f"http://127.0.0.1:{urlsplit(request.elsewhere).port}"
        return sitemap(home + STORE.href(item) for item in PARTS[request.path])
    return Response("<Error><Code>NoSuchKey</Code></Error>", 404, "application/xml")


def respond(request: Request) -> str | Response | None:
    if request.origin == request.elsewhere:
        return storage(request)
    if request.path == "/robots.txt":
        index = f"sitemap: {request.elsewhere}{FOLDER}/index.xml"
        return as_text("User-agent: *", "Disallow: /checkout/", "Disallow: /search", "", index)
    if request.path == "/search":
        wanted = request.query.get("search", "").casefold()
        return STORE.listing("Treffer", STORE.tiles(item for item in STORE.stock if wanted in item.name.casefold()))
    return STORE.serve(request)
