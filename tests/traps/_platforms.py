"""Made-up goods served as Shopify and WooCommerce serve them: as pages, and as a public catalogue. See ../feeds/README.md."""

import json
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from html import escape
from typing import Any, TypeVar

from _looks import Good, Look, goods, picture
from _shop import Change, Offer, Request, Response

SIZES, CARDS_A_PAGE, CURRENCIES = (
    {"Small": 0, "Medium": 5, "Large": 12},
    24,
    {"$": "USD", "£": "GBP", "€": "EUR", "¥": "JPY"},
)
MADE_AT = "2026-03-02T09:30:00+00:00"
Json = dict[str, Any]
Thing = TypeVar("Thing")


@dataclass(frozen=True)
class Variant:
    id: int
    size: str  # empty for a product's only variant
    price: Decimal  # with as many decimals as the shop shows
    was: Decimal | None = None
    is_in_stock: bool = True


@dataclass(frozen=True)
class Product:
    """Its first variant is the cheapest, is preselected, and is in stock if any is, so that the product's price is not in doubt."""

    number: int
    name: str
    variants: tuple[Variant, ...]
    is_hidden: bool = False  # from listings and the sitemap

    @property
    def handle(self) -> str:
        return "-".join(re.findall(r"[a-z]+", self.name.lower().replace("’", "")))

    @property
    def first(self) -> Variant:
        return self.variants[0]

    @property
    def sizes(self) -> tuple[Variant, ...]:
        return self.variants if self.first.size else ()

    @property
    def good(self) -> Good:
        return Good(self.number, self.name, str(self.first.price), self.first.is_in_stock)

    @property
    def about(self) -> str:
        return f"<p>The {escape(self.name)} is made in small batches from lasting materials, and is checked by hand before it leaves the workshop.</p>"


def products(count: int, seed: int, *, has_sizes: bool = True, decimals: int = 2, times: int = 1) -> list[Product]:
    """Some have sizes, some are on sale, some are sold out, and some have punctuation in their names."""
    made = []
    for n, good in enumerate(goods(count, seed)):
        name = {3: f"{good.name} & Stand", 8: f"{good.name} – Classic", 14: f"Maker’s {good.name}"}.get(
            n % 17, good.name
        )
        variants = []
        for position, (size, more) in enumerate((SIZES if has_sizes and n % 4 == 1 else {"": 0}).items()):
            price = round((Decimal(good.price) + more) * times, decimals)
            was = price + 8 * times if n % 7 == 2 else None
            variants.append(Variant(5000 + good.number * 10 + position, size, price, was, is_in_stock=n % 12 != 6))
        made.append(Product(good.number, name, tuple(variants)))
    return made


def with_variant(product: Product, size: str, **changed: Any) -> Product:
    return replace(
        product, variants=tuple(replace(one, **changed) if one.size == size else one for one in product.variants)
    )


def repriced(product: Product, factor: Decimal) -> Product:
    def scaled(amount: Decimal) -> Decimal:
        return (amount * factor).quantize(amount)

    return replace(
        product,
        variants=tuple(
            replace(one, price=scaled(one.price), was=one.was and scaled(one.was)) for one in product.variants
        ),
    )


def two_days(
    made: list[Product], seed: int, *, sells_out_whole: bool = False
) -> tuple[list[list[Product]], tuple[Change, ...]]:
    """Each day's stock, and the changes: a size's price falls, a size or a whole product sells out, one product goes, and the last is new."""
    *before, new = made
    chance = random.Random(seed)
    cheaper, with_sizes = chance.sample([one for one in before if one.sizes], 2)
    gone, without_sizes = chance.sample([one for one in before if not one.sizes and one.first.is_in_stock], 2)
    sold_out, size = (without_sizes, "") if sells_out_whole else (with_sizes, "Medium")
    _, medium, large = cheaper.variants
    price = ((medium.price + large.price) / 2).quantize(large.price)
    changed = {
        cheaper: with_variant(cheaper, "Large", price=price),
        sold_out: with_variant(sold_out, size, is_in_stock=False),
    }
    changes = (
        Change("price", cheaper.name, str(price), "Large"),
        Change("availability", sold_out.name, "OutOfStock", size),
        Change("gone", gone.name),
        Change("new", new.name),
    )
    return [before, [changed.get(one, one) for one in made if one != gone]], changes


def catalogue(stock: list[Product]) -> dict[str, Offer]:
    return {
        product.name: replace(_offer(product.first), variants={one.size: _offer(one) for one in product.sizes})
        for product in stock
        if not product.is_hidden
    }


def _offer(variant: Variant) -> Offer:
    return Offer(str(variant.price), "InStock" if variant.is_in_stock else "OutOfStock")


def _sku(product: Product, variant: Variant) -> str:
    return f"{product.number}-{variant.size[0]}" if variant.size else str(product.number)


def _money(look: Look, amount: Decimal) -> str:
    return look.money(f"{amount:,}")


def _json(data: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(data), status, "application/json; charset=utf-8", headers or {})


def _whole_number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() else default


def _page_of(things: Sequence[Thing], page: int, size: int) -> Sequence[Thing]:
    return things[(page - 1) * size : page * size]


def _sitemap(kind: str, request: Request, paths: list[str]) -> Response:
    entry = "url" if kind == "urlset" else "sitemap"
    entries = "".join(f"<{entry}><loc>{request.origin}{path}</loc></{entry}>" for path in paths)
    return Response(
        f'<?xml version="1.0" encoding="UTF-8"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>',
        content_type="application/xml",
    )


def _listing(look: Look, cards: list[str], page: int, first: str, later: str) -> str:
    """`first` is the first page's address, and `later` a format string for the others'."""
    addresses = [first, *(later.format(number) for number in range(2, -(-len(cards) // CARDS_A_PAGE) + 1))]
    links = [
        f'<span aria-current="page">{n}</span>' if n == page else f'<a href="{address}">{n}</a>'
        for n, address in enumerate(addresses, 1)
    ]
    links += [f'<a rel="next" href="{address}">Next</a>' for address in addresses[page : page + 1]]
    pager = f'<nav class="pagination" aria-label="Pagination">{" ".join(links)}</nav>' * (len(addresses) > 1)
    return look.grid("All products", list(_page_of(cards, page, CARDS_A_PAGE)), pager)


def _markup(product: Product, address: str, offers: list[Json]) -> str:
    data = {
        "@context": "https://schema.org",
        "@type": "Product",
        "name": product.name,
        "url": address,
        "offers": offers,
    }
    return f'<link rel="canonical" href="{address}"><script type="application/ld+json">{json.dumps(data)}</script>'


def _marked_offer(look: Look, variant: Variant) -> Json:
    offer = _offer(variant)
    return {
        "@type": "Offer",
        "price": offer.price,
        "priceCurrency": CURRENCIES[look.sign],
        "availability": f"https://schema.org/{offer.availability}",
    }


# Shopify

SHOPIFY_FORBIDS = (
    "/admin",
    "/cart",
    "/orders",
    "/checkouts/",
    "/checkout",
    "/account",
    "/collections/*sort_by*",
    "/collections/*+*",
    "/search",
)
SHOPIFY_SCRIPT = """<script>document.querySelector('select[name=id]').onchange = ({target}) => {
  const variant = JSON.parse(document.querySelector('[data-product-json]').text).variants[target.selectedIndex];
  const money = cents => (cents / 100).toLocaleString('en', {style: 'currency', currency: Shopify.currency.active});
  document.querySelector('#ProductPrice').innerHTML = money(variant.price) + (variant.compare_at_price ? ` <s>${money(variant.compare_at_price)}</s>` : '');
  document.querySelector('#ProductBuy').innerHTML = BUY[+variant.available];
}</script>"""


def shopify(
    request: Request,
    look: Look,
    stock: list[Product],
    *,
    feed: list[Product] | None = None,
    forbids: tuple[str, ...] = (),
) -> Response | None:
    """`feed` is what the JSON addresses tell, where that is not `stock`, and `forbids` is added to robots.txt."""
    response = (
        _shopify_feed(request, look, stock if feed is None else feed)
        or _shopify_site(request, look, stock, forbids)
        or picture(request)
    )
    return response and replace(response, headers={"powered-by": "Shopify"})


def _shopify_feed(request: Request, look: Look, stock: list[Product]) -> Response | None:
    now = f"2027-01-{10 + request.day}T06:00:00+00:00"  # `updated_at` moves whether or not anything has changed
    if listed := re.fullmatch(r"(?:/collections/([^/]+))?/products\.json", request.path):
        limit = min(_whole_number(request.query.get("limit", ""), 0) or 30, 250)
        page = _whole_number(request.query.get("page", ""), 0) or 1
        if page * limit > 25000:
            return _json({"errors": "Page * Limit exceeds the 25000 limit."}, 400)
        chosen = _page_of(stock[::-1], page, limit) if listed[1] in (None, "all") else []
        return _json({"products": [_shopify_listed(request, product, now) for product in chosen]})
    if request.path == "/meta.json":
        return _json(_shopify_meta(request, look, stock))
    for product in stock:
        if request.path == f"/products/{product.handle}.js":
            return replace(_json(_shopify_js(request, product)), content_type="text/javascript; charset=utf-8")
        if request.path == f"/products/{product.handle}.json":
            return _json({"product": _shopify_single(request, look, product, now)})
    return None


def _shopify_domain(look: Look) -> str:
    return f"made-up-{look.shop.lower().replace(' ', '-')}.myshopify.com"


def _shopify_meta(request: Request, look: Look, stock: list[Product]) -> Json:
    return {
        "id": 70001,
        "name": look.shop,
        "city": "Fernhill",
        "province": "Oregon",
        "country": "US",
        "currency": CURRENCIES[look.sign],
        "domain": request.origin.removeprefix("http://"),
        "url": request.origin,
        "myshopify_domain": _shopify_domain(look),
        "description": "",
        "ships_to_countries": ["US", "JP", "DE"],
        "money_format": look.money("{{amount_no_decimals}}" if look.sign == "¥" else "{{amount}}"),
        "published_collections_count": 1,
        "published_products_count": len(stock),
        "shopify_pay_enabled_card_brands": ["visa", "master"],
        "offers_shop_pay_installments": False,
    }


def _shopify_product(product: Product) -> Json:
    return {
        "id": 8_000_000_000 + product.number,
        "title": product.name,
        "handle": product.handle,
        "published_at": MADE_AT,
        "created_at": MADE_AT,
        "vendor": "Fernhill Works",
        "tags": ["home"],
        "options": [
            {
                "name": "Size" if product.sizes else "Title",
                "position": 1,
                "values": [one.size or "Default Title" for one in product.variants],
            }
        ],
    }


def _shopify_variant(product: Product, variant: Variant) -> Json:
    title = variant.size or "Default Title"
    return {
        "id": 44_000_000_000 + variant.id,
        "title": title,
        "option1": title,
        "option2": None,
        "option3": None,
        "sku": _sku(product, variant),
        "requires_shipping": True,
        "taxable": True,
        "featured_image": None,
        "available": variant.is_in_stock,
    }


def _shopify_listed(request: Request, product: Product, now: str) -> Json:
    common = _shopify_product(product)
    part = {"product_id": common["id"], "created_at": MADE_AT, "updated_at": now}
    no_sale = "0.00" if product.number % 9 == 0 else None
    variants = [
        _shopify_variant(product, one)
        | part
        | {
            "price": str(one.price),
            "compare_at_price": str(one.was) if one.was else no_sale,
            "grams": 400,
            "position": n,
        }
        for n, one in enumerate(product.variants, 1)
    ]
    image = {
        "id": 31_000_000_000 + product.number,
        "position": 1,
        "variant_ids": [],
        "src": _shopify_image(request, product),
        "width": 600,
        "height": 600,
    }
    return common | {
        "body_html": product.about,
        "updated_at": now,
        "product_type": "Homeware",
        "variants": variants,
        "images": [image | part],
    }


def _shopify_image(request: Request, product: Product) -> str:
    return f"{request.origin}/cdn/shop/files/{product.handle}.svg"


def _shopify_rules() -> Json:
    return {
        "inventory_management": "shopify",
        "barcode": None,
        "quantity_rule": {"min": 1, "max": None, "increment": 1},
        "quantity_price_breaks": [],
    }


def _shopify_single(request: Request, look: Look, product: Product, now: str) -> Json:
    listed, currency = _shopify_listed(request, product, now), CURRENCIES[look.sign]
    variants = [
        {key: value for key, value in entry.items() if key not in ("available", "featured_image")}
        | _shopify_rules()
        | {
            "compare_at_price": str(one.was or ""),
            "price_currency": currency,
            "compare_at_price_currency": currency if one.was else "",
            "fulfillment_service": "manual",
            "image_id": None,
            "weight": 0.4,
            "weight_unit": "kg",
        }
        for entry, one in zip(listed["variants"], product.variants, strict=True)
    ]
    image = listed["images"][0] | {"alt": product.name}
    option = listed["options"][0] | {"id": 11_000_000_000 + product.number, "product_id": listed["id"]}
    return listed | {
        "template_suffix": None,
        "published_scope": "web",
        "tags": "home",
        "variants": variants,
        "options": [option],
        "images": [image],
        "image": image,
    }


def _shopify_js(request: Request, product: Product) -> Json:
    """Its amounts are times 100 in every currency."""
    variants = [
        _shopify_variant(product, one)
        | _shopify_rules()
        | {
            "name": f"{product.name} - {one.size}" if one.size else product.name,
            "public_title": one.size or None,
            "options": [one.size or "Default Title"],
            "price": int(one.price * 100),
            "compare_at_price": int(one.was * 100) if one.was else None,
            "weight": 400,
            "requires_selling_plan": False,
            "selling_plan_allocations": [],
        }
        for one in product.variants
    ]
    prices, former = [one["price"] for one in variants], [one["compare_at_price"] or 0 for one in variants]
    source = _shopify_image(request, product)
    image = {"aspect_ratio": 1.0, "height": 600, "width": 600, "src": source}
    return _shopify_product(product) | {
        "description": product.about,
        "type": "Homeware",
        "url": f"/products/{product.handle}",
        "available": product.first.is_in_stock,
        "price": min(prices),
        "price_min": min(prices),
        "price_max": max(prices),
        "price_varies": len(set(prices)) > 1,
        "compare_at_price": min(former) or None,
        "compare_at_price_min": min(former),
        "compare_at_price_max": max(former),
        "compare_at_price_varies": len(set(former)) > 1,
        "variants": variants,
        "images": [source.removeprefix("http:")],
        "featured_image": source.removeprefix("http:"),
        "media": [
            image
            | {
                "alt": product.name,
                "id": 23_000_000_000 + product.number,
                "position": 1,
                "preview_image": image,
                "media_type": "image",
            }
        ],
        "requires_selling_plan": False,
        "selling_plan_groups": [],
    }


def _shopify_price(look: Look, variant: Variant) -> str:
    return _money(look, variant.price) + (f" <s>{_money(look, variant.was)}</s>" if variant.was else "")


def _shopify_page(look: Look, title: str, body: str, head: str = "") -> Response:
    markers = (
        '<meta id="shopify-digital-wallet" name="shopify-digital-wallet" content="/70001/digital_wallets/dialog">'
        f'<script>var Shopify = Shopify || {{}};\nShopify.shop = "{_shopify_domain(look)}";\nShopify.locale = "en";\n'
        f'Shopify.currency = {{"active":"{CURRENCIES[look.sign]}","rate":"1.0"}};\nShopify.theme = {{"name":"Plain","id":1201,"role":"main"}};\n'
        'Shopify.routes = Shopify.routes || {};\nShopify.routes.root = "/";</script>'
        '<link rel="stylesheet" href="/cdn/shop/t/1/assets/base.css">'
    )
    section = f'<div id="shopify-section-main" class="shopify-section">{body}</div>'
    return Response(look.page(escape(title), section, {"Catalog": "/collections/all"}, markers + head))


def _shopify_site(request: Request, look: Look, stock: list[Product], forbids: tuple[str, ...]) -> Response | None:
    addresses = {f"/products/{product.handle}": product for product in stock}
    match request.path:
        case "/robots.txt":
            rules = "".join(f"Disallow: {path}\n" for path in SHOPIFY_FORBIDS + forbids)
            return Response(
                f"# we use Shopify as our ecommerce platform\n\nUser-agent: *\n{rules}Sitemap: {request.origin}/sitemap.xml\n",
                content_type="text/plain",
            )
        case "/sitemap.xml":
            return _sitemap("sitemapindex", request, ["/sitemap_products_1.xml"])
        case "/sitemap_products_1.xml":
            return _sitemap("urlset", request, ["/", *addresses])
        case "/cdn/shop/t/1/assets/base.css":
            return Response("s{color:#777;font-size:70%}", content_type="text/css")
        case "/":
            return _shopify_page(
                look, "Home", '<h1>Things for the home</h1><p>Made to last.</p><a href="/collections/all">Shop all</a>'
            )
        case "/collections/all":
            cards = [
                look.card_html.format(
                    good=one.good, address=address, price="From " * bool(one.sizes) + _shopify_price(look, one.first)
                )
                for address, one in sorted(addresses.items())
            ]
            page = _whole_number(request.query.get("page", ""), 0) or 1
            return _shopify_page(
                look, "Products", _listing(look, cards, page, "/collections/all", "/collections/all?page={}")
            )
    product = addresses.get(request.path.removeprefix("/collections/all"))
    return product and _shopify_product_page(request, look, product)


def _shopify_product_page(request: Request, look: Look, product: Product) -> Response:
    data, address = _shopify_js(request, product), f"{request.origin}/products/{product.handle}"
    variants = {str(entry["id"]): one for entry, one in zip(data["variants"], product.variants, strict=True)}
    chosen, buy = variants.get(request.query.get("variant", ""), product.first), [look.sold_out_html, look.buy_html]
    below = f'<script type="application/json" data-product-json>{json.dumps(data)}</script>'
    options = f'<input type="hidden" name="id" value="{next(iter(variants))}">'
    if product.sizes:
        choices = "".join(
            f'<option value="{key}"{" selected" * (one == chosen)}>{one.size}</option>' for key, one in variants.items()
        )
        options = f'<label for="size">Size</label> <select id="size" name="id">{choices}</select>'
        below += f"<script>const BUY = {json.dumps(buy)};</script>{SHOPIFY_SCRIPT}"
    price = f'<span id="ProductPrice">{_shopify_price(look, chosen)}</span>'
    body = look.product(product.good, price, options, f'<div id="ProductBuy">{buy[chosen.is_in_stock]}</div>', below)
    offers = [
        _marked_offer(look, one) | {"sku": _sku(product, one), "url": f"{address}?variant={key}"}
        for key, one in variants.items()
    ]
    return _shopify_page(look, product.name, body, _markup(product, address, offers))


# WooCommerce

WOO_FORBIDS = (
    "/wp-content/uploads/wc-logs/",
    "/wp-content/uploads/woocommerce_uploads/",
    "/*?add-to-cart=",
    "/*?*add-to-cart=",
    "/wp-admin/",
)
WOO_SCRIPT = """<script>document.querySelector('#pa_size').onchange = ({target}) => {
  const one = JSON.parse(target.form.dataset.product_variations).find(one => one.attributes.attribute_pa_size === target.value);
  document.querySelector('.single_variation').innerHTML = one ? one.price_html + one.availability_html : '';
  target.form.querySelector('button').disabled = !one?.is_in_stock;
}</script>"""


def woo(
    request: Request,
    look: Look,
    stock: list[Product],
    *,
    feed: list[Product] | None = None,
    has_wp_json: bool = True,
    hides_sold_out: bool = False,
) -> Response | None:
    """`feed` is what the Store API tells, where that is not `stock`. Without `has_wp_json`, the API is only at /?rest_route=."""
    root = f"{request.origin}/wp-json/" if has_wp_json else f"{request.origin}/?rest_route=/"
    route = woo_route(request, has_wp_json)
    if route is None:
        response = _woo_site(request, look, stock, root, hides_sold_out) or picture(request)
    else:
        response = _woo_api(request, look, stock if feed is None else feed, root, route, hides_sold_out)
    return response and replace(response, headers={"Link": f'<{root}>; rel="https://api.w.org/"', **response.headers})


def woo_route(request: Request, has_wp_json: bool = True) -> str | None:
    """What is asked of the API, such as wc/store/v1/products, or None if the request is not for it."""
    if request.path in ("/", "/index.php") and "rest_route" in request.query:
        return request.query["rest_route"].strip("/")
    asked = re.fullmatch(r"/wp-json(/.*|)", request.path)
    return asked[1].strip("/") if asked and has_wp_json else None


def _woo_error(code: str, message: str, status: int) -> Response:
    return _json({"code": code, "message": message, "data": {"status": status}}, status)


def _woo_api(
    request: Request, look: Look, stock: list[Product], root: str, route: str, hides_sold_out: bool
) -> Response:
    if not route:
        return _json(
            {
                "name": look.shop,
                "description": "",
                "url": request.origin,
                "home": request.origin,
                "namespaces": ["wp/v2", "wc/store", "wc/store/v1"],
            }
        )
    asked = re.fullmatch(r"wc/store(?:/v1)?/products(?:/([^/]+))?", route)
    if not asked:
        return _woo_error("rest_no_route", "No route was found matching the URL and request method.", 404)
    entries = [_woo_product(request, look, product, root) for product in stock]
    entries += [_woo_variation(request, look, product, one) for product in stock for one in product.sizes]
    if asked[1]:
        entry = next((entry for entry in entries if asked[1] in (str(entry["id"]), entry["slug"])), None)
        return _json(entry) if entry else _woo_error("woocommerce_rest_product_invalid_id", "Invalid product ID.", 404)
    return _woo_list(request.query, entries, {product.number for product in stock if product.is_hidden}, hides_sold_out)


def _woo_allows(query: dict[str, str], name: str, value: object) -> bool:
    """Reads name=a,b and name[0]=a. A request keeps only the last of a repeated name[]=, so that form allows every value."""
    given = [
        word
        for key, words in query.items()
        if re.fullmatch(rf"{name}(\[\d+\])?", key)
        for word in words.split(",")
        if word
    ]
    return not given or str(value) in given


def _woo_list(query: dict[str, str], entries: list[Json], hidden: set[int], hides_sold_out: bool) -> Response:
    size, page = _whole_number(query.get("per_page", "10"), 0), _whole_number(query.get("page", "1"), 0)
    kind, visibility = query.get("type"), query.get("catalog_visibility", "any")
    validity = {
        "per_page": 1 <= size <= 100,
        "page": page >= 1,
        "type": kind in (None, "simple", "grouped", "external", "variable", "variation"),
        "catalog_visibility": visibility in ("any", "visible", "catalog", "search", "hidden"),
    }
    if invalid := [name for name, is_valid in validity.items() if not is_valid]:
        return _woo_error("rest_invalid_param", f"Invalid parameter(s): {', '.join(invalid)}", 400)
    shows_sold_out = not hides_sold_out or any(key.startswith("stock_status") and value for key, value in query.items())

    def is_chosen(entry: Json) -> bool:
        status = "instock" if entry["is_in_stock"] else "outofstock"
        values = {"parent": entry["parent"], "include": entry["id"], "slug": entry["slug"], "stock_status": status}
        return (
            entry["type"] in ((kind,) if kind else ("simple", "variable"))
            and (visibility == "any" or (entry["id"] in hidden) == (visibility == "hidden"))
            and (entry["is_in_stock"] or shows_sold_out)
            and all(_woo_allows(query, name, value) for name, value in values.items())
        )

    chosen = sorted(filter(is_chosen, entries), key=lambda entry: entry["id"], reverse=query.get("order") != "asc")
    return _json(
        _page_of(chosen, page, size),
        headers={"X-WP-Total": str(len(chosen)), "X-WP-TotalPages": str(-(-len(chosen) // size))},
    )


def _woo_name(product: Product) -> str:
    return product.name.replace("&", "&#038;").encode("ascii", "xmlcharrefreplace").decode()


def _woo_price(look: Look, variants: Sequence[Variant]) -> str:
    def amount(value: Decimal) -> str:
        return f'<span class="woocommerce-Price-amount amount"><bdi><span class="woocommerce-Price-currencySymbol">{look.sign}</span>{value:,}</bdi></span>'

    first, highest = variants[0], max(one.price for one in variants)
    if highest != first.price:
        return f"{amount(first.price)} &ndash; {amount(highest)}"
    return f"<del>{amount(first.was)}</del> <ins>{amount(first.price)}</ins>" if first.was else amount(first.price)


def _woo_entry(request: Request, look: Look, product: Product, variants: Sequence[Variant]) -> Json:
    """What a product and a variation have in common."""
    first, address, name = variants[0], f"{request.origin}/product/{product.handle}/", _woo_name(product)
    decimals, image = (
        len(str(first.price).partition(".")[2]),
        f"{request.origin}/wp-content/uploads/2026/03/{product.handle}.svg",
    )
    low, high, regular = (
        str(int(amount.scaleb(decimals)))
        for amount in (first.price, max(one.price for one in variants), first.was or first.price)
    )
    return {
        "id": product.number,
        "name": name,
        "slug": product.handle,
        "parent": 0,
        "type": "simple",
        "variation": "",
        "permalink": address,
        "sku": str(product.number),
        "short_description": "",
        "description": product.about,
        "on_sale": bool(first.was),
        "prices": {
            "price": low,
            "regular_price": regular,
            "sale_price": low,
            "price_range": {"min_amount": low, "max_amount": high} if low != high else None,
            "currency_code": CURRENCIES[look.sign],
            "currency_symbol": look.sign,
            "currency_minor_unit": decimals,
            "currency_decimal_separator": ".",
            "currency_thousand_separator": ",",
            "currency_prefix": look.sign,
            "currency_suffix": "",
        },
        "price_html": _woo_price(look, variants),
        "average_rating": "0",
        "review_count": 0,
        "images": [
            {
                "id": 900 + product.number,
                "src": image,
                "thumbnail": image,
                "srcset": "",
                "sizes": "",
                "name": product.handle,
                "alt": "",
            }
        ],
        "categories": [],
        "tags": [],
        "brands": [],
        "attributes": [],
        "variations": [],
        "grouped_products": [],
        "has_options": False,
        "is_purchasable": True,
        "is_in_stock": first.is_in_stock,
        "is_on_backorder": False,
        "low_stock_remaining": None,
        "stock_availability": {"text": "In stock", "class": "in-stock"}
        if first.is_in_stock
        else {"text": "Out of stock", "class": "out-of-stock"},
        "sold_individually": False,
        "extensions": {},
        "add_to_cart": {
            "text": "Add to basket",
            "description": f"Add to basket: &ldquo;{name}&rdquo;",
            "url": f"{address}?add-to-cart={product.number}",
            "single_text": "Add to basket",
            "minimum": 1,
            "maximum": 9999,
            "multiple_of": 1,
        },
    }


def _woo_product(request: Request, look: Look, product: Product, root: str) -> Json:
    entry, collection = _woo_entry(request, look, product, product.variants), f"{root}wc/store/v1/products"
    entry["images"][0] |= {"thumbnail_srcset": "", "thumbnail_sizes": ""}
    if product.sizes:
        terms = [{"id": n, "name": one.size, "slug": one.size.lower()} for n, one in enumerate(product.sizes, 21)]
        entry |= {
            "type": "variable",
            "has_options": True,
            "attributes": [{"id": 1, "name": "Size", "taxonomy": "pa_size", "has_variations": True, "terms": terms}],
            "variations": [
                {"id": one.id, "attributes": [{"name": "Size", "value": one.size.lower()}]} for one in product.sizes
            ],
        }
    return entry | {
        "categories": [{"id": 15, "name": "Homeware", "slug": "homeware", "link": f"{request.origin}/shop/"}],
        "tags": [{"id": 16, "name": "Home", "slug": "home", "link": f"{request.origin}/shop/"}],
        "weight": "0.4",
        "dimensions": {"length": "", "width": "", "height": ""},
        "formatted_weight": "0.4 kg",
        "formatted_dimensions": "N/A",
        "is_password_protected": False,
        "_links": {
            "self": [{"href": f"{collection}/{product.number}", "targetHints": {"allow": ["GET"]}}],
            "collection": [{"href": collection}],
            "related": [
                {
                    "embeddable": True,
                    "href": f"{collection}{'&' if '?' in root else '?'}related={product.number}&per_page=10",
                }
            ],
        },
    }


def _woo_variation(request: Request, look: Look, product: Product, variant: Variant) -> Json:
    entry, size = _woo_entry(request, look, product, [variant]), variant.size.lower()
    return entry | {
        "id": variant.id,
        "slug": f"{product.handle}-{size}",
        "parent": product.number,
        "type": "variation",
        "variation": f"Size: {variant.size}",
        "permalink": f"{entry['permalink']}?attribute_pa_size={size}",
        "sku": _sku(product, variant),
        "description": "",
    }


def _woo_page(look: Look, root: str, title: str, body: str, head: str = "") -> Response:
    markers = (
        f'<link rel="https://api.w.org/" href="{root}"><meta name="generator" content="WordPress 6.8"><meta name="generator" content="WooCommerce 10.1.0">'
        '<link rel="stylesheet" id="woocommerce-general-css" href="/wp-content/plugins/woocommerce/assets/css/woocommerce.css">'
    )
    return Response(
        look.page(escape(title), body, {"Shop": "/shop/"}, markers + head).replace(
            "<body>", '<body class="woocommerce woocommerce-page">'
        )
    )


def _woo_site(request: Request, look: Look, stock: list[Product], root: str, hides_sold_out: bool) -> Response | None:
    addresses = {f"/product/{product.handle}/": product for product in stock}
    shown = {address: product for address, product in addresses.items() if not product.is_hidden}
    match request.path:
        case "/robots.txt":
            rules = "".join(f"Disallow: {path}\n" for path in WOO_FORBIDS)
            return Response(
                f"User-agent: *\n{rules}Allow: /wp-admin/admin-ajax.php\n\nSitemap: {request.origin}/wp-sitemap.xml\n",
                content_type="text/plain",
            )
        case "/wp-sitemap.xml":
            return _sitemap("sitemapindex", request, ["/wp-sitemap-posts-product-1.xml"])
        case "/wp-sitemap-posts-product-1.xml":
            return _sitemap("urlset", request, list(shown))
        case "/wp-content/plugins/woocommerce/assets/css/woocommerce.css":
            return Response("del{opacity:.6}ins{text-decoration:none}", content_type="text/css")
        case "/":
            return _woo_page(
                look,
                root,
                "Home",
                '<h1>Things for the home</h1><p>Made to last.</p><a href="/shop/">Visit the shop</a>',
            )
    if listed := re.fullmatch(r"/shop/(?:page/([1-9]\d*)/)?", request.path):
        cards = [
            look.card_html.format(good=one.good, address=address, price=_woo_price(look, one.variants))
            for address, one in sorted(shown.items())
            if one.first.is_in_stock or not hides_sold_out
        ]
        page = int(listed[1] or 1)
        return (
            _woo_page(look, root, "Shop", _listing(look, cards, page, "/shop/", "/shop/page/{}/"))
            if _page_of(cards, page, CARDS_A_PAGE)
            else None
        )
    product = addresses.get(request.path)
    return product and _woo_product_page(request, look, product, root)


def _woo_embedded(look: Look, product: Product, variant: Variant) -> Json:
    stock = (
        '<p class="stock in-stock">In stock</p>'
        if variant.is_in_stock
        else '<p class="stock out-of-stock">Out of stock</p>'
    )
    return {
        "attributes": {"attribute_pa_size": variant.size.lower()},
        "availability_html": stock,
        "backorders_allowed": False,
        "display_price": float(variant.price),
        "display_regular_price": float(variant.was or variant.price),
        "is_in_stock": variant.is_in_stock,
        "is_purchasable": True,
        "max_qty": "",
        "min_qty": 1,
        "price_html": f'<span class="price">{_woo_price(look, [variant])}</span>',
        "sku": _sku(product, variant),
        "variation_id": variant.id,
        "variation_is_active": True,
        "variation_is_visible": True,
    }


def _woo_product_page(request: Request, look: Look, product: Product, root: str) -> Response:
    price, offer = _woo_price(look, product.variants), _marked_offer(look, product.first)
    body = look.product(product.good, price)
    if product.sizes:
        chosen = next(
            (one for one in product.sizes if one.size.lower() == request.query.get("attribute_pa_size")), product.first
        )
        choices = "".join(
            f'<option value="{one.size.lower()}"{" selected" * (one == chosen)}>{one.size}</option>'
            for one in product.sizes
        )
        shown = _woo_embedded(look, product, chosen)
        options = (
            '<table class="variations"><tr><th><label for="pa_size">Size</label></th><td><select id="pa_size" name="attribute_pa_size">'
            f'<option value="">Choose an option</option>{choices}</select></td></tr></table>'
            f'<div class="woocommerce-variation single_variation">{shown["price_html"]}{shown["availability_html"]}</div>'
        )
        buy = f'<button type="submit" class="single_add_to_cart_button"{" disabled" * (not chosen.is_in_stock)}>Add to basket</button>'
        data = escape(json.dumps([_woo_embedded(look, product, one) for one in product.sizes]))
        form = (
            f'<form class="variations_form cart" data-product_id="{product.number}" data-product_variations="{data}" '
        )
        body = look.product(product.good, price, options, buy, WOO_SCRIPT).replace("<form ", form)
        lowest, highest = offer.pop("price"), str(max(one.price for one in product.sizes))
        offer |= {"@type": "AggregateOffer", "lowPrice": lowest, "highPrice": highest, "offerCount": len(product.sizes)}
    kind = "variable" if product.sizes else "simple"
    body = f'<div id="product-{product.number}" class="type-product post-{product.number} product-type-{kind}">{body}</div>'
    return _woo_page(
        look, root, product.name, body, _markup(product, f"{request.origin}/product/{product.handle}/", [offer])
    )
