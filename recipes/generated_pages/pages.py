"""The kinds of page: a product among distracting prices and buttons, and four kinds without one."""

import json
from decimal import Decimal

from recipes.elements import Element, element

from .prices import price_lines, priced_options
from .shop import Shop


def product(shop: Shop) -> Element:
    name, price = shop.product_name(), shop.amount()
    css = f"font-size:{shop.between(20, 40)}px;font-weight:{shop.pick(400, 600, 700)};margin:8px 0"
    heading = shop.part("name", css, shop.pick(*["h1"] * 6, "h2", "div"), name).labelled("name", name)
    has_price, has_options = shop.chance(0.87), shop.chance(0.12)
    lines = price_lines(shop, price) if has_price else [element("p", shop.word("sold_out"))] * shop.chance(0.7)
    if has_price and has_options:
        stands_alone = shop.chance(0.6)
        lines = [*([] if stands_alone else lines), priced_options(shop, price, labelled=stands_alone)]
    stars = element("div", f"★★★★☆ {shop.between(30, 50) / 10} ({shop.between(2, 900)} {shop.word('reviews')})")
    sizes = [
        element("label", element("input", type="radio"), f"{size} ") for size in range(38, 38 + shop.between(2, 6))
    ]
    description = element("p", shop.prose(shop.between(8, 60))) if shop.chance(0.6) else None
    details = [
        element("div", element("a", shop.made_up_word(), href="/brand")) if shop.chance(0.25) else None,
        heading,
        stars if shop.chance(0.3) else None,
        *([*lines, description] if shop.chance(0.75) else [description, *lines]),
        element("div", *sizes) if shop.chance(0.3) else None,
        _buttons(shop, has_price) if shop.chance(0.95 if has_price else 0.4) else None,
    ]
    columns = [_gallery(shop, name) if shop.chance(0.96) else None, shop.part("summary", "flex:1", "div", *details)]
    if shop.chance(0.15):
        columns.reverse()
    layout = shop.pick(
        *[f"display:flex;align-items:start;gap:{shop.between(20, 70)}px"] * 5, "max-width:700px;margin:auto"
    )
    trail = element(
        "nav",
        element("a", shop.name, href="/"),
        " › ",
        element("a", shop.good(), href="/c"),
        " › ",
        element("span", name),
    )
    advert = element(
        "aside",
        shop.picture("advert", 100, 100) if shop.chance(0.5) else None,
        element("a", shop.product_name(), href="/products/1"),
        " ",
        element("strong", shop.money(shop.amount())),
    )
    content = [
        shop.pick(advert, advert, shop.cards(shop.between(1, 4))) if shop.chance(0.15) else None,
        trail if shop.chance(0.4) else None,
        shop.part("product", layout, "div", *columns),
        element(
            "section",
            element("h2", shop.word("related")) if shop.chance(0.7) else None,
            shop.cards(shop.pick(1, 1, 2, 3, 4, 4, 6, 8)),
        )
        if shop.chance(0.65 if has_price else 0.9)
        else None,
    ]
    head = _markup(shop, name, price) if has_price and shop.chance(0.4) else []
    if shop.chance(0.25 if has_price else 0.05):  # the barest of pages
        return shop.page(name, columns, head, layout)
    return shop.page(name, content, head)


def listing(shop: Shop) -> Element:
    title = shop.pick(shop.good(), f"{shop.word('search')}: {shop.good()}", shop.made_up_word())
    introduction = element("p", shop.prose(25)) if shop.chance(0.4) else None
    return shop.page(
        title, [element(shop.pick("h1", "h1", "h2"), title), introduction, shop.cards(shop.between(3, 24))], []
    )


def home(shop: Shop) -> Element:
    hero = element(
        "section", shop.picture("hero", 1100, shop.between(250, 500)), element(shop.pick("h1", "h2"), shop.prose(4))
    )
    return shop.page(shop.name, [hero, shop.button(shop.good()), shop.cards(shop.between(3, 10))], [])


def cart(shop: Shop) -> Element:
    """Its total is set like a price, and its button like a product's."""
    prices = [shop.amount() for _ in range(shop.between(1, 4))]
    table, pictured, linked = shop.chance(0.5), shop.chance(0.4), shop.chance(0.5)
    rows = []
    for price in prices:
        name = element("a", shop.product_name(), href="/p") if linked else shop.product_name()
        cells = [*([shop.picture("thumb", 90, 90)] if pictured else []), name, shop.pick("1", "1 ×"), shop.money(price)]
        cells = [element("td" if table else "div", cell) for cell in cells]
        rows.append(element("tr", *cells) if table else shop.part("line-item", "display:flex;gap:30px", "div", *cells))
    amount = shop.pick([shop.money(sum(prices))], [element("span", *shop.money_parts(sum(prices)))])
    css = f"font-size:{shop.between(16, 30)}px;font-weight:700"
    total = shop.part(shop.pick("total", "price"), css, shop.pick("div", "p"), f"{shop.word('total')} ", *amount)
    title = shop.pick(shop.word("cart"), f"{shop.made_up_word()} {shop.word('cart').lower()}", shop.word("checkout"))
    summary = [
        shop.part("name", f"font-size:{shop.between(20, 36)}px", shop.pick("h1", "h1", "h2"), title),
        element("table", element("tbody", *rows)) if table else element("div", *rows),
        total,
        shop.button(shop.word("checkout")),
    ]
    content = [element("div", *summary)] if shop.chance(0.5) else summary
    return shop.page(title, [*content, shop.cards(shop.between(2, 4)) if shop.chance(0.5) else None], [])


def article(shop: Shop) -> Element:
    title = shop.pick(
        shop.word("news"),
        shop.prose(shop.between(3, 8)).capitalize(),
        f"{shop.between(3, 12)} {shop.good()} {shop.prose(2)}",
    )
    mention = lambda: f" {shop.product_name()} {shop.money(shop.amount())} {shop.prose(9)}" if shop.chance(0.45) else ""  # noqa: E731
    paragraphs = [element("p", shop.prose(shop.between(10, 80)) + mention()) for _ in range(shop.between(1, 7))]
    picture = shop.picture("figure", shop.between(400, 900), shop.between(300, 500)) if shop.chance(0.6) else None
    text = element(shop.pick("article", "div"), element("h1", title), picture, *paragraphs)
    if shop.chance(0.3):  # beside an empty column, as a product's text stands beside its picture
        text = shop.part("product", "display:flex;gap:40px", "div", *shop.random.sample([text, element("div")], 2))
    return shop.page(title, [text, shop.cards(shop.between(2, 4)) if shop.chance(0.35) else None], [])


def _buttons(shop: Shop, has_price: bool) -> Element:
    if shop.chance(0.07 if has_price else 0.4):
        return shop.button(shop.word("notify"))
    sold_out = shop.chance(0.12 if has_price else 0.8)
    add = shop.button(shop.word("sold_out" if sold_out else "add")).labelled("add_to_cart")
    if sold_out:
        add.attributes["disabled"] = ""
    others = [shop.button(shop.word(key), "secondary") for key in ("buy", "wish") if shop.chance(0.25) and not sold_out]
    quantity = element("input", type="number", value="1") if shop.chance(0.3) else None
    return element(shop.pick("form", "div"), quantity, add, *others) if quantity or others or shop.chance(0.5) else add


def _gallery(shop: Shop, name: str) -> Element:
    width = shop.between(280, 620)
    height = int(width * shop.pick(0.7, 1, 1, 1.3))
    photo = shop.picture("photo", width, height, shop.pick(name, "", "", shop.prose(5)))
    if shop.has_css and shop.chance(0.06):
        photo = element(
            "div", style=f"width:{width}px;height:{height}px;background-image:url(https://cdn.example/main.jpg)"
        )
    if shop.chance(0.3):
        return photo.labelled("image")
    thumbnails = [shop.picture("thumbnail", 70, 70) for _ in range(shop.pick(0, 0, 3, 5))]
    return shop.part(
        "gallery",
        "",
        "div",
        photo.labelled("image"),
        shop.part("thumbnails", "display:flex;gap:6px", "div", *thumbnails),
    )


def _markup(shop: Shop, name: str, price: Decimal) -> list[Element]:
    """Often stale, or about other variants too, as in real shops."""
    other = shop.share_of(price, 0.6, 1.7)
    offers = [
        {"@type": "Offer", "price": str(amount), "priceCurrency": shop.locale.currency}
        for amount in shop.pick([price], [price], [price], [other], [other, price])
    ]
    script = element(
        "script", json.dumps({"@type": "Product", "name": name, "offers": offers}), type="application/ld+json"
    )
    return [script, *([element("meta", property="og:title", content=name)] if shop.chance(0.5) else [])]
