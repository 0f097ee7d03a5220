"""A price that is only in a page's data, because a script would have put it into its box."""

import re

from pagesight.page import Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.page.naming import Naming
from pagesight.products.stock_words import GONE
from pagesight.values.free import FREE
from pagesight.values.wording import Wording

PRICE_WORD = re.compile(
    r"price|prijs|preis|pris|prix|tarif|precio|pre[cç]o|prezzo|cena|fiyat|hinta|harga|цена|価格|[价價]格|售[价價]|가격"
    r"|판매가|السعر",
    re.IGNORECASE,
)

_BEFORE, _AFTER = 100, 500  # characters around the product's name
_LONGEST_PLACEHOLDER = 40
_WITHHELD = Wording(
    r"^(please )?(call|contact|ask) us\W*$|"
    r"on request|upon request|(call|ask|contact us|log ?in|sign in|register) (for|to see|to view)|request a quote"
    r"|(see|view) (the )?price|price (is )?(shown |visible )?in (the |your )?(cart|basket|bag)|\bpoa\b"
    r"|auf anfrage|preis (im warenkorb|nach anmeldung)|sur (demande|devis)|prix .{0,35}panier|a consultar"
    r"|consult\w+ (el |o )?pre[cç]|sob consulta|precio en (el|la) (carrito|cesta)|su richiesta|op aanvraag"
    r"|på förfrågan|ring för pris|zapytaj o cen|na dotaz|fiyat sorunuz|по запросу|liên hệ|お問い?合わ?せ|面议|面議"
    r"|가격 ?문의|عند الطلب"
)


def says_it_has_no_price(tree: RenderTree, name: int) -> bool:
    """In the lines after the product's name."""
    flow = Flow.of(tree)
    lines = flow.text[flow.stop[name] : flow.stop[name] + _AFTER].split("\n")
    return any(_WITHHELD.is_in(line) or GONE.is_in(line) or FREE.fullmatch(line) for line in lines)


def has_an_empty_price_box(tree: RenderTree, name: int) -> bool:
    """Near the product's name, on a page that does not say that it has no price."""
    flow, in_cards = Flow.of(tree), in_linked_cards(tree)
    start, stop = max(0, flow.start[name] - _BEFORE), flow.stop[name] + _AFTER
    if says_it_has_no_price(tree, name):
        return False
    near = (node for node in range(len(tree)) if start <= flow.start[node] <= stop and tree.is_element[node])
    boxes = [node for node in near if in_cards[node] <= in_cards[name] and _is_a_box(tree, node)]
    texts = list(map(flow.text_of, boxes))
    has_an_amount = any(re.search("[1-9]", text) for text in texts)
    return not has_an_amount and any(len(text) <= _LONGEST_PLACEHOLDER for text in texts)


def _is_a_box(tree: RenderTree, node: int) -> bool:
    """It is named like one, is bound to a price by a script's template, or holds only words such as "Loading price"."""
    given, text = tree.attributes[node], Flow.of(tree).text_of(node)
    values = (value[:200] for name, value in given.items() if name in Naming.FACT or not text)
    is_a_placeholder = len(text) <= _LONGEST_PLACEHOLDER and text.endswith(("…", "..."))
    names = " ".join([tree.tag[node], *given, *values, text * is_a_placeholder])
    is_named = PRICE_WORD.search(names) or given.get("aria-busy") == "true"
    return bool(is_named) and tree.tag[node] not in ("meta", "script", "link", "input", "style", "img", "a")
