"""The ways in which a product can be, or cannot be, bought."""

from decimal import Decimal
from typing import NamedTuple

from recipes.elements import Element, element

from .prices import price_lines, priced_options, priced_tiles, withheld_price
from .shop import Shop

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"


class Offer(NamedTuple):
    prices: list[Element]
    controls: list[Element | None]
    state: str | None
    has_price: bool = True
    is_announced: bool = True  # whether the page shows its state so plainly that it outweighs stale markup


def offer(shop: Shop, price: Decimal) -> Offer:
    return shop.pick(
        *[_on_sale] * 17, *[_sold_out] * 4, _to_order, _gone, _gone, _withheld, _in_a_catalogue, _in_a_catalogue
    )(shop, price)


def _on_sale(shop: Shop, price: Decimal) -> Offer:
    lines = price_lines(shop, price)
    if shop.chance(0.14):
        stands_alone = shop.chance(0.75)
        lines = [*([] if stands_alone else lines), priced_options(shop, price, labelled=stands_alone)]
    elif shop.chance(0.16):
        lines = [priced_tiles(shop, price)]
    sizes = [
        element("label", element("input", type="radio"), f"{size} ", shop.word("sold_out") if shop.chance(0.1) else "")
        for size in range(38, 38 + shop.between(2, 6))
    ]
    notice = _notice(shop, "in_stock") if shop.chance(0.35) else None
    controls = [notice, element("div", *sizes) if shop.chance(0.3) else None, _form(shop, shop.word("add"))]
    return Offer(lines, controls, IN_STOCK, is_announced=bool(notice))


def _sold_out(shop: Shop, price: Decimal) -> Offer:
    notice, alert = _notice(shop, shop.pick("sold_out", "sold_out", "soon")), shop.button(shop.word("notify"))
    question = element("p", element(shop.pick("a", "button"), f"{shop.made_up_word()} {shop.word('add')}?"))
    controls = shop.pick(
        [_add(shop, shop.word("sold_out"), disabled=shop.chance(0.8))],
        [notice],
        [notice],
        [notice, alert],
        [notice, alert, question],
        [notice, _add(shop, shop.word("add"), disabled=shop.chance(0.6))],
        [shop.button(shop.locale.words["notify"][0])],
        [_notice(shop, "soon"), shop.button(shop.locale.words["notify"][0])],
    )
    if shop.chance(0.15):  # only the markup says why its button is off
        return Offer(
            price_lines(shop, price), [_add(shop, shop.word("add"), disabled=True)], OUT_OF_STOCK, is_announced=False
        )
    has_price = shop.chance(0.75)
    return Offer(price_lines(shop, price) if has_price else [], controls, OUT_OF_STOCK, has_price)


def _to_order(shop: Shop, price: Decimal) -> Offer:
    return Offer(
        price_lines(shop, price),
        [_notice(shop, "not_yet") if shop.chance(0.8) else None, _form(shop, shop.word("preorder"))],
        IN_STOCK,
    )


def _gone(shop: Shop, price: Decimal) -> Offer:
    """Its successor stands where its price and button would."""
    link = element(
        "a", shop.picture("thumb", 100, 100) if shop.chance(0.7) else None, shop.product_name(), href="/products/2"
    )
    link = shop.pick(link, link, element(shop.pick("h2", "h3", "strong"), shop.product_name()))
    amount = element("p", shop.money(price), style=f"font-size:{shop.between(15, 28)}px;font-weight:700")
    parts = [
        element(shop.pick("p", "h3"), shop.word("successor")),
        link,
        amount,
        shop.button(shop.word("add")) if shop.chance(0.7) else None,
    ]
    successor = shop.part("successor", shop.pick("", "border:1px solid #999;padding:12px"), "div", *parts)
    return Offer(
        [],
        [_notice(shop, shop.pick("gone", "gone", "sold_out")), successor if shop.chance(0.8) else None],
        OUT_OF_STOCK,
        False,
    )


def _withheld(shop: Shop, price: Decimal) -> Offer:
    notice = _notice(shop, "in_stock") if shop.chance(0.6) else None
    controls = [notice, _form(shop, shop.word("add"))]
    return Offer(withheld_price(shop, price), controls, IN_STOCK, False, is_announced=bool(notice))


def _in_a_catalogue(shop: Shop, _: Decimal) -> Offer:
    shop.shows_prices = False
    return Offer([], [shop.button(shop.made_up_word(), "secondary") if shop.chance(0.3) else None], None, False)


def _notice(shop: Shop, key: str) -> Element:
    css = shop.pick("", "font-weight:700", f"color:{'#171' if key == 'in_stock' else '#b00'}")
    return shop.part("stock", css, shop.pick("p", "div"), shop.word(key))


def _add(shop: Shop, label: str, *, disabled: bool = False) -> Element:
    button = shop.button(label).labelled("add_to_cart")
    button.attributes |= {"disabled": ""} if disabled else {}
    return button


def _form(shop: Shop, label: str) -> Element:
    others = [shop.button(shop.word(key), "secondary") for key in ("buy", "wish") if shop.chance(0.25)]
    quantity = element("input", type="number", value="1") if shop.chance(0.3) else None
    if quantity or others or shop.chance(0.5):
        return element(shop.pick("form", "div"), quantity, _add(shop, label), *others)
    return _add(shop, label)
