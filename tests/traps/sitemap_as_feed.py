"""robots.txt names two sitemaps, an RSS feed and a plain-text list, as the protocol allows. Each has products that are linked from nowhere else."""

from _looks import BOXED, goods, offers, picture
from _shop import Day, Request, Response

STOCK, MENU = goods(12, seed=125), {"Bestsellers": "/bestsellers"}
DAYS = [Day(offers(STOCK))]


def respond(request: Request) -> str | Response | None:
    if request.path == "/robots.txt":
        rules = f"User-agent: *\nDisallow: /checkout/\nSitemap: {request.origin}/latest.rss\nSitemap: {request.origin}/urllist.txt\n"
        return Response(rules, content_type="text/plain")
    if request.path == "/latest.rss":
        items = "".join(
            f"<item><title>{good.name}</title><link>{request.origin}/product/{good.slug}</link></item>"
            for good in STOCK[7:]
        )
        channel = f"<title>{BOXED.shop}</title><link>{request.origin}/</link><description>Our latest products</description>{items}"
        return Response(
            f'<?xml version="1.0"?><rss version="2.0"><channel>{channel}</channel></rss>',
            content_type="application/rss+xml",
        )
    if request.path == "/urllist.txt":
        return Response(
            "".join(f"{request.origin}/product/{good.slug}\n" for good in STOCK[:7]),
            content_type="text/plain; charset=utf-8",
        )
    if request.path == "/":
        return BOXED.page("Home", "<h1>Welcome</h1><p>Goods for the house and the garden.</p>", MENU)
    if request.path == "/bestsellers":
        return BOXED.page(
            "Bestsellers",
            BOXED.grid("Bestsellers", [BOXED.card(good, f"/product/{good.slug}") for good in STOCK[:4]]),
            MENU,
        )
    good = next((good for good in STOCK if request.path == f"/product/{good.slug}"), None)
    return BOXED.page(good.name, BOXED.product(good), MENU) if good else picture(request)
