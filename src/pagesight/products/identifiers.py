"""SKU, GTIN and brand, from markup or from a labelled line on the page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from pagesight.products.declared import declared
from pagesight.products.fact import Fact
from pagesight.tree import SEAM, Flow, RenderTree
from pagesight.values.reading import Reading

_BETWEEN = rf"[-.:：#(\[\s{SEAM}]"
_SKU_LABELS = (
    r"(?P<plain>sku)|asin|(?:product|item|article|stock|style|web|catalog(?:ue)?) ?(?:code|number|no\b|id\b|(?=[#:]))",
    r"(?:art(?:ikel|icle|\.)?|bestell|produkt|object|vare)[- .]{0,2}(?:nr|nummer|no\b)|tuotenumero|cikkszám",
    r"r[ée]f(?:[ée]rence|erencia|erência)?\b|(?:n[úu]m[ée]ro|code|codice|c[óo]d(?:igo|\.)?) (?:d[eo]l? "
    r"|de l')?(?:produ|prodo|art|item|objet|oggetto)\w*(?: [^\W\d]+){0,2}",
    r"c[óo]d(?:igo|ice)?\b|(?:kod|id) (?:produktu|towaru)|kód(?: produktu"
    r"| zboží)?|(?:ürün|stok) kodu|šifra(?: artikla| proizvoda)?",
    r"артикул|код товар[ау]|mã (?:sản phẩm|sp|hàng)|κωδικός(?: προϊόντος)?"
    r"|商品番号|商品コード|品番|货号|商品编号|상품코드|رمز المنتج",
)
# After any label but "SKU" itself, only something with a digit is taken for a code.
_SKU = re.compile(
    rf"(?<!\w)(?:{'|'.join(_SKU_LABELS)}){_BETWEEN}{{1,6}}"
    r"(?P<value>(?=[\w./-]*\d|(?(plain)(?-i:[A-Z]{2})|(?!)))[^\W_][\w./-]{2,40})",
    re.IGNORECASE,
)
_GTIN = re.compile(
    rf"(?<!\w)(?:gtin|ean|upc|isbn|jan|barcode)(?:[- ]?(?:1[234]|8|code"
    rf"|コード))?{_BETWEEN}{{1,6}}(?P<value>\d[\d-]{{6,16}}\d)",
    re.I,
)
_BRAND = re.compile(
    r"(?:^|(?<=[\n|]))(?:brand|manufacturer|marke|hersteller|marque|marca|merk|märke|marka|značka|бренд|производитель|виробник"
    rf"|thương hiệu|品牌|ブランド|브랜드)(?:[ {SEAM}]?[:：]\s?{SEAM}?"
    rf"|\n(?=(?P<cell>)))(?P<value>[^\n|:{SEAM}]{{2,40}})(?=[\n|{SEAM}]|$)",
    re.IGNORECASE,
)
_BEFORE_NAME, _AFTER_NAME = 100, 20_000  # characters; further off, labels belong to menus and other products


def is_gtin(digits: str) -> bool:
    """
    >>> is_gtin("4006381333931"), is_gtin("4006381333932"), is_gtin("00000000")
    (True, False, False)
    """
    if not re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", digits) or not int(digits):
        return False
    return sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits))) % 10 == 0


def sku(tree: RenderTree, name: Reading | None, price: Decimal | None) -> Fact | None:
    """The code that a shopper sees wins, unless the page shows several and its markup says which is meant."""
    marked = [
        found["value"] if (found := _SKU.fullmatch(value)) else value for value in declared(tree).values("sku", price)
    ]
    marked = [value for value in marked if len(value) <= 64 and value.lower() not in ("n/a", "null", "none")]
    shown = list(_labelled(tree, _SKU, name))
    if agreed := next((fact for fact in shown if fact.value in marked), None):
        return replace(agreed, confidence=0.98)
    if shown and (not marked or len({fact.value for fact in shown}) <= 2):
        return shown[0]
    return Fact(marked[0], 0.9, "markup") if marked else None


def gtin(tree: RenderTree, name: Reading | None, price: Decimal | None) -> Fact | None:
    marked = (Fact(value, 0.98, "markup") for value in declared(tree).values("gtin", price))
    for fact in (*marked, *_labelled(tree, _GTIN, name)):
        if is_gtin(digits := re.sub(r"[ -]", "", fact.value)):
            return replace(fact, value=digits)
    return None


def brand(tree: RenderTree, name: Reading | None) -> Fact | None:
    marked = (value for value in declared(tree).values("brand") if len(value) <= 64 and not value.startswith("http"))
    return next((Fact(value, 0.9, "markup") for value in marked), None) or next(_labelled(tree, _BRAND, name), None)


def _labelled(tree: RenderTree, pattern: re.Pattern[str], name: Reading | None) -> Iterator[Fact]:
    flow = Flow.of(tree)
    start = name.span[0] if name else 0
    for found in pattern.finditer(flow.text, max(0, start - _BEFORE_NAME), start + _AFTER_NAME):
        node = flow.node_at(found.start("value"))
        # A bare label on a line of its own is one only in a table or a definition list. Elsewhere it is a menu entry.
        if found.groupdict().get("cell") is None or any(
            tree.tag[outer] in ("td", "dd") for outer in tree.ancestors(node)
        ):
            yield Fact(found["value"].strip(" ./-"), 0.8, "page", tree.element_of(node))
