"""A Dutch bicycle shop has its menu, categories and sitemap in place, but every category is empty.
A crawl of it is not complete."""

from _second_looks import WINKEL, Store, sitemap
from _shop import Day, Request, Response

AISLES = {f"/product-categorie/{name.lower()}/": (name, []) for name in ("Verlichting", "Sloten", "Tassen")}
STORE = Store(WINKEL, AISLES, "/product/{slug}/", tools="<span>Gratis verzending vanaf € 40,00</span>")
DAYS = [Day({}, is_complete=False)]


def respond(request: Request) -> str | Response | None:
    if request.path == "/sitemap.xml":
        return sitemap(request.origin + path for path in ("/", *AISLES, WINKEL.info_path))
    if request.path in AISLES:
        notice = '<p class="result-count">0 resultaten</p><p class="info">Hier is nog niets te vinden.</p>'
        return STORE.listing(AISLES[request.path][0], [], notice)
    return STORE.serve(request)
