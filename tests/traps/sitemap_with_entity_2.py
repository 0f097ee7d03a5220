"""The picture titles in a French shop's sitemap use HTML entities that XML does not define.
Most products come after the first of them, and otherwise only the shop's search finds those."""

from _second_looks import COMPTOIR, LINEN, SITEMAP_SPACE, Item, Store, as_text, as_xml, expected
from _shop import Day, Request, Response

SEARCH = '<form action="/recherche"><input name="s" placeholder="Rechercher"><button>OK</button></form>'
STORE = Store(
    COMPTOIR, {"/selection": ("Notre sélection", LINEN[:3])}, "/{id}-{slug}.html", unlisted=LINEN[3:13], tools=SEARCH
)
DAYS = [Day(expected(STORE.stock))]
ENTITIES = str.maketrans({"é": "&eacute;", "à": "&agrave;"})


def entry(origin: str, item: Item) -> str:
    return f"""<url><loc><![CDATA[{origin}{STORE.href(item)}]]></loc><priority>0.9</priority>
<image:image><image:loc>{origin}{item.photo}</image:loc>
<image:title>{item.name.translate(ENTITIES)}&nbsp;: Maison Lisette</image:title></image:image></url>
"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/robots.txt":
        return as_text("User-agent: *", "Disallow: /recherche", f"Sitemap: {request.origin}/1_fr_0_sitemap.xml")
    if request.path == "/1_fr_0_sitemap.xml":
        spaces = f'{SITEMAP_SPACE} xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
        rows = "".join(entry(request.origin, item) for item in STORE.stock)
        return as_xml(f"<urlset {spaces}><url><loc>{request.origin}/</loc></url>{rows}</urlset>")
    if request.path == "/recherche":
        wanted = request.query.get("s", "").casefold()
        return STORE.listing("Résultats", STORE.tiles(item for item in STORE.stock if wanted in item.name.casefold()))
    return STORE.serve(request)
