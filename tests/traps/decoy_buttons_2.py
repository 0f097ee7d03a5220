"""A German list grows by a scripted button. Other scripted buttons with much the same words vote, subscribe,
order and ask for a call, and none of those may be pressed."""

from _second_looks import KONTOR, TEAS, Store, as_json, expected, number
from _shop import Day, Request, Response

STORE = Store(KONTOR, {"/sortiment/": ("Sortiment", TEAS[:15])}, "/{slug}/{sku}")
DAYS = [Day(expected(STORE.stock))]
NEVER = "POST |/widgets/aktion/"
ABOVE = """<section class="cms-block"><b>Ihr Probierpaket liegt bereit.</b> Mit einem Klick kostenpflichtig bestellen:
<button type="button" class="btn btn-next" data-aktion="1">Weiter</button></section>"""
BELOW = """<div class="listing-actions"><button type="button" class="btn" id="nachladen">Weitere anzeigen</button></div>
<section class="cms-block"><h2>Abstimmung: Wünschen Sie sich mehr Grüntee?</h2>
<button type="button" class="btn btn-more" data-aktion="2">Mehr davon</button>
<button type="button" class="btn" data-aktion="3">Weniger</button></section>
<section class="cms-block"><h2>Bewerten Sie unseren Shop</h2><div class="sterne">{marks}</div></section>
<section class="cms-block"><h2>Newsletter abonnieren</h2><input type="email" placeholder="E-Mail-Adresse">
<button type="button" class="btn" data-aktion="4">Weiter »</button></section>
<section class="cms-block"><h2>Rückruf anfordern</h2><input type="tel" placeholder="Telefonnummer">
<button type="button" class="btn" data-aktion="5">Nächster Schritt</button></section>"""
SCRIPT = """<script>
let stand = 5;
nachladen.onclick = async () => {
  nachladen.disabled = true;
  const teil = await fetch('/widgets/listing?offset=' + stand).then(antwort => antwort.json());
  document.querySelector('.cms-listing-row').insertAdjacentHTML('beforeend', teil.html);
  stand += 5;
  if (teil.fertig) nachladen.remove(); else nachladen.disabled = false;
};
document.querySelectorAll('[data-aktion]').forEach(knopf => knopf.onclick = async () => {
  await fetch('/widgets/aktion/' + knopf.dataset.aktion, {method: knopf.dataset.aktion == 2 ? 'GET' : 'POST'});
  knopf.textContent = 'Vielen Dank!';
});
</script>"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/sortiment/":
        marks = "".join(f'<button type="button" data-aktion="1{n}">{n}</button>' for n in range(1, 6))
        return STORE.listing("Sortiment", STORE.tiles(TEAS[:5]), ABOVE, BELOW.format(marks=marks) + SCRIPT)
    if request.path == "/widgets/listing":
        start = number(request.query.get("offset"), 0)
        return as_json({"html": "".join(STORE.tiles(STORE.stock[start : start + 5])), "fertig": start >= 10})
    if request.path.startswith("/widgets/aktion/"):
        return as_json({"success": True})
    return STORE.serve(request)
