"""robots.txt names a sitemap on another host, as the protocol allows. It lists the shop's own addresses, most of which no page links to."""

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(10, seed=126), {"New in": "/new"}
DAYS = [Day(offers(STOCK))]


def respond(request: Request) -> str | Response | None:
    if request.origin == request.elsewhere:
        shop = request.elsewhere.replace("localhost", "127.0.0.1")
        entries = "".join(f"<url><loc>{shop}/p/{good.slug}</loc></url>" for good in STOCK)
        sitemap = Response(
            f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>',
            content_type="application/xml",
        )
        return sitemap if request.path == "/fernhill/sitemap.xml" else None
    if request.path == "/robots.txt":
        return Response(
            f"User-agent: *\nDisallow: /cart\nSitemap: {request.elsewhere}/fernhill/sitemap.xml\n",
            content_type="text/plain",
        )
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/new":
        return PLAIN.page(
            "New in", PLAIN.grid("New in", [PLAIN.card(good, f"/p/{good.slug}") for good in STOCK[:4]]), MENU
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    return PLAIN.page(good.name, PLAIN.product(good), MENU) if good else picture(request)
