"""The sitemap index has a part for each of `/de/`, `/fr/` and the English at the root, and `hreflang` joins the copies.
There must be one record for each product, in English. Two products are only in the sitemaps."""

from dataclasses import replace

from _looks import PLAIN, goods, offers, picture
from _shop import Day, Request, Response

NAMES = {
    "de": ["Blauer Krug", "Kleine Lampe", "Wolldecke", "Kupferkessel", "Eichenhocker", "Runder Spiegel"],
    "fr": ["Pichet bleu", "Petite lampe", "Plaid en laine", "Bouilloire en cuivre", "Tabouret en chêne", "Miroir rond"],
    "en": ["Blue Jug", "Small Lamp", "Wool Blanket", "Copper Kettle", "Oak Stool", "Round Mirror"],
}
STOCKS = {
    language: [replace(good, name=name) for good, name in zip(goods(6, seed=128), names, strict=True)]
    for language, names in NAMES.items()
}
PATHS = {
    language: [f"/{language}".removeprefix("/en") + f"/products/{good.slug}" for good in STOCKS["en"]]
    for language in NAMES
}
DAYS = [Day(offers(STOCKS["en"]))]
SPACES = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml"'


def alternates(tag: str, origin: str, n: int) -> str:
    return "".join(
        f'<{tag} rel="alternate" hreflang="{language}" href="{origin}{paths[n]}"/>' for language, paths in PATHS.items()
    )


def respond(request: Request) -> str | Response | None:
    origin = request.origin
    if request.path == "/sitemap.xml":
        parts = "".join(f"<sitemap><loc>{origin}/sitemap-{language}.xml</loc></sitemap>" for language in NAMES)
        return Response(f"<sitemapindex {SPACES}>{parts}</sitemapindex>", content_type="application/xml")
    if request.path == "/":
        return PLAIN.page(
            "Home",
            PLAIN.grid(
                "New in", [PLAIN.card(good, path) for good, path in zip(STOCKS["en"][:4], PATHS["en"], strict=False)]
            ),
            {},
        )
    for language, paths in PATHS.items():
        if request.path == f"/sitemap-{language}.xml":
            entries = "".join(
                f"<url><loc>{origin}{path}</loc>{alternates('xhtml:link', origin, n)}</url>"
                for n, path in enumerate(paths)
            )
            return Response(f"<urlset {SPACES}>{entries}</urlset>", content_type="application/xml")
        if request.path in paths:
            good = STOCKS[language][n := paths.index(request.path)]
            return PLAIN.page(good.name, PLAIN.product(good), {}, head=alternates("link", origin, n)).replace(
                'lang="en">', f'lang="{language}">'
            )
    return picture(request)
