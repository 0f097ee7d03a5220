"""Five made-up shops in five languages supply the goods, the page templates and the ordinary routes."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape

from _shop import Offer, Request, Response


def amount(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def offer(cents: int, stocked: bool = True, variants: dict[str, Offer] | None = None) -> Offer:
    return Offer(amount(cents), "InStock" if stocked else "OutOfStock", variants or {})


@dataclass(frozen=True)
class Item:
    id: int
    name: str
    cents: int
    stocked: bool = True
    code: str = ""

    @property
    def slug(self) -> str:
        plain = unicodedata.normalize("NFKD", self.name.casefold()).encode("ascii", "ignore").decode()
        return "-".join(re.findall(r"[a-z0-9]+", plain))

    @property
    def sku(self) -> str:
        return self.code or f"{self.slug[:3].upper()}{self.id}"

    @property
    def photo(self) -> str:
        return f"/assets/photos/{self.id}.svg"


def items(first_id: int, table: str) -> list[Item]:
    """Read entries such as `Name=1250;`. A `!` after the cents marks one that is sold out."""
    rows = [row.strip().split("=") for row in table.split(";")]
    return [
        Item(first_id + 3 * n, name, int(cents.rstrip("!")), "!" not in cents) for n, (name, cents) in enumerate(rows)
    ]


def expected(stock: Iterable[Item]) -> dict[str, Offer]:
    return {item.name: offer(item.cents, item.stocked) for item in stock}


def number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,6}", text) else default


def as_json(data: object) -> Response:
    return Response(json.dumps(data), content_type="application/json")


def as_script(code: str) -> Response:
    return Response(code, content_type="text/javascript; charset=utf-8")


def as_text(*lines: str) -> Response:
    return Response("\n".join(lines) + "\n", content_type="text/plain; charset=utf-8")


def as_xml(body: str, content_type: str = "text/xml") -> Response:
    return Response(f'<?xml version="1.0" encoding="UTF-8"?>\n{body}', content_type=f"{content_type}; charset=utf-8")


SITEMAP_SPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def sitemap(addresses: Iterable[str]) -> Response:
    rows = "".join(f"  <url><loc>{escape(one)}</loc><lastmod>2024-11-04</lastmod></url>\n" for one in addresses)
    return as_xml(f"<urlset {SITEMAP_SPACE}>\n{rows}</urlset>")


def link(href: str, inner: str, more: str = "") -> str:
    return f'<a href="{escape(href)}"{" " * bool(more)}{more}>{inner}</a>' if href else inner


def photo(item: Item, side: int) -> str:
    return f'<img src="{item.photo}" alt="{escape(item.name)}" width="{side}" height="{side}">'


@dataclass(frozen=True)
class Words:
    lang: str
    welcome: str
    intro: str
    cart: str
    buy: str
    in_stock: str
    sold_out: str
    code: str
    tax: str
    blurb: str
    info: str
    info_text: str


@dataclass(frozen=True)
class Theme:
    brand: str
    words: Words
    money_form: str
    comma: bool
    cart_path: str
    add_path: str
    info_path: str

    css = ""
    list_class = ""
    hooks = ("", "", "")  # selectors of the price, the stock line and the button on a product page

    def money(self, cents: int) -> str:
        return self.money_form.format(amount(cents).replace(".", "," if self.comma else "."))

    def stock(self, stocked: bool) -> str:
        return self.words.in_stock if stocked else self.words.sold_out

    def button(self, item: Item, classes: str) -> str:
        return f'<button type="submit" class="{classes}"{"" if item.stocked else " disabled"}>{self.words.buy}</button>'

    def grid(self, tiles: Iterable[str]) -> str:
        return f'<div class="{self.list_class}">{"".join(tiles)}</div>'

    def show_script(self) -> str:
        """Define `money(cents)` and `show(cents, stocked)` for the scripts of a product page."""
        price, stock, button = self.hooks
        return f"""
function money(cents) {{
  return {json.dumps(self.money_form)}.replace('{{}}', (cents / 100).toFixed(2).replace('.', '{".,"[self.comma]}'));
}}
function show(cents, stocked) {{
  document.querySelector('{price}').textContent = money(cents);
  document.querySelector('{stock}').textContent = {json.dumps([self.stock(False), self.stock(True)])}[+stocked];
  document.querySelector('{button}').disabled = !stocked;
}}"""

    def body(self, main: str, menu: list[str], tools: str) -> str:
        raise NotImplementedError

    def tile(self, item: Item, href: str, attributes: str = "", extra: str = "") -> str:
        raise NotImplementedError

    def detail(self, item: Item, controls: str = "", after: str = "") -> str:
        raise NotImplementedError


class Kontor(Theme):
    list_class = "cms-listing-row"
    hooks = (".product-detail-price", ".delivery-information", ".btn-buy")
    css = """.header-row,.main-navigation-menu,.product-detail-main{display:flex;gap:32px;align-items:flex-start}
.header-main,.content-main,.footer-main{padding:16px 48px}.header-logo-col{font-size:28px;flex:1}
.main-navigation-menu{border-bottom:2px solid #364;padding:14px 0}.product-box{border:1px solid #ccc;padding:14px}
.product-detail-price{font-size:28px;font-weight:700}.btn-buy{background:#364;color:#fff}"""

    def body(self, main, menu, tools):
        return f"""<header class="header-main"><div class="header-row">
<div class="header-logo-col"><a href="/" class="header-logo-main-link">{self.brand}</a></div>{tools}
<div class="header-cart">{link(self.cart_path, self.words.cart)}</div></div>
<nav class="main-navigation-menu">{"".join(menu)}</nav></header><main class="content-main">{main}</main>
<footer class="footer-main">{link(self.info_path, self.words.info)}<p>{self.words.tax}</p></footer>"""

    def tile(self, item, href, attributes="", extra=""):
        return f"""<div class="card product-box" {attributes}><div class="product-image-wrapper">
{link(href, photo(item, 230))}</div><div class="product-info">{link(href, item.name, 'class="product-name"')}
<div class="product-price-info"><span class="product-price">{self.money(item.cents)}</span></div>{extra}</div></div>"""

    def detail(self, item, controls="", after=""):
        return f"""<div class="product-detail"><h1 class="product-detail-name">{item.name}</h1>
<div class="product-detail-main"><div class="product-detail-media">{photo(item, 480)}</div>
<div class="product-detail-buy"><p class="product-detail-price">{self.money(item.cents)}</p>
<p class="product-detail-tax">{self.words.tax}</p><p class="delivery-information">{self.stock(item.stocked)}</p>
<form class="buy-widget" action="{self.add_path}" method="post"><input type="hidden" name="id" value="{item.id}">
{controls}{self.button(item, "btn btn-buy")}</form>
<p>{self.words.code}: <span class="product-detail-ordernumber">{item.sku}</span></p></div></div>
<div class="product-detail-description-text"><p>{self.words.blurb.format(item.name)}</p></div></div>{after}"""


class Comptoir(Theme):
    list_class = "products-row"
    hooks = (".current-price-value", "#product-availability", ".add-to-cart")
    css = """#header,#wrapper,#footer{max-width:1140px;margin:auto;padding:12px}body{background:#faf6f0}
.header-nav,#top-menu,.product-container{display:flex;gap:30px}.header-nav{justify-content:flex-end}
#top-menu{list-style:none;padding:0;text-transform:uppercase}#logo{font:italic 30px serif}
.product-miniature{background:#fff;text-align:center}.product-title{font-size:15px}
.current-price-value{font-size:26px;color:#a43}"""

    def body(self, main, menu, tools):
        return f"""<header id="header"><div class="header-nav">{tools}
<div class="blockcart">{link(self.cart_path, self.words.cart + " (0)", 'rel="nofollow"')}</div></div>
<a id="logo" href="/">{self.brand}</a>
<ul id="top-menu">{"".join(f'<li class="category">{one}</li>' for one in menu)}</ul></header>
<section id="wrapper"><section id="main">{main}</section></section>
<footer id="footer">{link(self.info_path, self.words.info)}<p>© 2025 {self.brand}</p></footer>"""

    def tile(self, item, href, attributes="", extra=""):
        return f"""<article class="product-miniature" {attributes}>{link(href, photo(item, 250), 'class="thumbnail"')}
<h2 class="product-title">{link(href, item.name)}</h2>
<div class="product-price-and-shipping"><span class="price">{self.money(item.cents)}</span></div>{extra}</article>"""

    def detail(self, item, controls="", after=""):
        return f"""<div class="product-container"><div class="product-cover">{photo(item, 460)}</div>
<div class="product-information"><h1 class="h1">{item.name}</h1><div class="product-prices">
<span class="current-price-value">{self.money(item.cents)}</span> <small>{self.words.tax}</small></div>
<p>{self.words.blurb.format(item.name)}</p><form id="add-to-cart-or-refresh" method="post" action="{self.add_path}">
<input type="hidden" name="id_product" value="{item.id}">{controls}{self.button(item, "btn add-to-cart")}
<p id="product-availability">{self.stock(item.stocked)}</p></form>
<div class="product-reference">{self.words.code} : <span>{item.sku}</span></div></div></div>{after}"""


class Winkel(Theme):
    list_class = "products-loop"
    hooks = (".entry-summary .amount", ".entry-summary .stock", ".single_add_to_cart_button")
    css = """.site-header{background:#123;color:#fff;padding:18px 40px;display:flex;gap:36px;align-items:center}
.site-header a{color:#fff}.menu{display:flex;gap:22px;list-style:none}.site-title{font-size:26px}
.site-content,.site-footer{padding:20px 40px}.single-product{display:flex;gap:48px}
.loop-title{font-size:17px}.entry-summary .price{font-size:25px}"""

    def body(self, main, menu, tools):
        return f"""<div id="page"><header class="site-header"><a class="site-title" href="/">{self.brand}</a>
<nav class="main-navigation"><ul class="menu">{"".join(f'<li class="menu-item">{one}</li>' for one in menu)}</ul></nav>
{tools}{link(self.cart_path, self.words.cart, 'class="cart-contents"')}</header>
<div class="site-content"><main class="site-main">{main}</main></div>
<footer class="site-footer">{link(self.info_path, self.words.info)} · {self.words.tax}</footer></div>"""

    def tile(self, item, href, attributes="", extra=""):
        inner = f"""{photo(item, 240)}<h2 class="loop-title">{item.name}</h2>
<span class="price"><bdi class="amount">{self.money(item.cents)}</bdi></span>"""
        return f'<div class="product type-product" {attributes}>{link(href, inner)}{extra}</div>'

    def detail(self, item, controls="", after=""):
        return f"""<div class="single-product"><figure class="product-gallery">{photo(item, 500)}</figure>
<div class="entry-summary"><h1 class="product_title">{item.name}</h1>
<p class="price"><bdi class="amount">{self.money(item.cents)}</bdi></p>
<div class="short-description">{self.words.blurb.format(item.name)}</div><p class="stock">{self.stock(item.stocked)}</p>
<form class="cart" method="post" action="{self.add_path}"><input type="hidden" name="product_id" value="{item.id}">
{controls}<input class="qty" type="number" name="quantity" value="1" min="1" max="20">
{self.button(item, "single_add_to_cart_button")}</form>
<div class="product_meta">{self.words.code}: <span class="sku">{item.sku}</span></div></div></div>{after}"""


class Tienda(Theme):
    list_class = "product-items"
    hooks = (".product-info-main .price", ".product-info-main .stock", ".tocart")
    css = """.page-header,.page-main,.page-footer,.navigation{padding:14px 56px}.logo{font-size:28px;flex:1}
.page-header,.navigation,.product-view{display:flex;gap:34px}.navigation{background:#eee}
.product-info-main .price{font-size:32px;font-weight:600}.tocart{background:#17c;color:#fff}
.product-item-name{display:block;font-weight:400}.page-title{font-weight:300}"""

    def body(self, main, menu, tools):
        return f"""<div class="page-wrapper"><header class="page-header"><a class="logo" href="/">{self.brand}</a>
{tools}<div class="minicart-wrapper">{link(self.cart_path, self.words.cart)}</div></header>
<nav class="navigation">{"".join(menu)}</nav><main id="maincontent" class="page-main">{main}</main>
<footer class="page-footer">{link(self.info_path, self.words.info)}<p>{self.words.tax}</p></footer></div>"""

    def tile(self, item, href, attributes="", extra=""):
        return f"""<div class="product-item" {attributes}>{link(href, photo(item, 240), 'class="product-item-photo"')}
<strong class="product-item-name">{link(href, item.name)}</strong>
<div class="price-box"><span class="price">{self.money(item.cents)}</span></div>{extra}</div>"""

    def detail(self, item, controls="", after=""):
        return f"""<div class="product-view"><div class="media">{photo(item, 520)}</div><div class="product-info-main">
<h1 class="page-title"><span class="base">{item.name}</span></h1>
<div class="price-box"><span class="price">{self.money(item.cents)}</span></div>
<div class="stock">{self.stock(item.stocked)}</div><div class="attribute sku">{self.words.code} {item.sku}</div>
<form id="product_addtocart_form" action="{self.add_path}" method="post">
<input type="hidden" name="product" value="{item.id}">{controls}{self.button(item, "action primary tocart")}</form>
<div class="attribute overview">{self.words.blurb.format(item.name)}</div></div></div>{after}"""


class Utility(Theme):
    list_class = "grid-cols-4"
    hooks = ("p.text-2xl", "p.text-green", "button.rounded")
    css = """.flex{display:flex}.gap-8{gap:32px}.p-6{padding:24px}.grow{flex:1}.text-2xl{font-size:24px}
.text-sm{font-size:14px}.text-green{color:#253}.rounded{border-radius:8px}.border-b{border-bottom:1px solid #ddd}"""

    def body(self, main, menu, tools):
        return f"""<div id="root"><header class="flex gap-8 p-6 border-b"><a href="/"><strong>{self.brand}</strong></a>
<nav class="flex gap-8 grow">{"".join(menu)}</nav>{tools}{link(self.cart_path, self.words.cart)}</header>
<main class="p-6">{main}</main>
<footer class="p-6 text-sm">{link(self.info_path, self.words.info)} <span>{self.words.tax}</span></footer></div>"""

    def tile(self, item, href, attributes="", extra=""):
        return f"""<div class="group relative" {attributes}>{photo(item, 260)}
<h3 class="text-sm">{link(href, item.name)}</h3><p class="font-medium">{self.money(item.cents)}</p>{extra}</div>"""

    def detail(self, item, controls="", after=""):
        return f"""<div class="flex gap-8"><div>{photo(item, 540)}</div><div class="grow"><h1>{item.name}</h1>
<p class="text-2xl">{self.money(item.cents)}</p><form action="{self.add_path}" method="post">
<input type="hidden" name="item" value="{item.id}">{controls}<p class="text-green">{self.stock(item.stocked)}</p>
{self.button(item, "rounded")}</form><p>{self.words.blurb.format(item.name)}</p>
<p class="text-sm">{self.words.code}: {item.sku}</p></div></div>{after}"""


DE = Words(
    "de",
    "Guter Tee braucht Zeit",
    "Seit drei Generationen verkosten, mischen und verpacken wir in Leer.",
    "Warenkorb",
    "In den Warenkorb",
    "Auf Lager, Lieferzeit 1-3 Tage",
    "Ausverkauft",
    "Artikelnummer",
    "Preise inkl. MwSt.",
    "{} gehört zu den Lieblingen unserer Stammkundschaft. Wir packen jede Bestellung frisch im Kontor ab.",
    "Versand und Zahlung",
    "Wir verschicken montags bis freitags. Sie zahlen auf Rechnung oder per Lastschrift.",
)
FR = Words(
    "fr",
    "Le beau linge de tous les jours",
    "Une petite maison vosgienne, amoureuse du lin et du coton.",
    "Panier",
    "Ajouter au panier",
    "En stock",
    "Rupture de stock",
    "Référence",
    "TTC",
    "{} : une pièce confectionnée dans notre atelier, pensée pour vous accompagner des années.",
    "Livraison et retours",
    "Les colis quittent Gérardmer sous deux jours ouvrés. Vous pouvez changer d’avis pendant un mois.",
)
NL = Words(
    "nl",
    "Alles voor onderweg",
    "Onderdelen en accessoires, uitgezocht door onze eigen fietsenmakers.",
    "Winkelwagen",
    "In winkelwagen",
    "Op voorraad",
    "Uitverkocht",
    "Artikelnummer",
    "Alle prijzen zijn inclusief btw",
    "{} is in onze werkplaats getest en kan tegen weer en wind. Je krijgt twee jaar garantie.",
    "Klantenservice",
    "Op werkdagen voor drie uur besteld is dezelfde dag verzonden. Ruilen kan in de winkel in Zwolle.",
)
ES = Words(
    "es",
    "Papel, tinta y paciencia",
    "Material de escritura y dibujo desde el centro de Zaragoza.",
    "Mi cesta",
    "Añadir al carrito",
    "En stock",
    "Agotado",
    "Ref.",
    "IVA incluido en todos los precios",
    "{} es uno de los básicos de nuestra papelería, tanto para el estudio como para la oficina.",
    "Envíos y devoluciones",
    "Enviamos a toda la península en dos días laborables. Admitimos devoluciones durante un mes.",
)
EN = Words(
    "en",
    "Kit for wet hills",
    "Everything here has spent a winter on the fells with us.",
    "Your bag",
    "Add to bag",
    "In stock and ready to ship",
    "Sold out",
    "Style",
    "VAT is included.",
    "We designed the {} for long days outside, and we will mend it for as long as you own it.",
    "Delivery",
    "Parcels leave Kendal each weekday afternoon, and most arrive within two days.",
)

KONTOR = Kontor("Teekontor Janssen", DE, "{}\u00a0€", True, "/checkout/cart", "/checkout/line-item/add", "/versand")
COMPTOIR = Comptoir("Maison Lisette", FR, "{}\u00a0€", True, "/panier", "/panier", "/content/1-livraison")
WINKEL = Winkel("De Trapper", NL, "€\u00a0{}", True, "/winkelwagen/", "/winkelwagen/", "/klantenservice/")
TIENDA = Tienda("Papelería Almendro", ES, "{}\u00a0€", True, "/checkout/cart/", "/checkout/cart/add/", "/envios")
TARN = Utility("Tarn Outfitters", EN, "£{}", False, "/bag", "/bag/lines", "/help/delivery")

TEAS = items(
    4101,
    """Ostfriesen Blattmischung=690; Darjeeling Frühlingsernte=1290; Assam Goldspitzen=840; Sencha Kagoshima=1150;
    Jasminperlen=1690; Rooibos Vanille=540; Earl Grey Klassik=620!; Kräutergarten Minze=480; Oolong Formosa=1420;
    Teekanne Greetsiel=4490; Stövchen aus Messing=3250; Kandiszange=980; Teesieb Edelstahl=750;
    Sahnelöffel Rose=1390; Teedose Leuchtturm=890!; Porzellantasse Borkum=1850; Bambusbesen=1590; Sanduhr Trio=1190""",
)
LINEN = items(
    21,
    """Nappe en lin lavé=6900; Torchon à carreaux=1250; Tablier de bistrot=3490; Chemin de table Aubrac=2800;
    Serviette damassée=950; Manique matelassée=1100!; Sac à pain brodé=1690; Set de table tressé=1390;
    Housse de coussin Colette=2490; Plaid en mohair=11900; Taie bourdon=2150; Drap de bain gaufré=3900;
    Rideau voile Camargue=5450; Peignoir léger=7400; Couvre-lit piqué=13500; Tapis de bain uni=2650!;
    Gant de toilette ourlé=490; Trousse en chanvre=1890""",
)
BIKE = items(
    812,
    """Fietsbel Dingdong=1295; Koplamp Helder=2750; Achterlicht Vonk=1495; Kettingslot Anker=4295;
    Dubbele fietstas Veluwe=5995; Zadelhoes Druppel=695!; Vloerpomp Storm=3450; Bandenplakset=450;
    Snelbinder Trio=795; Voordrager Haven=3995; Leren handvatten=2495; Bidonhouder Licht=895;
    Regenponcho Polder=2995; Stuurspiegel Rond=1650; Telefoonhouder Klem=1995; Kinderzitje Mees=8900;
    Spatbordenset Dijk=2250!; Kettingolie Soepel=725""",
)
PAPER = items(
    1503,
    """Cuaderno cosido Ebro=1190; Bloc de acuarela=1475; Libreta de puntos=890; Álbum de recortes=2250;
    Agenda semanal Cierzo=1795; Carpeta de gomas=395!; Papel verjurado=960; Diario de viaje=1950;
    Sobres de algodón=675; Pluma estilográfica Goya=4800; Tintero azul noche=825; Lápices de grafito=1090;
    Portaminas de latón=2690; Estuche de lona=1550; Sacapuntas de mesa=2175; Regla de haya=450;
    Sello de lacre=1860!; Tijeras de encuadernar=2390""",
)
GEAR = items(
    7020,
    """Scafell Rain Jacket=14500; Langdale Fleece=6200; Merino Base Layer=4850; Wasdale Gilet=7900;
    Ridge Walking Shirt=4400; Skiddaw Smock=11800; Bothy Jumper=8600; Beck Overtrousers=5750; Summit Beanie=1800!;
    Canvas Daypack=6800; Trail Gaiters=3200; Enamel Camp Mug=1150; Ash Walking Pole=3900; Head Torch=2750;
    Waxed Map Case=2400; Steel Flask=2950!; Dry Sack=1400; Sit Mat=950""",
)

RESET = """body{margin:0;font:16px/1.45 system-ui,sans-serif;color:#222}a{color:inherit}
button,select{font:inherit;padding:9px 16px;margin:4px 2px;cursor:pointer}fieldset{border:0;padding:8px 0}"""


@dataclass(frozen=True)
class Store:
    """An ordinary shop. `aisles` holds a title and goods by path, and `pattern` gives the address of a product."""

    theme: Theme
    aisles: dict[str, tuple[str, Sequence[Item]]]
    pattern: str
    unlisted: Sequence[Item] = ()
    featured: Sequence[Item] = ()
    more_links: dict[str, str] = field(default_factory=dict)
    menu: list[str] | None = None
    tools: str = ""
    head: str = ""

    @property
    def stock(self) -> list[Item]:
        return [*(item for _, aisle in self.aisles.values() for item in aisle), *self.unlisted]

    def href(self, item: Item) -> str:
        return self.pattern.format(id=item.id, slug=item.slug, sku=item.sku)

    def at(self, path: str) -> Item | None:
        return next((item for item in self.stock if self.href(item) == path), None)

    def with_id(self, text: str | None) -> Item | None:
        return next((item for item in self.stock if str(item.id) == text), None)

    def tiles(self, goods: Iterable[Item]) -> list[str]:
        return [self.theme.tile(item, self.href(item)) for item in goods]

    def page(self, title: str, main: str, head: str = "") -> str:
        theme, labels = self.theme, {path: label for path, (label, _) in self.aisles.items()} | self.more_links
        menu = [link(path, label) for path, label in labels.items()] if self.menu is None else self.menu
        return f"""<!doctype html>
<html lang="{theme.words.lang}"><head><meta charset="UTF-8"><meta name="viewport" content="width=device-width">
<title>{title} – {theme.brand}</title><style>{RESET}{theme.css}
.{theme.list_class}{{display:flex;flex-wrap:wrap;gap:26px;margin:18px 0}}</style>{self.head}{head}</head>
<body>{theme.body(main, menu, self.tools)}</body></html>"""

    def listing(self, title: str, tiles: Iterable[str], before: str = "", after: str = "") -> str:
        return self.page(title, f"<h1>{title}</h1>{before}{self.theme.grid(tiles)}{after}")

    def product(self, item: Item, controls: str = "", after: str = "", head: str = "") -> str:
        return self.page(item.name, self.theme.detail(item, controls, after), head)

    def prose(self, title: str, text: str) -> str:
        return self.page(title, f"<h1>{title}</h1><div>{text}</div>")

    def serve(self, request: Request) -> str | Response | None:
        path, theme, words = request.path, self.theme, self.theme.words
        if path.endswith(".svg"):
            hue = sum(n * byte for n, byte in enumerate(path.encode())) % 360
            shapes = f'<path d="M0 0h80v80H0z" fill="#f1efe9"/><path d="M24 16h32l8 48H16z" fill="hsl({hue},45%,50%)"/>'
            drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="800" viewBox="0 0 80 80">{shapes}'
            return Response(drawing + "</svg>", content_type="image/svg+xml")
        if path == "/":
            return self.listing(words.welcome, self.tiles(self.featured), f"<p>{words.intro}</p>")
        if path in self.aisles:
            return self.listing(self.aisles[path][0], self.tiles(self.aisles[path][1]))
        if path == theme.info_path:
            return self.prose(words.info, words.info_text)
        if path in (theme.cart_path, theme.add_path):
            return self.prose(words.cart, link("/", theme.brand))
        item = self.at(path)
        return self.product(item) if item else None
