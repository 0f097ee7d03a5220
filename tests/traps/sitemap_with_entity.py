"""Midway through the sitemap an address has a bare `&`. The products after it are linked from nowhere else."""

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(12, seed=124), {"New in": "/new"}
DAYS = [Day(offers(STOCK))]
PATHS = [
    *(f"/p/{good.slug}" for good in STOCK[:6]),
    "/new?view=grid&limit=24",
    *(f"/p/{good.slug}" for good in STOCK[6:]),
]


def respond(request: Request) -> str | Response | None:
    if request.path == "/robots.txt":
        return Response(
            f"User-agent: *\nDisallow: /cart\nSitemap: {request.origin}/sitemap.xml\n", content_type="text/plain"
        )
    if request.path == "/sitemap.xml":
        entries = "".join(f"<url><loc>{request.origin}{path}</loc></url>\n" for path in PATHS)
        return Response(
            f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>',
            content_type="application/xml",
        )
    if request.path == "/":
        return PLAIN.page("Home", "<h1>Things for the home</h1><p>Made to last.</p>", MENU)
    if request.path == "/new":
        return PLAIN.page(
            "New in", PLAIN.grid("New in", [PLAIN.card(good, f"/p/{good.slug}") for good in STOCK[:4]]), MENU
        )
    good = next((good for good in STOCK if request.path == f"/p/{good.slug}"), None)
    return PLAIN.page(good.name, PLAIN.product(good), MENU) if good else picture(request)
