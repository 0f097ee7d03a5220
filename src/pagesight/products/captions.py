"""The words, in lower case, with which shops introduce a product's codes and its brand."""

import re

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
CODE_KINDS = {kind: re.compile(rf"(?:{words})\W*$") for kind, words in _MOST_SPECIFIC_FIRST.items()}
CODE_CAPTION = re.compile(rf"(?<![^\W\u3040-\u9fff])(?:{'|'.join(_MOST_SPECIFIC_FIRST.values())})|[#№]")

BRAND_CAPTION = re.compile(
    r"(?<!\w)(?:brand(?: name)?|manufacturer|vendor|designer|maker|publisher|marke|hersteller|marque|fabricant|marca"
    r"|fabricante|produttore|marchio|merk|fabrikant|varumärke|märke|mærke|merke|merkki|marka|márka|gyártó|producent"
    r"|značka|výrobce|proizvođač|бренд|производитель|виробник|торговая марка|марка|thương hiệu|nhà cung cấp"
    r"|hãng sản xuất|الماركة|العلامة التجارية)(?!\w)|品牌|ブランド|メーカー|브랜드|제조사|^(?:by|von|visita la \w+ de"
    r"|visit the|more from)(?= )",
    re.MULTILINE,
)
