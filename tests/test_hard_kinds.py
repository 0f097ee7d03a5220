"""For each kind of fault in `cases`, further pages in other locales and layouts. No model was trained on them."""

import json

import pytest
from support import marked, shop, values

from pagesight import Extractor

LAYOUTS = {
    "columns": (
        "<header>{top}</header><main style='display:flex;gap:50px;padding:30px'>{picture}<div>{details}</div></main>"
    ),
    "stacked": (
        "<div>{top}</div><div style='max-width:560px;margin:auto;text-align:center'>{details}<br>{picture}</div>"
    ),
    "table": "<table width=100%><tr><td colspan=2>{top}<tr valign=top><td>{details}<td>{picture}</table>",
}
WORDS = {  # a name, the button and the cart
    "en": ("Copper Watering Can", "Add to bag", "Bag"),
    "de": ("Gießkanne Kupfer 5 l", "In den Warenkorb", "Warenkorb"),
    "fr": ("Arrosoir en cuivre", "Ajouter au panier", "Panier"),
    "nl": ("Koperen gieter", "In winkelwagen", "Winkelwagen"),
    "pl": ("Konewka miedziana", "Do koszyka", "Koszyk"),
    "pt-BR": ("Regador de cobre", "Comprar", "Carrinho"),
    "tr": ("Bakır Sulama Kabı", "Sepete Ekle", "Sepetim"),
    "ja": ("銅のじょうろ 五リットル", "カートに入れる", "カート"),
    "ar": ("إبريق سقي نحاسي", "أضف إلى السلة", "السلة"),
}
BIG = "<p style='font-size:26px;font-weight:700'>{}</p>".format
STALE = '<script type=application/ld+json>{"@type": "Product", "offers": {"price": "89.00"}}</script>'
BROKEN = '<script type=application/ld+json>{"@type": "Product", "sku": "GK-5", "offers": {"price": "59",},}</script>'
WALL = (
    "<div style='position:fixed;inset:0;background:#fff;padding:200px'><h2>Vos cookies</h2>Sans pub : 2,99 € par mois"
)
ADVERT = "<aside><a href=/p/2><img src=2.jpg width=90 height=90>Tuinslang</a> <b>€ 19,95</b></aside>"
OPTIONS = (
    "<p><label><input type=radio name=s> 3 qt $52.00</label><p><label><input type=radio name=s checked> 5 qt $70.00"
)
OPTIONS += "</label></p>"

KINDS = {  # the language, what stands at the top and beside the name, and the right values
    "raised cents": ("fr", "", BIG("1 249<sup>€90</sup>"), {"price": "1249.90", "currency": "EUR"}),
    "split price": ("pl", "", BIG("<span>2 149</span><span>,</span><small>99</small> <i>zł</i>"), {"price": "2149.99"}),
    "stale markup": ("de", STALE, "<s>89,00 €</s>" + BIG("67,00 €"), {"price": "67.00", "regular_price": "89.00"}),
    "instalments": (
        "pt-BR",
        "",
        BIG("R$ 1.199,00") + "<p>em até 10x de <b>R$ 119,90</b> sem juros",
        {"price": "1199.00"},
    ),
    "large instalment": ("en", "", BIG("£12.50 a month") + "<p>or £300.00 today</p>", {"price": "300.00"}),
    "member price": ("de", "", BIG("54,00 € mit Kundenkarte") + BIG("60,00 €"), {"price": "60.00"}),
    "net price": ("nl", "", BIG("€ 100,00 excl. btw") + "<p>€ 121,00 incl. btw</p>", {"price": "121.00"}),
    "subscription": ("en", "", BIG("$9.00 a month") + "<p>Was <s>$12.00</s></p>", {"price": "9.00"}),
    "shipping threshold": (
        "ja",
        "<p>5,000円以上で送料無料</p>",
        BIG("3,280円（税込）"),
        {"price": "3280", "currency": "JPY"},
    ),
    "advert": ("nl", ADVERT, BIG("€ 44,50"), {"price": "44.50"}),
    "variant": (
        "en",
        "",
        BIG("$68.00") + "<select><option>3 l – $52.00<option selected>5 l – $68.00</select>",
        {"price": "68.00"},
    ),
    "priced options": ("en", "", OPTIONS, {"price": "70.00"}),
    "apostrophes": ("fr", "", BIG("Fr. 12'480.–"), {"price": "12480", "currency": "CHF"}),
    "dots": ("tr", "", BIG("12.499 TL"), {"price": "12499", "currency": "TRY"}),
    "Arabic digits": ("ar", "", BIG("١٬٢٥٠ ر.س"), {"price": "1250", "currency": "SAR"}),
    "broken markup": ("de", BROKEN, BIG("59,00 €"), {"price": "59.00", "sku": "GK-5"}),
    "cookie wall": ("fr", f"{WALL}<button>Accepter</button></div>", BIG("39,90 €"), {"price": "39.90"}),
    "shadow tree": (
        "pl",
        "",
        f"<x-p><template shadowrootmode=open>{BIG('89,00 zł')}</template></x-p>",
        {"price": "89.00"},
    ),
    "sold out": ("de", "", BIG("59,00 €") + "<p>Leider ausverkauft</p>", {"availability": "OutOfStock"}),
}


def page(language, layout, top, details, picture="<img src=/can.jpg width=420 height=420>", title=None):
    name, _, cart = WORDS[language]
    body = LAYOUTS[layout].format(
        top=f"<a href=/>Verdant</a> <a href=/cart>{cart}</a>{top}", picture=picture, details=details
    )
    direction = "rtl" if language == "ar" else "ltr"
    return f"<!DOCTYPE html><html lang={language} dir={direction}><title>{title or name} | Verdant</title>{body}"


def product(language, layout, top, prices, **more):
    name, button, _ = WORDS[language]
    details = f"<h1>{name}</h1>{prices}<button style='padding:12px 40px;background:#254;color:#fff'>{button}</button>"
    return page(language, layout, top, details, **more)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_of_fault(extractor, kind, layout):
    language, top, prices, expected = KINDS[kind]
    found = values(extractor.extract(product(language, layout, top, prices).encode()))
    assert {name: found[name] for name in ("name", *expected)} == {"name": WORDS[language][0], **expected}


@pytest.mark.parametrize("attribute", ["data-original=/can.jpg", "data-srcset='/s.jpg 300w, /can.jpg 900w'"])
def test_a_lazy_image(extractor, attribute):
    html = product("tr", "stacked", "", BIG("499 TL"), picture=f"<img src=/blank.gif {attribute} width=420 height=420>")
    assert (
        values(extractor.extract(html.encode(), base_url="https://v.example/"))["image"] == "https://v.example/can.jpg"
    )


@pytest.mark.parametrize(("language", "codec"), [("ja", "shift_jis"), ("pl", "iso-8859-2"), ("ar", "windows-1256")])
def test_a_legacy_encoding(extractor, language, codec):
    html = product(language, "table", "", BIG("$45.00")).replace("<title>", f"<meta charset={codec}><title>")
    assert values(extractor.extract(html.encode(codec)))["name"] == WORDS[language][0]


CARD = (
    "<li style='display:inline-block;margin:9px'><img src={0}.jpg width=200 height=200><h3><a"
    " href=/p/{0}>Gieter {0}</a></h3>€ {0},50"
)
NO_PRODUCT = {
    "cart": (
        "fr",
        "Votre panier",
        f"<p>Arrosoir en cuivre × 1 <b>39,90 €</b></p>{BIG('Total : 39,90 €')}<button>Commander</button>",
    ),
    "listing": ("nl", "Gieters", f"<ul>{''.join(map(CARD.format, range(21, 30)))}</ul>"),
    "article": ("en", "How we water in August", "<p>A good can costs about $40.00, and lasts for decades. " * 12),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("cards", "on_sale"), [(1, 1), (3, 1), (3, 2), (3, 3)])
def test_a_sold_out_product_does_not_take_its_neighbours_button(extractor, layout, cards, on_sale):
    form = (
        "<form action=/cart/add method=post><button type=submit class='btn btn-primary'>In winkelwagen</button></form>"
    )
    others = "".join(CARD.format(21 + place) + form * (place >= cards - on_sale) for place in range(cards))
    html = page("nl", layout, "", f"<h1>Koperen gieter</h1>{BIG('€ 44,50')}<p>Uitverkocht</p>")
    found = values(extractor.extract(f"{html}<h2>Anderen kochten ook</h2><ul>{others}</ul>".encode()))
    assert (found["price"], found["availability"], found["add_to_cart"]) == ("44.50", "OutOfStock", None)


@pytest.mark.parametrize(
    ("box", "price"),
    [
        ('<p class="price"></p>', "89.00"),
        ("<p>Preis wird geladen…</p>", "89.00"),
        ('<p class="price">Preis auf Anfrage</p>', None),
        ('<p class="price">67,00 €</p>', "67.00"),
    ],
)
def test_a_declared_price_counts_only_beside_an_empty_box(extractor, box, price):
    assert values(extractor.extract(product("de", "columns", STALE, box).encode()))["price"] == price


SIZES = [{"title": "S", "price": 11800}, {"title": "M", "price": 12800}]


@pytest.mark.parametrize(
    ("data", "price", "of_variants"),
    [
        ({"product": {"name": "Gießkanne", "price": {"value": 89.95}}, "related": [{"price": 4.5}]}, "89.95", []),
        ({"title": "Gießkanne", "price_min": 11800, "variants": SIZES}, "118.00", [118, 128]),
        ({"title": "Gießkanne", "variants": SIZES}, None, [None, None]),
    ],
)
def test_an_empty_box_takes_its_price_from_data_whose_unit_is_known(extractor, data, price, of_variants):
    script = f'<script type="application/json">{json.dumps(data, ensure_ascii="product" in data)}</script>'
    offer = '<h1>Gießkanne</h1><p class="price"></p><button>In den Warenkorb</button>'
    result = extractor.extract(page("de", "columns", script, offer).encode())
    assert (values(result)["price"], [variant.price for variant in result.variants]) == (price, of_variants)


@pytest.mark.parametrize(
    ("caption", "notice", "state"),
    [
        ("Pickup", "Out of stock", "InStock"),
        ("Availability", "Out of stock", "OutOfStock"),
        ("Pickup", "Only in stores", "OutOfStock"),
        ("Delivery or pickup", "Out of stock", "OutOfStock"),
    ],
)
def test_a_branchs_stock_is_not_the_products(extractor, caption, notice, state):
    offer = f"<h1>Hedge Trimmer</h1>{BIG('$129.00')}<h4>{caption}</h4><p>{notice}</p><button>Add to cart</button>"
    assert values(extractor.extract(page("en", "columns", "", offer).encode()))["availability"] == state


def test_a_price_for_those_who_are_no_members_wins_in_swedish(extractor):
    prices = f"<p>Medlemspris</p>{BIG('399 kr')}<p>Pris för icke-medlemmar: <b>499 kr</b></p>"
    offer = f"<h1>Stekpanna</h1>{prices}<button>Lägg i varukorg</button>"
    assert values(extractor.extract(page("en", "columns", "", offer).encode()))["price"] == "499"


@pytest.mark.parametrize("cards", [1, 4])
def test_a_sold_out_product_does_not_take_its_neighbours_price(extractor, cards):
    others = f"<h2>Anderen kochten ook</h2><ul>{''.join(map(CARD.format, range(21, 21 + cards)))}</ul>"
    found = values(
        extractor.extract(
            (
                page(
                    "nl",
                    "columns",
                    "",
                    "<h1>Koperen gieter</h1><p>Uitverkocht<p><button>Houd mij op de hoogte</button>",
                )
                + others
            ).encode()
        )
    )
    assert (found["name"], found["price"], found["availability"]) == ("Koperen gieter", None, "OutOfStock")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", NO_PRODUCT)
def test_a_page_without_a_product(extractor, kind, layout):
    language, title, content = NO_PRODUCT[kind]
    result = extractor.extract(
        page(language, layout, "", f"<h1>{title}</h1>{content}", picture="", title=title).encode()
    )
    assert result.probability < 0.5 and values(result)["price"] is None


@pytest.mark.parametrize(
    ("box", "data", "wanted"),
    [
        ("", marked(offers={"price": "46.00", "priceCurrency": "GBP"}), ("46.00", "markup", "GBP")),
        (
            "",
            '<script>p = {"name": "Walnut Salad Bowl", "price": 46.5, "currency": "GBP"}</script>',
            ("46.5", "script", "GBP"),
        ),
        ("", '<script>p = {"name": "Walnut Salad Bowl", "price": 4650}</script>', None),
        ("$44.00", marked(offers={"price": "46.00", "priceCurrency": "USD"}), ("44.00", "page", "USD")),
        ("Price on request", marked(offers={"price": "46.00"}), None),
        ("See price in cart", marked(offers={"price": "46.00"}), None),
    ],
)
def test_a_price_that_a_script_would_show_comes_from_the_pages_data(box, data, wanted):
    page = shop(price=box, head=f'{data}<script src="prices.js"></script>').encode()
    with Extractor(browser=False, jobs=1) as extractor:
        price, currency = map(extractor.extract(page).fields.get, ("price", "currency"))
    assert (price and (str(price.value), price.origin, currency.value)) == wanted
