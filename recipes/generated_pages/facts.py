"""A product's codes, brand and rating, in each place where shops keep them, among codes that are none of them."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from recipes.elements import Element, element

from .locales import DECLARED_ONLY
from .shop import Shop
from .stock import IN_STOCK, OUT_OF_STOCK, Offer


@dataclass
class Facts:
    """What they add to each part of the page."""

    head: list[Element] = field(default_factory=list)
    by_the_name: list[Element] = field(default_factory=list)
    captioned: list[tuple[str, str]] = field(default_factory=list)
    markup: dict[str, Any] = field(default_factory=dict)
    has_markup: bool = False


def make_facts(shop: Shop, name: str, brand: str | None) -> Facts:
    facts = Facts(has_markup=shop.chance(0.45) or (shop.locale in DECLARED_ONLY and shop.locale.pattern != "${}"))
    shop.facts |= {"sku": _sku(shop, facts, name), "brand": _brand(shop, facts, name, brand)}
    for role, caption, code in (
        (
            "gtin",
            "JANコード" if shop.locale.tag == "ja" else shop.pick("EAN", "GTIN", "UPC", "Barcode"),
            _barcode(shop),
        ),
        ("mpn", shop.word("mpn"), _code(shop)),
    ):
        place = shop.pick(*[None] * (8 if shop.is_sparse else 2), "caption", "markup" if facts.has_markup else None)
        shop.facts[role] = place and code
        if place == "caption":
            facts.captioned.append((caption, code))
        elif place:
            facts.markup[role] = code
    if shop.chance(0.2):
        facts.by_the_name.append(
            element(
                "p", f"{shop.word('voucher')}{shop.pick(': ', ' ')}{shop.made_up_word().upper()}{shop.between(5, 50)}"
            )
        )
    _rating(shop, facts)
    return facts


def markup(shop: Shop, facts: Facts, name: str, price: Decimal, offer: Offer) -> list[Element]:
    """Often stale, or about other variants too, as in real shops."""
    shop.facts |= {
        "availability": offer.state,
        **({"currency": shop.locale.currency or None} if offer.has_price else {}),
    }
    if not facts.has_markup:
        if offer.state == OUT_OF_STOCK and not offer.is_announced:
            del shop.facts["availability"]
        setting = element("script", f"settings = {json.dumps({'currency': shop.locale.currency})}")
        return [setting] if shop.locale in DECLARED_ONLY else []
    other, opposite = shop.share_of(price, 0.6, 1.7), IN_STOCK if offer.state == OUT_OF_STOCK else OUT_OF_STOCK
    state = offer.state and shop.pick(*[offer.state] * 3, *([opposite, None] if offer.is_announced else []))
    has_a_sign = shop.locale.pattern[0] in "£₹" or "€" in shop.locale.pattern
    currency = "USD" if has_a_sign and shop.locale not in DECLARED_ONLY and shop.chance(0.2) else shop.locale.currency
    terms = {
        "@type": "Offer",
        "priceCurrency": currency,
        **({"availability": f"https://schema.org/{state}"} if state else {}),
    }
    amounts = shop.pick([price], [price], [price], [other], [other, price]) if shop.shows_prices else []
    product = {
        "@type": "Product",
        "name": name,
        **facts.markup,
        "offers": [terms | {"price": str(amount)} for amount in amounts],
    }
    script = element("script", json.dumps(product), type="application/ld+json")
    return [script, *([element("meta", property="og:title", content=name)] if shop.chance(0.5) else [])]


def _sku(shop: Shop, facts: Facts, name: str) -> str | None:
    place = shop.pick(
        *[None] * (5 if shop.is_sparse else 1),
        "caption",
        "caption",
        "caption",
        "address",
        "form",
        "json",
        "markup" if facts.has_markup else None,
    )
    code = _code(shop, is_long=place in ("address", "form", "json"))
    if place == "caption":
        code = f"{code} {shop.made_up_word().lower()}" if shop.chance(0.15) else code
        facts.captioned.append((shop.word("sku"), code))
    if place == "markup" or (place == "caption" and facts.has_markup and shop.chance(0.6)):
        facts.markup["sku"] = code
    if place == "address" or (place in ("form", "json") and shop.chance(0.7)):
        slug = shop.made_up_word().lower()
        path = shop.pick(
            f"item/{code}.html",
            f"p/{slug}/{code}",
            f"{slug}-{code}",
            f"view?{shop.pick('id', 'sku', 'item')}={code}",
            f"ad/{slug}_{code}",
            f"{slug}/dp/{code}",
        )
        facts.head.append(element("link", rel="canonical", href=f"https://shop.example/{path}"))
    if place == "form":
        facts.by_the_name.append(
            element("input", type="hidden", name=shop.pick("sku", "itemId", "item_number", "skuId"), value=code)
        )
    if place == "json":
        data = {"product": {"title": name, shop.pick("sku", "itemId", "skuId", "articleNumber"): code}}
        facts.head.append(element("script", json.dumps(data, ensure_ascii=False), type="application/json"))
    return place and code


def _brand(shop: Shop, facts: Facts, name: str, brand: str | None) -> str | None:
    is_marked = facts.has_markup and shop.chance(0.5)
    if facts.has_markup:
        facts.markup["brand"] = {
            "@type": "Brand",
            "name": brand if brand and is_marked else shop.pick("", "Unknown", "-"),
        }
    if not brand or (is_marked and shop.chance(0.5)):
        return brand
    address = f"/{shop.pick('brand', 'brands', 'manufacturer', 'b')}/{brand.lower().replace(' ', '-')}"
    match shop.pick("caption", "caption", "caption", "link", "logo", "bare logo", "json"):
        case "caption":
            facts.captioned.append((shop.word("brand"), brand))
        case "json":
            named = shop.pick({"vendor": brand}, {"brand": brand}, {"brand": {"name": brand}})
            facts.head.append(element("script", json.dumps({"product": {"title": name, **named}}, ensure_ascii=False)))
        case "link":
            facts.by_the_name.append(element("div", shop.part("brand", "", "a", brand, href=address)))
        case "logo":
            facts.by_the_name.append(
                shop.part("brand", "", "a", shop.picture("brand-logo", 120, 40, brand), href=address)
            )
        case "bare logo":
            said = shop.pick(brand, f"{brand} logo", f"Logo {brand}")
            facts.by_the_name.append(shop.part("brand", "", "div", shop.picture("brand-logo", 120, 40, said)))
    return brand


def _rating(shop: Shop, facts: Facts) -> None:
    rating, count = shop.between(30, 50) / 10, shop.between(2, 900)
    if shop.chance(0.85 if shop.is_sparse else 0.5):
        shop.facts |= {"rating": None, "review_count": None}
        facts.by_the_name += [element("div", f"☆☆☆☆☆ 0 {shop.word('reviews')}")] * shop.chance(0.15)
        return
    shop.facts |= {"rating": rating, "review_count": count}
    written, reviews = str(rating).replace(".", shop.locale.decimal or "."), f"{count} {shop.word('reviews')}"
    scaled = f"{written} {shop.word('out_of')} 5"
    parts = shop.pick(
        [f"★★★★☆ {written} ({reviews})"],
        [element("span", scaled), " ", element("a", reviews, href="#reviews")],
        [element("span", "★★★★★", aria_label=f"{scaled} stars"), f" ({count})"],
        [element("b", f"{written}/5"), f" · {reviews}"],
    )
    facts.by_the_name.append(shop.part("rating", "", "div", *parts))
    if facts.has_markup and shop.chance(0.6):
        facts.markup["aggregateRating"] = {"@type": "AggregateRating", "ratingValue": rating, "reviewCount": count}


def _code(shop: Shop, *, is_long: bool = False) -> str:
    letters, digits = shop.made_up_word().upper()[: shop.between(1, 3)], str(shop.between(10**6, 10**7 - 1))
    if is_long:
        return shop.pick(
            digits, f"{digits}{shop.between(10, 99)}", f"{digits}{shop.between(1000, 9999)}", f"{letters}{digits}"
        )
    return shop.pick(
        digits[: shop.between(4, 7)],
        f"{letters}-{digits[:3]}",
        f"{letters}{digits[:4]}-{letters[0]}",
        f"{digits[:3]}.{digits[3:6]}",
    )


def _barcode(shop: Shop) -> str:
    body = str(shop.between(10**11, 10**12 - 1))
    return f"{body}{-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10}"
