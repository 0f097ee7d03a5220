"""The kinds of page: a product among distracting prices and buttons, and five kinds without one."""

from recipes.elements import Element, element

from . import sections
from .facts import make_facts, markup
from .shop import Shop
from .stock import offer


def product(shop: Shop) -> Element:
    brand = (
        " ".join(shop.made_up_word() for _ in range(shop.pick(1, 1, 2, 3)))
        if shop.chance(0.25 if shop.is_sparse else 0.6)
        else None
    )
    name, price = f"{brand} {shop.good()}" if brand and shop.chance(0.4) else shop.product_name(), shop.amount()
    css = f"font-size:{shop.between(20, 40)}px;font-weight:{shop.pick(400, 600, 700)};margin:8px 0"
    heading = shop.part("name", css, shop.pick(*["h1"] * 6, "h2", "div"), name).labelled("name", name)
    facts, offered = make_facts(shop, name, brand), offer(shop, price)
    has_price = offered.has_price

    panels = {}
    if not shop.is_sparse and shop.chance(0.6):
        panels["description"] = sections.description(shop, is_short=False)
    if not shop.is_sparse and shop.chance(0.6 if shop.shows_prices else 0.8):
        panels["specifications"] = sections.specifications(shop, facts.captioned)
    colon = "：" if shop.locale.tag in ("ja", "zh") else ": "
    codes = [
        element("p", f"{caption}{colon}", shop.pick(text, element("span", text)))
        for caption, text in facts.captioned
        if "specifications" not in panels
    ]
    summary = [sections.description(shop, is_short=True)] * (
        "description" not in panels and shop.chance(1 if not shop.shows_prices else 0.5 if shop.is_sparse else 0.9)
    )
    if summary and shop.facts["sku"] and shop.chance(0.3):  # the code of something else
        codes.append(
            element(
                "p",
                f"{shop.prose(6)[:-1]} {shop.word('sku').lower()} {shop.between(10, 99)}XB{shop.between(100, 999)}.",
            )
        )
    parts = shop.pick(
        [offered.prices, offered.controls, codes, summary],
        [offered.prices, offered.controls, summary, codes],
        [codes, offered.prices, summary, offered.controls],
        [summary, codes, offered.prices, offered.controls],
    )
    above = shop.between(0, 1)
    named = [*facts.by_the_name[:above], heading, *facts.by_the_name[above:]]
    spans_the_columns = shop.chance(0.22)
    details = [*([] if spans_the_columns else named), sections.swatches(shop) if shop.chance(0.1) else None]
    details += (part for group in parts for part in group)
    columns = [
        sections.gallery(shop, name) if shop.chance(0.93) else None,
        shop.part("summary", "flex:1", "div", *details),
    ]
    if shop.chance(0.25):
        columns.reverse()
    layout = shop.pick(
        *[f"display:flex;align-items:start;gap:{shop.between(20, 70)}px"] * 4, "max-width:700px;margin:auto", ""
    )
    advert = element(
        "aside",
        shop.picture("advert", 100, 100) if shop.chance(0.5) else None,
        element("a", shop.product_name(), href="/products/1"),
        " ",
        element("strong", shop.money(shop.amount())),
    )
    content = [
        shop.pick(advert, advert, shop.cards(shop.between(1, 4))) if shop.shows_prices and shop.chance(0.15) else None,
        sections.trail(shop, name) if shop.chance(0.5) else None,
        *(named if spans_the_columns else []),
        _in_a_table(columns)
        if shop.chance(0.3 if spans_the_columns else 0.1)
        else shop.part("product", layout, "div", *columns),
        sections.panels(shop, panels) if panels else None,
        element(
            "section",
            element("h2", shop.word("related")) if shop.chance(0.7) else None,
            shop.cards(shop.pick(1, 1, 2, 3, 4, 4, 6, 8)),
        )
        if shop.chance(0.65 if has_price else 0.9)
        else None,
    ]
    head = [*facts.head, *markup(shop, facts, name, price, offered)]
    if not (panels or spans_the_columns) and shop.chance(0.55 if has_price else 0.3):  # the barest of pages
        return shop.page(name, columns, head, layout)
    return shop.page(name, content, head)


def _in_a_table(columns: list[Element | None]) -> Element:
    cells = (element("td", column, valign="top") for column in columns)
    return element("table", element("tbody", element("tr", *cells)), width="100%")


def listing(shop: Shop) -> Element:
    shop.shows_prices = shop.chance(0.85)
    title = shop.pick(shop.good(), f"{shop.word('search')}: {shop.good()}", shop.made_up_word())
    introduction = element("p", shop.prose(25)) if shop.chance(0.4) else None
    return shop.page(
        title,
        [
            element(shop.pick("h1", "h1", "h2"), title),
            introduction,
            shop.cards(shop.between(3, 9 if shop.is_sparse else 24)),
        ],
        [],
    )


def home(shop: Shop) -> Element:
    hero = element(
        "section", shop.picture("hero", 1100, shop.between(250, 500)), element(shop.pick("h1", "h2"), shop.prose(4))
    )
    return shop.page(shop.name, [hero, shop.button(shop.good()), shop.cards(shop.between(3, 10))], [])


def cart(shop: Shop) -> Element:
    """Its total is set like a price, and its button like a product's."""
    prices = [shop.amount() for _ in range(shop.pick(1, 1, 2, 3, 4))]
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
    title += f" ({len(prices)}{shop.pick('', ' ' + shop.made_up_word().lower())})" * shop.chance(0.3)
    sums = [
        element("p", f"{shop.word(key)} {shop.money(amount)}")
        for key, amount in (("total", sum(prices)), ("delivery", shop.amount()))
    ]
    summary = [
        shop.part("name", f"font-size:{shop.between(20, 36)}px", shop.pick("h1", "h1", "h2"), title),
        element("table", element("tbody", *rows)) if table else element("div", *rows),
        *sums * shop.chance(0.4),
        total,
        shop.button(shop.pick(shop.word("checkout"), shop.word("checkout"), shop.prose(2)[:-1])),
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
    if shop.is_sparse:  # a few lines, as on a contact page
        text = element("div", element("h1", title), *paragraphs[: shop.between(0, 2)])
    return shop.page(title, [text, shop.cards(shop.between(2, 4)) if shop.chance(0.35) else None], [])


def not_found(shop: Shop) -> Element:
    """Served as if all were well, and often with products to try in its place."""
    title = shop.pick(shop.word("missing"), shop.prose(shop.between(2, 5)).capitalize()[:-1])
    way_home = shop.part("add", "", "a", shop.pick(shop.word("home"), shop.prose(2)[:-1]), href="/")
    message = [
        shop.picture("figure", shop.between(200, 500), shop.between(200, 300)) if shop.chance(0.35) else None,
        element(shop.pick("h1", "h1", "h2", "div"), title),
        element("p", shop.pick(shop.word("sorry"), shop.word("sorry"), shop.prose(shop.between(6, 14)))),
        shop.pick(way_home, way_home, shop.button(shop.word("home"))) if shop.chance(0.7) else None,
    ]
    content = shop.part("message", shop.pick("", "", "text-align:center;padding:40px"), "div", *message)
    return shop.page(
        shop.pick(title, shop.word("missing"), shop.name, shop.name),
        [content, shop.cards(shop.between(2, 6)) if shop.chance(0.4) else None],
        [],
    )
