"""The cards of a Spanish stationer carry only data attributes, and one listener on the document opens them."""

from _second_looks import PAPER, TIENDA, Item, Store, as_script, expected
from _shop import Day, Request, Response

STORE = Store(
    TIENDA,
    {"/papel.html": ("Papel", PAPER[:6]), "/escritura.html": ("Escritura", PAPER[9:14])},
    "/articulo/{id}/{slug}",
    head='<style>.product-item{cursor:pointer}</style><script src="/static/catalogo.js" defer></script>',
)
DAYS = [Day(expected(STORE.stock))]
NEVER = "POST "
SCRIPT = """document.addEventListener('click', event => {
  const card = event.target.closest('.product-item');
  if (!card) return;
  window.location.assign(card.dataset.destino || ['', 'articulo', card.dataset.id, card.dataset.clave].join('/'));
});"""


def card(item: Item) -> str:
    if item in PAPER[:6]:
        return TIENDA.tile(item, "", f'data-destino="{STORE.href(item)}"')
    return TIENDA.tile(item, "", f'data-id="{item.id}" data-clave="{item.slug}"')


def respond(request: Request) -> str | Response | None:
    if request.path == "/static/catalogo.js":
        return as_script(SCRIPT)
    if request.path in STORE.aisles:
        title, goods = STORE.aisles[request.path]
        return STORE.listing(title, map(card, goods))
    return STORE.serve(request)
