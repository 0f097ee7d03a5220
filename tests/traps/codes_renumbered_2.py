"""On the second day a German tea shop shifts its running article numbers, so that most now belong to another pack.
One pack really gets cheaper and one sells out."""

import json
from dataclasses import replace

from _second_looks import KONTOR, TEAS, Item, Store, amount, offer
from _shop import Change, Day, Offer, Request, Response

STORE = Store(KONTOR, {"/tee/": ("Loser Tee", [*TEAS[:6], *TEAS[7:9]])}, "/tee/{slug}/")
PACKS = {"100 g": 10, "250 g": 23, "500 g": 42}
NEVER = "POST |/line-item/"
SCRIPT = """
document.querySelector('.buy-widget').addEventListener('change', event => {
  const gruppe = JSON.parse(document.querySelector('script[type="application/ld+json"]').textContent);
  const packung = gruppe.hasVariant.find(eine => eine.sku === event.target.value);
  show(Math.round(packung.offers.price * 100), packung.offers.availability.endsWith('InStock'));
  document.querySelector('.product-detail-ordernumber').textContent = packung.sku;
});"""


def packs(item: Item, day: int) -> dict[str, Item]:
    result = {}
    for n, (pack, tenths) in enumerate(PACKS.items()):
        cents = 3990 if day and (item, pack) == (TEAS[3], "500 g") else item.cents * tenths // 10
        stocked = not (day and (item, pack) == (TEAS[5], "250 g"))
        code = f"SW{10001 + STORE.stock.index(item) * 3 + n + (1 if day else 0)}"
        result[pack] = replace(item, cents=cents, stocked=stocked, code=code)
    return result


def whole(item: Item, day: int) -> Offer:
    return offer(item.cents, variants={pack: offer(one.cents, one.stocked) for pack, one in packs(item, day).items()})


CHANGES = (Change("price", TEAS[3].name, "39.90", "500 g"), Change("availability", TEAS[5].name, "OutOfStock", "250 g"))
DAYS = [Day({item.name: whole(item, day) for item in STORE.stock}, CHANGES if day else ()) for day in range(2)]


def described(pack: str, one: Item) -> dict[str, object]:
    availability = f"https://schema.org/{offer(one.cents, one.stocked).availability}"
    terms = {"@type": "Offer", "price": amount(one.cents), "priceCurrency": "EUR", "availability": availability}
    return {"@type": "Product", "name": f"{one.name} {pack}", "size": pack, "sku": one.sku, "offers": terms}


def respond(request: Request) -> str | Response | None:
    item = STORE.at(request.path)
    if not item:
        return STORE.serve(request)
    sizes = packs(item, request.day)
    data = {"@context": "https://schema.org", "@type": "ProductGroup", "name": item.name}
    data["hasVariant"] = [described(*pair) for pair in sizes.items()]
    radios = " ".join(
        f'<label><input type="radio" name="nummer" value="{one.sku}"{"" if n else " checked"}> {pack}</label>'
        for n, (pack, one) in enumerate(sizes.items())
    )
    return STORE.product(
        sizes["100 g"],
        f'<fieldset class="product-detail-configurator"><legend>Inhalt</legend>{radios}</fieldset>',
        f"<script>{KONTOR.show_script()}{SCRIPT}</script>",
        f'<script type="application/ld+json">{json.dumps(data)}</script>',
    )
