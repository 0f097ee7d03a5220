"""A product's variants, from its markup or its embedded data, and which one the page has selected."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl

from pagesight.products.availability import IN_STOCK, OUT_OF_STOCK, declared_state
from pagesight.products.declared import declared
from pagesight.record.result import Variant
from pagesight.tree import CHECKED, Flow, RenderTree
from pagesight.tree.embedded import embedded_lists
from pagesight.values.numbers import parse_machine_number
from pagesight.values.reading import Reading, plain

_LISTS = re.compile(r"[vV]aria(?:nt|tion)s|skus")
_KEYS = {  # in lower case and without underscores, the most telling first
    "name": "publictitle title name label displayname",
    "sku": "sku skucode articlenumber",
    "price": "displayprice saleprice currentprice finalprice price",
    "stock": "available isinstock instock availableforsale isavailable availability",
    "id": "id variationid variantid skuid",
}
_CHOSEN = ("aria-checked", "aria-pressed", "aria-selected")
_PROMPT = re.compile(
    r"select|choose|pick|wähl|chois|sélection|selecci|elig|scegli|kies|välj|wybierz|выбер|選択|选择|^-", re.I
)
_NOT_A_CHOICE = re.compile(r"qty|quantity|menge|anzahl|rating|country|currency|locale|language|sort|tab", re.I)
_MOST = 500


@dataclass(frozen=True)
class _Listed:
    variant: Variant
    key: str  # what the page's form or address calls it


def variants(
    tree: RenderTree, name: Reading | None, price: Reading | None, button: Reading | None
) -> tuple[tuple[Variant, ...], str | None]:
    """With the name of the selected one, which a page can show without listing any."""
    shown = price.value if price and isinstance(price.value, Decimal) else None
    listed = max(_declared(tree), _embedded(tree, name, shown), key=_detail)[:_MOST]
    listed = listed if len(listed) > 1 else []
    choices = _choices(tree, name, button)
    selected = _selected(tree, listed, choices, shown)
    found = tuple(replace(own.variant, selected=own is selected) for own in listed)
    return found, (selected and selected.variant.name) or " / ".join(choices) or None


def _detail(listed: list[_Listed]) -> tuple[int, int]:
    return len(listed), sum(value is not None for own in listed for value in vars(own.variant).values())


def _declared(tree: RenderTree) -> list[_Listed]:
    found = {}
    for offer in declared(tree).offers:
        name, sku, price, state, url = (
            next(iter(offer[key]), "") for key in ("name", "sku", "price", "availability", "url")
        )
        key = next((value for name, value in parse_qsl(url.partition("?")[2]) if "varia" in name.lower()), "")
        if name or sku or key:  # offers with none of these are different sellers, or the ends of a range
            own = Variant(
                name=name or None,
                sku=sku or None,
                price=parse_machine_number(price),
                availability=declared_state(state),
            )
            found[own, key] = _Listed(own, key)
    return list(found.values())


def _embedded(tree: RenderTree, name: Reading | None, shown: Decimal | None) -> list[_Listed]:
    """Recommended products have such lists too. The page's own has its price, or follows its name."""
    best: tuple[tuple[Any, ...], list[_Listed]] = ((), [])
    for before, entries in embedded_lists(tree, _LISTS):
        rows = [{key.lower().replace("_", ""): value for key, value in entry.items()} for entry in entries[:_MOST]]
        prices = [parse_machine_number(_text(row, "price")) for row in rows]
        # Many platforms count in hundredths, whatever the currency.
        is_whole = all(_text(row, "price").isdecimal() for row in rows)
        in_cents = is_whole and (shown * 100 in prices if shown else "option1" in "".join(rows[0] if rows else ()))
        if in_cents and shown not in prices:
            prices = [None if price is None else price.scaleb(-2) for price in prices]
        has_price, has_name = bool(shown and shown in prices), bool(name and plain(name.value) in plain(before))
        listed = [_Listed(_variant(row, price), _text(row, "id")) for row, price in zip(rows, prices, strict=True)]
        if (has_price or (has_name and not shown)) and (rank := (has_name, *_detail(listed))) > best[0]:
            best = rank, listed
    return best[1]


def _variant(row: dict[str, Any], price: Decimal | None) -> Variant:
    options = row.get("attributes") or row.get("options") or row.get("selectedoptions")
    options = list(options.values()) if isinstance(options, dict) else options if isinstance(options, list) else []
    name = _text(row, "name") or " / ".join(filter(None, map(_scalar, options)))
    stock = _text(row, "stock")
    state = {"True": IN_STOCK, "False": OUT_OF_STOCK}.get(stock) or declared_state(stock)
    return Variant(name=name[:200] or None, sku=_text(row, "sku")[:64] or None, price=price, availability=state)


def _text(row: dict[str, Any], fact: str) -> str:
    return next((text for key in _KEYS[fact].split() if (text := _scalar(row.get(key)))), "")


def _scalar(value: Any) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in ("amount", "value", "current") if key in value), None)
    return " ".join(str(value).encode(errors="replace").decode().split()) if isinstance(value, str | int) else ""


def _choices(tree: RenderTree, name: Reading | None, button: Reading | None) -> list[str]:
    """The labels of what is chosen between the product's name and its button."""
    if not name or not button:
        return []
    found = []
    for node in range(*sorted((name.node, button.node))):
        own, tag = tree.attributes[node], tree.tag[node]
        is_input = CHECKED in own and (tag == "option" or own.get("type") == "radio")
        if own and (is_input or any(own.get(key) == "true" for key in _CHOSEN)):
            holder = next((outer for outer in tree.ancestors(node) if tree.tag[outer] == "select"), node)
            purpose = " ".join(tree.attributes[holder].get(key, "") for key in ("name", "id", "role"))
            label = " ".join(_label(tree, node).split())
            if 0 < len(label) <= 60 and not _PROMPT.search(label) and not _NOT_A_CHOICE.search(purpose):
                found.append(label)
    found = list(dict.fromkeys(found))
    return [label for label in found if not any(label != other and other in label.split(" / ") for other in found)][:4]


def _label(tree: RenderTree, node: int) -> str:
    own, flow = tree.attributes[node], Flow.of(tree)
    if tree.tag[node] == "option":
        return tree.raw_text(node)
    labels = (
        label
        for label in tree.find("label")
        if tree.contains(label, node) or tree.attributes[label].get("for", 0) == own.get("id")
    )
    return flow.text_of(next(labels, node)) or own.get("aria-label") or own.get("value", "")


def _selected(tree: RenderTree, listed: list[_Listed], choices: list[str], shown: Decimal | None) -> _Listed | None:
    """Each sign narrows the variants down, where any is left by it."""
    if not listed:
        return None
    fields = (tree.attributes[node] for tag in ("input", "option") for node in tree.find(tag))
    keys = {own.get("value") for own in fields if CHECKED in own or own.get("type") == "hidden"}
    in_address = {value for _, value in parse_qsl((tree.url or "").partition("?")[2])}
    parts = lambda own: set(map(plain, re.split(r" [/-] |, ", own.variant.name or "")))  # noqa: E731
    left = [own for own in listed if own.variant.price == shown] or listed
    for fits in (
        lambda own: own.key and own.key in keys,
        lambda own: choices and set(map(plain, choices)) <= {*parts(own), plain(own.variant.name)},
        lambda own: in_address & {own.key, own.variant.sku} - {""},
    ):
        left = list(filter(fits, left)) or left
    return left[0] if len(left) == 1 else None
