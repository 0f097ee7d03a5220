"""The shop's code for the product. The GTIN and the maker's part number are chosen among the same codes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pagesight.fields import mentions
from pagesight.fields.facts import merge
from pagesight.fields.mentions import Mention
from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.page import SEAM, Flow
from pagesight.products.declared import declared
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import Field
from pagesight.values import plain
from pagesight.values.barcodes import is_gtin

_OF_A_VARIANT = 0.7  # an estimate of the confidence of a code that only the selected variant gives
_CODE_WORDS = {
    "shop": (
        r"sku|asin|(?:product|item|article|stock|style|web|reference|catalog(?:ue)?|listing|ad|advert|lot|order)"
        r" ?(?:code|number|num\b|no\b|nr\b|id\b|ref\b|[#№]|(?=:))"
        r"|(?:art(?:ikel|icle|\.)?|bestell|produkt|objekt?|object|vare|anzeigen?|inserat|advertentie)[- .]{0,2}(?:nr"
        r"|nummer|no\b|id\b|code)|tuotenumero|tuotekoodi|cikkszám|termékkód|r[ée]f(?:[ée]rence|erencia"
        r"|erência)?\b|(?:n[úu]m[ée]ro|code|codice|c[óo]d(?:igo|\.)?) (?:d[eo]l? |de l')?(?:produ|prodo|art|item|objet"
        r"|oggetto|an+[ou]n)\w*(?: ebay)?|(?:kod|id|nr|numer) (?:produktu|systemowy|towaru|katalogowy|oferty"
        r"|ogłoszenia)|indeks|kód (?:produktu|zboží)|cod produs|(?:ürün|stok|ilan) (?:kodu|no)|šifra(?: artikla"
        r"| proizvoda)?|артикул(?: [^\W\d]+)?|арт\b|код товар[ау]|объявлени[ея]|mã (?:sản phẩm|sp"
        r"|hàng)|κωδικός(?: προϊόντος)?|商品番号|商品コード|商品管理番号|品番|货号|貨號|商品编号|商品編號|상품코드"
        r"|상품번호|رمز المنتج|رقم المنتج|מק\"?״?ט|รหัสสินค้า"
    ),
    "barcode": r"(?:gtin|ean|upc|isbn|jan(?=コード|[:：]| code)|bar ?code)(?:[- ]?(?:1[234]|8|code|コード|nr)\b)?"
    r"|штрих-?код|c[óo]digo de barras|barkod|条形?码",
    "maker": (
        r"mpn|(?:mfr|mfg|manufacturer(?:'s)?|vendor|supplier)\.? ?(?:part|model|item|product)? ?(?:number|no\b|code|sku"
        r"|ref\w*|#)|part ?(?:number|no\b|#)|p/n|hersteller[- ]?(?:artikel|teile|art\.?)?[- ]?(?:nummer|nr"
        r"|code)|han(?=:)|r[ée]f(?:[ée]rence|\.)? (?:du )?(?:fabricant|constructeur)|(?:codice|c[óo]digo"
        r"|ref\.?) (?:del? |do )?(?:produttore|fabricante)|fabrikant ?(?:code|nummer)|kod producenta|(?:код"
        r"|артикул) производителя|メーカー(?:型|品)番"
    ),
    "model": r"(?:item )?model(?:l?o|l)?(?:[ -]?(?:number|nummer|no\b|nr\b|code))?\b|modèle|модель|型番|型号|모델명",
    "voucher": (
        r"(?:promo\w*|voucher|coupon|discount|gutschein|rabatt|kortings|use|with|enter|zip|post\w*|area|hs|tax"
        r"|colou?r) ?-?code|code promo|cupom|cup[óo]n|codice sconto|kod rabatowy|промокод|クーポンコード|优惠码"
    ),
    "any": r"c[óo]d(?:e|igo|ice)?\b|k[oó]du?\b|код\b|id\b|številka|style\b|item\b|nr\b|no\.",
}
_MOST_SPECIFIC_FIRST = {kind: _CODE_WORDS[kind] for kind in ("voucher", "maker", "barcode", "shop", "model", "any")}
_KINDS = {kind: re.compile(rf"(?:{words})\W*$") for kind, words in _MOST_SPECIFIC_FIRST.items()}
CODE_CAPTION = re.compile(rf"(?<![^\W\u3040-\u9fff])(?:{'|'.join(_MOST_SPECIFIC_FIRST.values())})|[#№]")
_CODE = re.compile(r"[^\W_](?:[\w./-]{0,62}[^\W_])?")
_UNCAPTIONED = re.compile(r"(?<![\w.,/$€£-])(?=[A-Z./-]*\d)[A-Z\d][A-Z\d_./-]{3,30}[A-Z\d](?![\w,%]|\.\d)")
_IN_ADDRESS = re.compile(r"\d{5,}|(?=[A-Za-z]*\d)[A-Za-z\d]{6,}")
_NAMED = re.compile(
    r"sku|mpn|gtin|\bean|barcode|(?:prod|item|art|model|style|part|stock|ref)\w*[-_]*(?:id|code|n[or]|num|ref)"
)
_KEY = re.compile(
    r"sku(?:_?id|_?code)?|mpn|gtin\d*|ean(?:13)?|upc|isbn|barcode|asin|pid|prodid|model(?:_?n\w+)?"
    r"|(?:products?|item|article|listing|offer|style|part|goods|ad)[-_]?(?:id|code|no|number)"
)
_PLACEHOLDERS = {"", "na", "null", "none", "undefined", "nan", "inf", "false", "true", "0", "sku", "nd", "doesnotapply"}
_PRICE = re.compile(r"\d{1,4}[.,]\d\d?")
_MOST = 80


def code_candidates(subject: Subject) -> list[Candidate]:
    return subject.remembered(_code_candidates)


def code_mentions(subject: Subject) -> list[tuple[str, Mention]]:
    return subject.remembered(_code_mentions)


def _code_mentions(subject: Subject) -> list[tuple[str, Mention]]:
    return [
        (code, mention) for code, mention in _codes(subject) if plain(code) not in _PLACEHOLDERS and len(code) <= 64
    ]


def _code_candidates(subject: Subject) -> list[Candidate]:
    tree, found = subject.tree, code_mentions(subject)
    options = merge(tree, [(code, _with_kinds(mention)) for code, mention in found], subject.anchors)[:_MOST]
    name, address, title = plain(subject.name), plain(tree.url or ""), plain(tree.title)
    pictured = plain(str(subject.readings["image"].value)[:300]) if "image" in subject.readings else ""
    codes = [plain(option.value) for option in options]
    kinds = {kind: sum(any(f"{kind} key" in name for name in option.features) for option in options) for kind in _KINDS}
    most = max((option.features["generators"] for option in options), default=0)
    for option, code in zip(options, codes, strict=True):
        option.features |= {
            "length": len(option.value),
            "digits": sum(map(str.isdecimal, code)) / len(code),
            "lower case": sum(map(str.islower, option.value)) / len(code),
            "spaces": option.value.count(" "),
            "dashes": option.value.count("-"),
            "is a barcode": is_gtin(code),
            "is a price": bool(_PRICE.fullmatch(option.value)),
            "in the name": code in name,
            "in the title": code in title,
            "in the address": code in address,
            "in the picture's address": code in pictured,
            "starts another code": any(other != code and other.startswith(code) for other in codes),
            "generators against the most": option.features["generators"] - most,
            "another is declared as the SKU": any(
                other is not option and "markup: shop key" in other.features for other in options
            ),
            "has a price": subject.price is not None,
            **{f"codes with a {kind} key": count for kind, count in kinds.items()},
        }
    return options


def _codes(subject: Subject) -> Iterator[tuple[str, Mention]]:
    tree = subject.tree
    yield from _declared_codes(subject)
    for mention in mentions.after_captions(tree, CODE_CAPTION):
        yield from _at_start(mention)
    for mention in mentions.in_named_elements(tree, _NAMED):
        caption = CODE_CAPTION.match(mention.text.lower())
        yield from _at_start(replace(mention, text=mention.text[caption.end() if caption else 0 :].lstrip(" :#.")))
    for mention in mentions.in_address(tree):
        is_named = _KEY.fullmatch(mention.key.lower())  # such as `?sku=`, whose whole value is the code
        for part in (_CODE if is_named else _IN_ADDRESS).finditer(mention.text):
            shape = {"ends its step": part.end() == len(mention.text), "is its step": part[0] == mention.text}
            yield part[0], replace(mention, features={**mention.features, **shape})
    unseen = (
        mentions.in_forms(tree, _KEY),
        mentions.in_json(tree, _KEY, subject.name),
        mentions.in_attributes(tree, _KEY),
    )
    yield from ((mention.text, mention) for found in unseen for mention in found if _is_a_code(mention.text))
    yield from _near_the_name(subject)


def _declared_codes(subject: Subject) -> Iterator[tuple[str, Mention]]:
    said, chosen = declared(subject.tree), subject.variants.selected
    for key in ("sku", "gtin") if chosen else ():
        if code := getattr(chosen, key):
            yield (
                code,
                Mention("markup" if subject.variants.are_marked else "variant", key, code, None, {"selected": True}),
            )
    for key in ("sku", "gtin", "mpn", "product_id", "model"):
        stated = list(dict.fromkeys(said.values(key, subject.price)))
        for place, text in enumerate(stated[:6]):
            code = re.sub(r"(?i)^(?:sku|mpn|isbn|upc|ean)\s*[:#]\s*", "", text)
            features = {
                "share of its key": 1 / len(stated),
                "first of its key": not place,
                "of the product": text in said.product.get(key, ()),
            }
            yield (
                code,
                Mention(
                    "markup",
                    key,
                    text,
                    None,
                    {
                        **features,
                        "another is selected": bool(chosen and getattr(chosen, key, None) not in (None, code)),
                    },
                ),
            )


def _at_start(mention: Mention) -> Iterator[tuple[str, Mention]]:
    """The code that a text starts with, and the whole text if that is short: a code may have spaces."""
    whole = re.split(rf"{SEAM}(?=[^\W\d]{{4}})| [|•·] |[,;] ", mention.text)[0].replace(SEAM, "").strip(" .)]")
    if not (first := _CODE.match(mention.text)):
        return
    for code in dict.fromkeys([first[0], whole] if len(whole) <= 30 and whole.count(" ") <= 3 else [first[0]]):
        is_plainly_named = mention.key.lower().endswith("sku") and code == whole
        if (
            len(code) > 1
            and {":", "："}.isdisjoint(code)
            and (is_plainly_named or code.isupper() or any(map(str.isdecimal, code)))
        ):
            shape = {"is the whole text": code == whole, "shortness of its line": 1 / len(mention.text)}
            yield code, replace(mention, features={**mention.features, **shape})


def _near_the_name(subject: Subject) -> Iterator[tuple[str, Mention]]:
    flow = Flow.whole(subject.tree)
    for start, stop in mentions.lines_around(subject.tree, subject.name_span, 100, 400):
        for found in _UNCAPTIONED.finditer(flow.text, start, stop) if stop - start < 150 else ():
            node = subject.tree.element_of(flow.node_at(found.start()))
            before = flow.text[max(0, found.start() - 20) : found.start()]
            yield (
                found[0],
                Mention("text", before, found[0], node, {"share of its line": len(found[0]) / (stop - start)}),
            )


def _is_a_code(text: str) -> bool:
    return len(text) > 2 and bool(_CODE.fullmatch(text)) and (text.isupper() or any(map(str.isdecimal, text)))


def _with_kinds(mention: Mention) -> Mention:
    """What its caption or key says that it is, in any language."""
    key = mention.key.lower().replace("_", " ")
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(key)), None)
    kinds = {f"{kind} key": True} if kind else {}
    return replace(mention, features={**mention.features, **kinds})


def of_the_selected_variant(code: str, found: Field | None, others: OtherFields) -> Field | None:
    """Another variant's code gives way, unless the page shows it. Too few real pages have that to learn it from."""
    variants = others.subject.variants
    if not (found and found.origin != "page" and (selected := getattr(variants.selected, code, None))):
        return found
    is_a_variants = any(getattr(variant, code) == found.value for variant in variants.listed)
    return replace(found, value=selected) if is_a_variants else found


def _of_the_chosen_variant(others: OtherFields) -> Field | None:
    selected = others.subject.variants.selected
    if not (selected and selected.sku and selected.origin == "markup"):
        return None
    return Field(value=selected.sku, confidence=_OF_A_VARIANT, origin="markup")


FIELD = ProductField(
    code_candidates, code_mentions, implied=_of_the_chosen_variant, finish=partial(of_the_selected_variant, "sku")
)
