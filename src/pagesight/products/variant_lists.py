"""The variants that a page's markup or its embedded data lists."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl

from pagesight.page import RenderTree
from pagesight.page.embedded import embedded_lists
from pagesight.products.declared import OPTIONS, declared
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK, availability_of, declared_status
from pagesight.record.keys import Variant
from pagesight.values import plain
from pagesight.values.barcodes import is_gtin
from pagesight.values.image import absolute
from pagesight.values.numbers import parse_machine_number

MOST_VARIANTS = 500

_LISTS = re.compile(r"[vV]aria(?:nt|tion)s|skus")
_OPTION_NAMES = re.compile(r'"options":\s*\[((?:[^][]|\[[^][]*\]){1,2000})\]')
_KEYS = {  # in lower case and without underscores, the most telling first
    "name": "publictitle title name label displayname",
    "sku": "sku skucode articlenumber",
    "gtin": "barcode gtin gtin13 ean upc",
    "price": "displayprice saleprice currentprice finalprice price",
    "regular_price": "compareatprice displayregularprice regularprice listprice oldprice",
    "stock": "available isinstock instock availableforsale isavailable availability",
    "image": "featuredimage image imageurl",
    "id": "id variationid variantid skuid",
}


@dataclass(frozen=True)
class Listed:
    variant: Variant
    key: str = ""  # what the page's form or address calls it
    is_open: bool = False  # it leaves an option blank, and so stands for any of its choices


def detail(listed: list[Listed]) -> tuple[int, int]:
    """For choosing the fuller of two lists."""
    return len(listed), sum(
        bool(value)
        for entry in listed
        for key, value in vars(entry.variant).items()
        if key not in ("url", "stock_status")
    )


def declared_variants(tree: RenderTree) -> list[Listed]:
    found = {}
    for offer in declared(tree).offers:
        first = {fact: next(iter(values), "") for fact, values in offer.items()}
        key = next((value for name, value in parse_qsl(first["url"].partition("?")[2]) if "varia" in name.lower()), "")
        options = {option: first[option] for option in OPTIONS if first[option]}
        # Offers with none of these are different sellers, or the ends of a range.
        if first["name"] or first["sku"] or first["gtin"] or key or options:
            amounts = [parse_machine_number(first[fact]) for fact in ("price", "regular_price")]
            variant = _variant(tree, first, amounts, declared_status(first["availability"]), options)
            variant = replace(variant, origin="markup", url=absolute(tree, first["url"]) if key else None)
            found[repr(variant), key] = Listed(variant, key)
    return list(found.values())


def embedded_variants(tree: RenderTree, name: str, shown: Decimal | None) -> list[list[Listed]]:
    """The likeliest first. Recommended products have such lists too. The page's has its price, or follows its name."""
    found: list[tuple[tuple[Any, ...], list[Listed]]] = []
    for before, entries, after in embedded_lists(tree, _LISTS):
        rows = [
            {key.lower().replace("_", ""): value for key, value in entry.items()} for entry in entries[:MOST_VARIANTS]
        ]
        exponent = _exponent_of(rows, shown or min(filter(None, declared(tree).prices), default=None), before)
        option_names = _option_names(before, after)
        listed = [_listed(tree, row, exponent, option_names) for row in rows]
        has_price = bool(shown) and any(entry.variant.price == shown for entry in listed)
        has_name = bool(name) and plain(name) in plain(before)
        if has_price or (has_name and not shown):
            found.append(((has_name, *detail(listed)), listed))
    return [listed for _, listed in sorted(found, key=lambda entry: entry[0], reverse=True)]


def _exponent_of(rows: list[dict[str, Any]], known: Decimal | None, before: str) -> int | None:
    """Many platforms count in cents, whatever the currency. None where nothing tells whether this one does."""
    prices = [_text(row, "price") for row in rows]
    if not rows or not all(price.isdecimal() and len(price) < 20 for price in prices):
        return 0
    amounts = list(map(Decimal, prices))
    if known:
        return -2 if known * 100 in amounts and known not in amounts else 0
    if "option1" in rows[0] or '"price_min"' in before:  # Shopify's
        return -2
    return 0 if "displayprice" in rows[0] else None  # WooCommerce's, or unknown


def _option_names(before: str, after: str) -> list[str]:
    """Where variants only number their options, the product names them beside its list."""
    for text in (after, before):
        if found := _OPTION_NAMES.search(text):
            return re.findall(r'"name":\s*"([^"]+)"', found[1]) or re.findall(r'"([^"]+)"', found[1])
    return []


def _listed(tree: RenderTree, row: dict[str, Any], exponent: int | None, option_names: list[str]) -> Listed:
    facts = {fact: _text(row, fact) for fact in _KEYS}
    given = row.get("attributes") or row.get("selectedoptions") or row.get("options")
    if isinstance(given, dict):
        pairs = [(re.sub(r"^attribute_(pa_)?", "", name), scalar_of(value)) for name, value in given.items()]
    else:
        entries = given if isinstance(given, list) else []
        pairs = [
            (scalar_of(entry.get("name")) if isinstance(entry, dict) else "", scalar_of(entry)) for entry in entries
        ]
    numbered = [scalar_of(row.get(f"option{number}")) for number in range(1, len(option_names) + 1)]
    pairs = list(zip(option_names, numbered, strict=True)) if any(numbered) else pairs
    facts["name"] = facts["name"] or " / ".join(value for _, value in pairs if value)
    amounts = [parse_machine_number(facts[fact]) for fact in ("price", "regular_price")]
    state = {"True": IN_STOCK, "False": OUT_OF_STOCK}.get(facts["stock"]) or declared_status(facts["stock"])
    scaled = [amount.scaleb(exponent) if amount and exponent is not None else None for amount in amounts]
    variant = _variant(tree, facts, scaled, state, {name: value for name, value in pairs if name and value})
    return Listed(variant, facts["id"], is_open=any(name and not value for name, value in pairs))


def _variant(
    tree: RenderTree, facts: dict[str, str], amounts: list[Decimal | None], state: str | None, options: dict[str, str]
) -> Variant:
    price, regular_price = amounts
    return Variant(
        name=facts["name"][:200] or " / ".join(options.values())[:200] or None,
        sku=facts["sku"][:64] or None,
        gtin=next((code for code in map(plain, (facts["gtin"], facts["sku"])) if is_gtin(code)), None),
        price=price or None,  # a shop that shows no prices has zeros in its data
        regular_price=regular_price if price and regular_price and regular_price > price else None,
        availability=availability_of(state),
        stock_status=state,
        origin="script",
        image=absolute(tree, facts["image"]) if "/" in facts["image"] else None,
        options=options,
    )


def _text(row: dict[str, Any], fact: str) -> str:
    return next((text for key in _KEYS[fact].split() if (text := scalar_of(row.get(key)))), "")


def scalar_of(value: Any) -> str:
    if isinstance(value, dict):
        value = next(
            (value[key] for key in ("amount", "value", "current", "full_src", "url", "src") if key in value), None
        )
    return " ".join(str(value).encode(errors="replace").decode().split()) if isinstance(value, str | int) else ""
