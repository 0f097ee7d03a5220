"""A product's price among the amounts that are not it."""

from decimal import Decimal

from recipes.elements import Element, element

from .shop import Shop

# For each kind of other amount: how often a page has it, and its range as a share of the price.
_OTHERS = {
    "shipping": (0.25, 0.1, 3),
    "monthly": (0.3, 0.03, 0.34),
    "unit": (0.1, 0.2, 4),
    "member": (0.14, 0.8, 0.95),
    "net": (0.13, 0.8, 0.85),
    "multibuy": (0.1, 1.5, 2.8),
}
# What the price is called where another amount is as prominent as it is.
_SET_APART = {"monthly": "{price} {}", "member": "{price} {}", "net": "{} {gross}", "multibuy": "{} {each}"}


def price_lines(shop: Shop, price: Decimal) -> list[Element]:
    size, weight = shop.pick(shop.text_size, *range(shop.text_size + 1, 34, 3)), shop.pick(400, 600, 700)
    css = f"font-size:{size}px;font-weight:{weight};color:{shop.pick('inherit', 'inherit', '#c00', shop.accent)}"
    kinds = [kind for kind, (share, _, _) in _OTHERS.items() if shop.chance(share * (0.7 if shop.is_sparse else 1))]
    rival = next((kind for kind in kinds if kind in _SET_APART and shop.chance(0.65)), None)
    if shop.chance(0.16):
        return [_captioned_pair(shop, price, css)]
    lines = [_other(shop, kind, price, css if kind == rival else None) for kind in kinds]
    if rival:
        wording = shop.pick(
            _SET_APART[rival],
            _SET_APART[rival],
            "{}",
            *["{or} {}", f"{{}} {shop.made_up_word().lower()}"] * (rival != "net"),
        )
        if shop.chance(0.3):  # both in one block, which only their words tell apart
            both = [lines.pop(kinds.index(rival)).children, _plain(shop, price, None, wording, bare=True).children]
            first, second = shop.random.sample(both, 2)
            lines.append(shop.part("price", css, "p", *first, element("br"), *second).labelled("price", price))
        else:
            lines.append(_plain(shop, price, shop.pick(css, None, None), wording))
    elif not lines and shop.chance(0.14):
        return _subscription(shop, price, css)
    elif shop.chance(0.06):
        high = shop.money(shop.share_of(price, 1.1, 3))
        lines.append(_plain(shop, price, css, "{}" + shop.pick(" – ", " - ", "~") + high))
    elif shop.chance(0.4):
        lines.append(_reduced(shop, price, css))
    else:
        lines.append(
            _plain(
                shop,
                price,
                css,
                shop.pick(*["{}"] * 6 * (shop.locale.pattern != "{}"), "{price} {}", *_SET_APART.values()),
            )
        )
    if shop.chance(0.45):
        lines.reverse()
    elif shop.chance(0.4):
        shop.random.shuffle(lines)
    return lines


def priced_options(shop: Shop, price: Decimal, *, labelled: bool) -> Element:
    """Sizes to choose from, each with its own price. The checked one's is the price."""
    amounts = sorted({price, *(shop.share_of(price, 0.5, 1.9) for _ in range(shop.between(1, 3)))})
    options, is_wrapped, (step, unit) = [], shop.chance(0.5), shop.pick((250, "ml"), (2, "kg"), (1, "l"), (64, "GB"))
    for size, amount in enumerate(amounts, 1):
        shown = element("span", shop.money(amount))
        state = {"checked": ""} if amount == price else {}
        shown = shown.labelled("price", price) if labelled and state else shown
        radio, text = element("input", type="radio", name="size", **state), f" {size * step} {unit} "
        label = element("label", radio, text, shown if is_wrapped else shop.money(amount))
        label.values = {} if is_wrapped else shown.values
        options.append(
            shop.part("option", shop.pick("", "display:inline-block;padding:8px"), shop.pick("div", "p"), label)
        )
    return element("div", *options)


def priced_tiles(shop: Shop, price: Decimal) -> Element:
    """Like `priced_options`, but with the choice marked by a state or a class."""
    amounts = sorted({price, *(shop.share_of(price, 0.5, 1.9) for _ in range(shop.between(1, 3)))})
    state, tag = shop.pick("aria_checked", "aria_pressed", "aria_selected", "class"), shop.pick("div", "li", "button")
    size, chosen = shop.between(14, 24), shop.pick("selected", "is-active", "current")
    tiles = []
    for amount in amounts:
        shown = element(shop.pick("b", "div"), shop.money(amount), style=f"display:block;font-size:{size}px")
        is_chosen = amount == price
        mark = f"tile {chosen * is_chosen}" if state == "class" else str(is_chosen).lower()
        look = f"display:inline-block;padding:8px;border:{1 + is_chosen}px solid"
        tiles.append(
            element(
                tag,
                shop.made_up_word(),
                shown.labelled("price", price) if is_chosen else shown,
                style=look,
                **{state: mark},
            )
        )
    return element("ul" if tag == "li" else "div", *tiles)


def withheld_price(shop: Shop, price: Decimal) -> list[Element]:
    """Only a former price is shown, if any, or a fee beside the empty box that a script would fill."""
    if shop.chance(0.3):
        return [shop.part("price", "", "div"), _other(shop, "shipping", price, None, share=(0.02, 0.3))]
    former = element("p", f"{shop.word('was')} ", element(shop.pick("s", "del"), shop.money(price)))
    return [
        *([former] if shop.chance(0.6) else []),
        element("p", f"{shop.word('price')} ", element(shop.pick("a", "b"), shop.word("in_cart"))),
    ]


def _subscription(shop: Shop, price: Decimal, css: str) -> list[Element]:
    """It has no other price than the monthly one, which may have been higher."""
    regular = shop.share_of(price, 1.1, 1.6)
    former = element("p", f"{shop.word('was')} ", element("s", shop.money(regular)).labelled("regular_price", regular))
    return [_other(shop, "monthly", price, css, share=(1, 1)).labelled("price", price), *[former] * shop.chance(0.4)]


def _captioned_pair(shop: Shop, price: Decimal, css: str) -> Element:
    """The price and a lower amount that not everyone pays, told apart by captions, most often on other lines."""
    kind, captions = shop.pick(
        ("member", ("member_caption", "all_caption")),
        ("monthly", ("plan_caption", "full_caption")),
        ("net", ("net_caption", "gross_caption")),
    )
    lower = (
        (price / Decimal(shop.pick("1.1", "1.2", "1.19", "1.21"))).quantize(price)
        if kind == "net"
        else shop.share_of(price, *_OTHERS[kind][1:])
    )
    rival = shop.part("price", css, "span", shop.money(lower))
    right = shop.pick(shop.part("price", css, "span", shop.money(price)), element("span", shop.money(price))).labelled(
        "price", price
    )
    first, second = map(shop.word, captions)
    form = shop.pick("above", "above", "below", "flat", "brackets")
    if form == "brackets":
        opening, closing = ("（", "）") if shop.locale.tag in ("ja", "zh") else (" (", ")")
        inner = shop.pick([right], [shop.money(price)])
        line = element("p", f"{first} ", rival, f"{opening}{second} ", *inner, closing)
        return line if inner == [right] else line.labelled("price", price)
    blocks = [
        [element("div", caption), element("div", amount)] for caption, amount in ((first, rival), (second, right))
    ]
    blocks = [block[::-1] if form == "below" else block for block in (blocks if shop.chance(0.7) else blocks[::-1])]
    if form == "flat":
        return element("div", *blocks[0], *blocks[1])
    look = shop.pick("", "display:inline-block;padding:10px;border:1px solid #ccc")
    return element("div", *(shop.part("offer", look, "div", *block) for block in blocks))


def _plain(shop: Shop, price: Decimal, css: str | None, wording: str, *, bare: bool = False) -> Element:
    before, after = (
        part.format_map({key: shop.word(key) for key in ("price", "gross", "each", "or")})
        for part in wording.split("{}")
    )
    if bare:
        return element("p", before, *shop.money_parts(price), after)
    role, css = ("price", css) if css else ("other-price", "")
    if shop.chance(0.5):
        return shop.part(role, css, shop.pick("p", "div"), before, *shop.money_parts(price), after).labelled(
            "price", price
        )
    amount = shop.part(role, css, shop.pick("span", "strong"), *shop.money_parts(price)).labelled("price", price)
    return element(shop.pick("p", "div"), before, amount, after)


def _reduced(shop: Shop, price: Decimal, css: str) -> Element:
    """The former price is struck through, or told by its words alone."""
    regular, is_struck = shop.share_of(price, 1.1, 2.2), shop.chance(0.65)
    was = f"{shop.word('was')} " if not is_struck or shop.chance(0.4) else ""
    now = f"{shop.word('now')} " if shop.chance(0.2 if is_struck else 0.7) else ""
    saving = shop.pick(
        f"{shop.word('save')} {shop.money(regular - price)}", f"-{100 - 100 * price // regular}%", "", ""
    )
    if not is_struck and shop.chance(0.35):
        texts = shop.random.sample([was + shop.money(regular), now + shop.money(price)], 2)
        line = shop.part("price", css, "p", shop.pick(" ", ", ", " – ").join(texts))
        return line.labelled("price", price).labelled("regular_price", regular)

    tag = shop.pick("span", "div")
    if is_struck:
        struck = shop.pick("del", "s", "span") if shop.has_css else "del"
        old = shop.part("old", "text-decoration:line-through;color:#777", struck, shop.money(regular))
        former = (
            element(tag, was, old.labelled("regular_price", regular)) if was else old.labelled("regular_price", regular)
        )
    else:
        former = element(tag, was + shop.money(regular)).labelled("regular_price", regular)
    stands_out = is_struck or shop.chance(0.5)
    current = (
        shop.part("price", css, tag, now, *shop.money_parts(price))
        if stands_out
        else element(tag, now, *shop.money_parts(price))
    )
    first, second = shop.random.sample([former, current.labelled("price", price)], 2)
    badge = shop.part("badge", "color:#c00", "span", saving) if saving else None
    return shop.part("prices", "" if stands_out else css, "div", first, " ", second, " ", badge)


def _other(
    shop: Shop, kind: str, price: Decimal, price_css: str | None, share: tuple[float, float] | None = None
) -> Element:
    before, after = shop.word(kind).split("{}")
    amount = shop.money(shop.share_of(price, *(share or _OTHERS[kind][1:])))
    parts = (
        [before, element(shop.pick("b", "strong", "span"), amount), after]
        if shop.chance(0.5)
        else [before + amount + after]
    )
    role, css = ("price", price_css) if price_css else ("note", shop.pick("", "font-size:.85em;color:#555"))
    return shop.part(role, css, shop.pick("p", "div"), *parts)
