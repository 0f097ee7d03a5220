"""A French list has six pages, but its pager shows only the numbers beside the current one.
The numbers are list items that a script redraws along with the cards."""

from _second_looks import COMPTOIR, LINEN, Store, as_json, expected, number
from _shop import Day, Request, Response

STORE = Store(COMPTOIR, {"/2-collection": ("La collection", LINEN[:17])}, "/{id}-{slug}.html")
DAYS = [Day(expected(STORE.stock))]
STYLE = """<style>.feuillets{display:flex;gap:8px;list-style:none;justify-content:center}
.feuillets li{border:1px solid #a43;padding:8px 14px;cursor:pointer}.feuillets .ici{background:#ecb}</style>"""
SCRIPT = """<script>document.getElementById('catalogue').addEventListener('click', function (event) {
  const cible = event.target.closest('[data-rang]');
  if (!cible) return;
  const demande = new XMLHttpRequest();
  demande.open('POST', '/module/catalogue/rendu');
  demande.responseType = 'json';
  demande.onload = () => { this.innerHTML = demande.response.rendered_products; };
  demande.send(new URLSearchParams({rang: cible.dataset.rang}));
});</script>"""


def sheet(page: int) -> str:
    numbers = "".join(
        f'<li class="ici">{n}</li>' if n == page else f'<li role="button" tabindex="0" data-rang="{n}">{n}</li>'
        for n in range(max(1, page - 2), min(6, page + 2) + 1)
    )
    return COMPTOIR.grid(STORE.tiles(STORE.stock[page * 3 - 3 : page * 3])) + f'<ol class="feuillets">{numbers}</ol>'


def respond(request: Request) -> str | Response | None:
    if request.path == "/2-collection":
        return STORE.page("La collection", f'<h1>La collection</h1><div id="catalogue">{sheet(1)}</div>{SCRIPT}', STYLE)
    if request.path == "/module/catalogue/rendu":
        return as_json({"rendered_products": sheet(number(request.form.get("rang"), 1))})
    return STORE.serve(request)
