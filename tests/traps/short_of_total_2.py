"""A French list announces eighteen articles, but its endless scrolling dries up after ten without any error.
The rest cannot be reached, so the crawl is incomplete."""

from _second_looks import COMPTOIR, LINEN, Store, as_json
from _shop import Day, Request, Response

STORE = Store(COMPTOIR, {"/2-collection": ("La collection", LINEN[:10])}, "/{id}-{slug}.html")
DAYS = [Day(is_complete=False)]
SCRIPT = """<script>let lot = 1, attente = false;
async function suite() {
  if (attente || scrollY + innerHeight < document.body.offsetHeight - 200) return;
  attente = true;
  const {miniatures} = await (await fetch('/module/defilement/suite?lot=' + ++lot)).json();
  document.querySelector('.products-row').insertAdjacentHTML('beforeend', miniatures.join(''));
  attente = miniatures.length === 0;
}
window.onscroll = window.onload = suite;
</script>"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/2-collection":
        total = '<div class="total-products"><p>Il y a 18 produits.</p></div>'
        return STORE.listing("La collection", STORE.tiles(LINEN[:6]), total, SCRIPT)
    if request.path == "/module/defilement/suite":
        return as_json({"miniatures": STORE.tiles(LINEN[6:10] if request.query.get("lot") == "2" else [])})
    return STORE.serve(request)
