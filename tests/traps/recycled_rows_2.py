"""A Dutch list keeps a small pool of rows, which it moves and fills anew as the window scrolls.
The data comes in slices of six."""

from _second_looks import BIKE, WINKEL, Store, as_json, expected, number
from _shop import Day, Request, Response

STORE = Store(WINKEL, {"/winkel/": ("Winkel", BIKE)}, "/product/{id}/{slug}/")
DAYS = [Day(expected(BIKE))]
STYLE = """<style>#rol{position:relative}
.regel{position:absolute;top:0;left:0;right:0;height:300px;display:flex;gap:40px;align-items:center}</style>"""
MAIN = """<h1>Winkel</h1><div id="rol"></div>
<template id="mal"><div class="regel"><img width="270" height="270"><h2><a></a></h2><span class="price"></span></div>
</template><script>
const HOOG = 300, rol = document.getElementById('rol'), delen = {}, rijen = [];
const deel = n => delen[n] ??= fetch('/api/artikelen?van=' + n * 6).then(antwoord => antwoord.json());
async function bijwerken() {
  const {aantal} = await deel(0), nodig = Math.min(aantal, Math.ceil(innerHeight / HOOG) + 1);
  rol.style.height = aantal * HOOG + 'px';
  while (rijen.length < nodig) rijen.push(rol.appendChild(mal.content.firstElementChild.cloneNode(true)));
  const boven = Math.max(0, Math.min(aantal - rijen.length, Math.floor((scrollY - rol.offsetTop) / HOOG)));
  for (let n = boven; n < boven + rijen.length; n++) {
    const rij = rijen[n % rijen.length];
    rij.plek = n;
    deel(Math.floor(n / 6)).then(({artikelen}) => {
      if (rij.plek !== n) return;
      const artikel = artikelen[n % 6];
      rij.style.transform = `translateY(${n * HOOG}px)`;
      Object.assign(rij.querySelector('img'), {src: artikel.foto, alt: artikel.naam});
      Object.assign(rij.querySelector('a'), {href: `/product/${artikel.id}/${artikel.kort}/`, text: artikel.naam});
      rij.querySelector('.price').textContent = artikel.prijs;
    });
  }
}
window.onscroll = window.onresize = bijwerken;
bijwerken();
</script>"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/winkel/":
        return STORE.page("Winkel", MAIN, STYLE)
    if request.path == "/api/artikelen":
        rows = [
            {"id": item.id, "kort": item.slug, "naam": item.name, "foto": item.photo, "prijs": WINKEL.money(item.cents)}
            for item in BIKE[number(request.query.get("van"), 0) :][:6]
        ]
        return as_json({"aantal": len(BIKE), "artikelen": rows})
    return STORE.serve(request)
