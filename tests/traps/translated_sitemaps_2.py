"""A Dutch shop starts at `/nl/` and has English and German copies with translated addresses, all in one sitemap.
Each product must be recorded once, in Dutch, including the three that no list shows."""

from dataclasses import replace
from html import escape

from _second_looks import BIKE, DE, EN, NL, WINKEL, Store, as_text, expected, link, sitemap
from _shop import Day, Request, Response, redirect

NAMES = {
    "en": "Dingdong Bell,Bright Headlight,Spark Rear Light,Anchor Chain Lock,Veluwe Double Pannier,Drop Saddle Cover,"
    "Storm Track Pump,Puncture Kit,Trio Luggage Strap",
    "de": "Klingel Dingdong,Scheinwerfer Hell,Rücklicht Funke,Kettenschloss Anker,Doppeltasche Veluwe,"
    "Sattelbezug Tropfen,Standpumpe Sturm,Flickzeug,Spanngurt Trio",
    "nl": ",".join(item.name for item in BIKE[:9]),
}
LOCALES = {
    "en": (
        replace(EN, welcome="Ready to ride", intro="Parts chosen by our mechanics.", info_text="We ship daily."),
        "range",
        "item",
    ),
    "de": (
        replace(DE, welcome="Gute Fahrt", intro="Zubehör aus Zwolle.", blurb="{} wurde in unserer Werkstatt geprüft."),
        "sortiment",
        "produkt",
    ),
    "nl": (NL, "assortiment", "artikel"),
}


def store_for(lang: str) -> Store:
    words, aisle, folder = LOCALES[lang]
    names = NAMES[lang].split(",")
    goods = [replace(item, name=name, code=item.sku) for item, name in zip(BIKE[:9], names, strict=True)]
    theme = replace(WINKEL, words=words, info_path=f"/{lang}/service/")
    aisles = {f"/{lang}/{aisle}/": (aisle.title(), goods[:6])}
    return Store(theme, aisles, f"/{lang}/{folder}/{{slug}}/", unlisted=goods[6:])


STORES = {lang: store_for(lang) for lang in LOCALES}
PATHS = {lang: [f"/{lang}/", *store.aisles, *map(store.href, store.stock)] for lang, store in STORES.items()}
DAYS = [Day(expected(STORES["nl"].stock))]
REGIONS = {"en": "en-GB", "de": "de-DE", "nl": "nl-NL"}


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return redirect("/nl/")
    if request.path == "/robots.txt":
        return as_text("User-agent: *", "Disallow: /*?s=", f"Sitemap: {request.origin}/alle-talen.xml")
    if request.path == "/alle-talen.xml":
        return sitemap(request.origin + path for copies in zip(*PATHS.values(), strict=True) for path in copies)
    lang = request.path[1:3] if request.path[1:3] in STORES else "nl"
    place = PATHS[lang].index(request.path) if request.path in PATHS[lang] else None
    copies = {key: request.origin + paths[place or 0] for key, paths in PATHS.items()}
    head = "".join(f'<link href="{copy}" hreflang="{REGIONS[key]}" rel="alternate">' for key, copy in copies.items())
    tools = " ".join(link(copy, key.upper()) for key, copy in copies.items() if key != lang)
    tools += f'<form action="/{lang}/"><input type="search" name="s" size="12"><button>🔍</button></form>'
    store = replace(STORES[lang], head="" if place is None else head, tools=tools)
    if place == 0 and "s" in request.query:
        found = [item for item in store.stock if request.query["s"].casefold() in item.name.casefold()]
        return store.listing(escape(request.query["s"]), store.tiles(found))
    return store.serve(replace(request, path="/") if place == 0 else request)
