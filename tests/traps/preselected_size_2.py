"""The formats of a Spanish notebook are links that reload its page, and the format shown first may be sold out.
On the second day the shop shows another format first, and no price or stock changes."""

from dataclasses import replace

from _second_looks import PAPER, TIENDA, Item, Store, link, offer
from _shop import Day, Offer, Request, Response

STORE = Store(TIENDA, {"/papel.html": ("Papel", PAPER[:8])}, "/{slug}.html")
FORMATS, FIRST = {"A6": 0, "A5": 300, "A4": 750}, ["A5", "A4"]
SOLD_OUT = {PAPER[0]: {"A5"}, PAPER[2]: {"A4"}, PAPER[3]: {"A5", "A4"}, PAPER[5]: set(FORMATS)}
NEVER = "POST |/cart/add"
STYLE = """<style>.swatch-option{display:inline-block;padding:8px 16px;margin:6px 4px;border:1px solid #bbb}
.swatch-option.selected{outline:2px solid #e50}</style>"""


def sized(item: Item, size: str) -> Item:
    stocked = size not in SOLD_OUT.get(item, ())
    return replace(item, cents=item.cents + FORMATS[size], stocked=stocked, code=f"{item.sku}-{size}")


def whole(item: Item, first: str) -> Offer:
    sizes = {size: sized(item, size) for size in FORMATS}
    variants = {size: offer(one.cents, one.stocked) for size, one in sizes.items()}
    return offer(sizes[first].cents, any(one.stocked for one in sizes.values()), variants)


DAYS = [Day({item.name: whole(item, first) for item in STORE.stock}) for first in FIRST]


def respond(request: Request) -> str | Response | None:
    first = FIRST[min(request.day, 1)]
    if request.path == "/papel.html":
        return STORE.listing("Papel", STORE.tiles(sized(item, first) for item in STORE.stock))
    if item := STORE.at(request.path):
        chosen = request.query["formato"] if request.query.get("formato") in FORMATS else first
        links = "".join(
            link(f"{request.path}?formato={size}", size, f'class="swatch-option{" selected" * (size == chosen)}"')
            for size in FORMATS
        )
        controls = f'<div class="swatch-attribute"><span>Formato</span><div class="opciones">{links}</div></div>'
        canonical = f'<link rel="canonical" href="{request.origin}{request.path}">'
        return STORE.product(sized(item, chosen), controls, head=STYLE + canonical)
    return STORE.serve(request)
