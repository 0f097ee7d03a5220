"""The sitemap that a Spanish shop names in robots.txt is an Atom feed.
Most of its entries are articles that only the shop's search finds."""

from _second_looks import PAPER, TIENDA, Item, Store, as_text, as_xml, expected
from _shop import Day, Request, Response

SEARCH = '<form action="/buscar"><input name="q" aria-label="Buscar"><button>Buscar</button></form>'
STORE = Store(
    TIENDA, {"/novedades.html": ("Novedades", PAPER[3:7])}, "/{slug}.html", unlisted=PAPER[7:16], tools=SEARCH
)
DAYS = [Day(expected(STORE.stock))]
UPDATED = "<updated>2025-02-11T08:30:00+01:00</updated>"


def entry(origin: str, item: Item) -> str:
    return f"""<entry><id>tag:almendro.example,2025:{item.id}</id><title type="text">{item.name}</title>{UPDATED}
<link rel="enclosure" type="image/svg+xml" href="{origin}{item.photo}"/>
<link type="text/html" href="{origin}{STORE.href(item)}" rel="alternate"/></entry>"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/robots.txt":
        return as_text(f"Sitemap: {request.origin}/canal/catalogo", "", "User-agent: *", "Disallow: /buscar")
    if request.path == "/canal/catalogo":
        feed = f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="es"><id>tag:almendro.example,2025:catalogo</id>
<title>Catálogo</title>{UPDATED}<author><name>{TIENDA.brand}</name></author>
<link rel="self" href="{request.origin}/canal/catalogo"/>
{"".join(entry(request.origin, item) for item in STORE.stock)}</feed>"""
        return as_xml(feed, "application/atom+xml")
    if request.path == "/buscar":
        wanted = request.query.get("q", "").casefold()
        return STORE.listing("Resultados", STORE.tiles(item for item in STORE.stock if wanted in item.name.casefold()))
    return STORE.serve(request)
