"""Whether the product can be bought now."""

import re

from pagesight.products.declared import declared
from pagesight.products.fact import Fact
from pagesight.tree import Flow, RenderTree
from pagesight.tree.markup import local_name
from pagesight.values.controls import is_enabled
from pagesight.values.reading import Reading, plain

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

_DECLARED = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly", "available"), IN_STOCK),
    **dict.fromkeys(("preorder", "presale", "backorder", "madetoorder", "availablefororder"), IN_STOCK),
    **dict.fromkeys(("outofstock", "soldout", "discontinued", "oos"), OUT_OF_STOCK),
}
_SOLD_OUT = re.compile(
    r"sold ?out|out.of.stock|(currently|temporarily) unavailable|^unavailable|(no longer|temporarily not)"
    r" available|not in stock"
    r"|has been discontinued|^discontinued|^(notify|e-?mail) me when( \w+){1,3}"
    r"|ausverkauft|vergriffen|nicht (mehr )?(verfügbar|lieferbar|vorrätig|auf lager)"
    r"|épuisé|rupture de stock|indisponible|plus disponible|agotad[oa]|sin (stock|existencias)|fuera de stock"
    r"|no disponible"
    r"|esgotad[oa]|indisponível|fora de estoque|sem estoque|esaurit[oa]|non disponibile"
    r"|uitverkocht|niet (meer )?(op voorraad|leverbaar)|slutsåld|slut i lager|udsolgt|utsolgt|ikke på lager"
    r"|loppuunmyyty|tillfälligt slut|midlertidigt? (ut|ud)solgt|victime de son succès"
    r"|wyprzedan|niedostępn|brak w magazynie|vyprodáno|není skladem|vypredané|elfogyott|stoc epuizat|nema na stanju"
    r"|tükendi|stokta yok|нет в наличии|распродан|немає в наявності|изчерпан|εξαντλ|hết hàng|stok habis|สินค้าหมด"
    r"|售罄|缺货|缺貨|无货|已售完|売り切れ|在庫切れ|在庫なし|品切れ|完売|품절|غير متوفر|نفد|نفذت|ناموجود|אזל",
    re.IGNORECASE,
)
_AVAILABLE = re.compile(
    r"(?<!back )\bin.stock|auf lager|sofort (lieferbar|verfügbar)|vorrätig|en stock|em (estoque|stock)|op"
    r" voorraad|\bi lager"
    r"|på lager"
    r"|skladem|w magazynie|stokta|в наличии|в наявності|còn hàng|有货|現貨|现货|在庫あり|متوفر",
    re.IGNORECASE,
)
# A model that finds no button for buying may point at another.
_OTHER_BUTTON = re.compile(
    r"wish|list\b|favou?r|compare|notify|alert|e-?mail|\bview\b|\bcheck\b|\bfind\b|merk|vergleich|wunsch|deseo|desejo",
    re.IGNORECASE,
)
_UNPAINTED = ("rgb(239, 239, 239)", "rgba(239, 239, 239, 0.3)", "rgba(0, 0, 0, 0)")
_STATEMENT_LENGTH = 60  # a longer line only mentions the words
_MARGIN = 120  # characters after the product's name, price and button
_WIDE_MARGINS = 250, 700  # before and after them, where there is no way to buy


def availability(tree: RenderTree, name: Reading | None, price: Reading | None, button: Reading | None) -> Fact | None:
    if button and _says_only_sold_out(str(button.value)):
        return Fact(OUT_OF_STOCK, 0.95, "page", button.node)
    button = None if button and _OTHER_BUTTON.search(str(button.value)) else button
    readings, marked = [reading for reading in (name, price, button) if reading], _marked(tree, price)
    shown = _shown(tree, readings, (0, _MARGIN))
    if not shown and not (price and button) and not (price and marked):
        shown = _shown(tree, readings if price else readings[:1], _WIDE_MARGINS)
    # Without CSS, a page also shows the notices that it keeps hidden for later, so a notice needs support.
    if shown and (shown.value == IN_STOCK or not (price and button) or _has_its_css(tree, button)):
        return marked if marked and marked.value == shown.value else shown
    if marked or not (price and button and is_enabled(tree, button.node)):
        return marked
    return Fact(IN_STOCK, 0.9, "page", button.node)


def says_sold_out(line: str) -> bool:
    """Not of one size, and not as a question."""
    return len(line) <= _STATEMENT_LENGTH and not (line[:1].isdecimal() or "?" in line) and bool(_SOLD_OUT.search(line))


def declared_state(term: str) -> str | None:
    return _DECLARED.get(plain(local_name(term)))


def _says_only_sold_out(label: str) -> bool:
    found = _SOLD_OUT.search(label)
    return bool(found) and len(_SOLD_OUT.sub("", label)) < 12


def _has_its_css(tree: RenderTree, button: Reading) -> bool:
    if not tree.has_layout:
        return False
    needs_none = not any("stylesheet" in tree.attributes[link].get("rel", "") for link in tree.find("link"))
    return (needs_none and bool(tree.find("style"))) or tree.style(button.node, "background-color") not in _UNPAINTED


def _marked(tree: RenderTree, price: Reading | None) -> Fact | None:
    values = declared(tree).values("availability", price.value if price and not isinstance(price.value, str) else None)
    states = set(map(declared_state, values))
    state = next((state for state in (IN_STOCK, OUT_OF_STOCK) if state in states), None)
    return Fact(state, 0.95, "markup") if state else None


def _shown(tree: RenderTree, readings: list[Reading], margins: tuple[int, int]) -> Fact | None:
    """What short lines around the product say, if they agree."""
    if not readings:
        return None
    flow = Flow.of(tree)
    start, stop = min(r.span[0] for r in readings) - margins[0], max(r.span[1] for r in readings) + margins[1]
    found: dict[str, int] = {}
    for node, offset in zip(flow.pieces, flow.piece_starts, strict=True):
        if start <= offset <= stop and len(text := flow.text_of(node)) <= _STATEMENT_LENGTH:
            state = OUT_OF_STOCK if _SOLD_OUT.search(text) else IN_STOCK if _AVAILABLE.search(text) else None
            # A notice in a list of choices is about one size, or about another product.
            if (
                state
                and (state == IN_STOCK or says_sold_out(text))
                and not any(tree.tag[outer] in ("label", "select", "a") for outer in tree.ancestors(node))
            ):
                found.setdefault(state, tree.element_of(node))
    return next((Fact(state, 0.85, "page", node) for state, node in found.items()), None) if len(found) == 1 else None
