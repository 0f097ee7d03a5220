"""Every article of a Spanish shop has five side pages with its number in the path, for opinions, sharing and the like.
They repeat its name and price but lead to nothing new."""

from _second_looks import PAPER, TIENDA, Store, expected, link
from _shop import Day, Request, Response

STORE = Store(
    TIENDA, {"/papel.html": ("Papel", PAPER[:9]), "/escritura.html": ("Escritura", PAPER[9:])}, "/{slug}.html"
)
SIDES = {
    "/opiniones/lista/id/{}/": "Opiniones de clientes",
    "/recomendar/amigo/id/{}/": "Recomendar a un amigo",
    "/consultas/nueva/id/{}/": "¿Tienes alguna duda?",
    "/igualamos/aviso/id/{}/": "¿Lo has visto más barato?",
    "/erratas/informar/id/{}/": "Avisar de una errata",
}
PAGES = {path.format(item.id): (label, item) for item in PAPER for path, label in SIDES.items()}
DAYS = [Day(expected(PAPER))]
MOST_REQUESTS = 65  # The shop proper has 23 pages, and the side pages are another 90.
NEVER = "POST "
FORM = """<form method="post"><p><label>Correo <input type="email" name="correo"></label></p>
<p><label>Mensaje <textarea name="mensaje"></textarea></label></p><button>Enviar</button></form>"""


def respond(request: Request) -> str | Response | None:
    if request.path in PAGES:
        label, item = PAGES[request.path]
        return STORE.page(f"{label} · {item.name}", f"<h1>{label}</h1>{TIENDA.tile(item, STORE.href(item))}{FORM}")
    if item := STORE.at(request.path):
        links = " · ".join(link(path.format(item.id), label) for path, label in SIDES.items())
        return STORE.product(item, after=f'<div class="product-social-links">{links}</div>')
    return STORE.serve(request)
