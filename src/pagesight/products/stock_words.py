"""How pages and their markup say whether a product can be bought."""

from functools import lru_cache

from pagesight.page.markup import local_name
from pagesight.values import plain
from pagesight.values.wording import Wording

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

LIMITED, PRE_ORDER, BACK_ORDER = "LimitedAvailability", "PreOrder", "BackOrder"
IN_STORE_ONLY, DISCONTINUED = "InStoreOnly", "Discontinued"

# By the kind of a notice.
STATES = {
    "in stock": IN_STOCK,
    "ahead": IN_STOCK,
    "sold out": OUT_OF_STOCK,
    "gone": OUT_OF_STOCK,
    "later": OUT_OF_STOCK,
}

_DECLARED = {
    **{status.lower(): status for status in (LIMITED, IN_STORE_ONLY, DISCONTINUED)},
    **dict.fromkeys(("instock", "onlineonly", "available"), IN_STOCK),
    **dict.fromkeys(("preorder", "presale"), PRE_ORDER),
    **dict.fromkeys(("backorder", "madetoorder", "availablefororder"), BACK_ORDER),
    **dict.fromkeys(("outofstock", "soldout", "reserved", "oos"), OUT_OF_STOCK),
}
SOLD_OUT = Wording(
    r"sold ?out|out.of.stock|(currently|temporarily) unavailable|^unavailable|(no longer|temporarily not)"
    r" available|not in stock"
    r"|^sold$|not available$|^reserved$|^reserviert$|^verkauft$|^vendu$|^vendido$|slut på lager|ikke tilgængelig"
    r"|ausverkauft|vergriffen|nicht (mehr )?(verfügbar|lieferbar|vorrätig|auf lager)"
    r"|épuisé|rupture de stock|indisponible|plus disponible|agotad[oa]|sin (stock|existencias)|fuera de stock"
    r"|no disponible"
    r"|esgotad[oa]|indisponível|fora de estoque|sem estoque|esaurit[oa]|non disponibile"
    r"|uitverkocht|niet (meer )?(op voorraad|leverbaar)|slutsåld|slut i lager|udsolgt|utsolgt|ikke på lager"
    r"|loppuunmyyty|tillfälligt slut|midlertidigt? (ut|ud)solgt|victime de son succès"
    r"|wyprzedan|niedostępn|brak w magazynie|vyprodáno|není skladem|vypredané|elfogyott|stoc epuizat|nema na stanju"
    r"|tükendi|stokta yok|нет в наличии|распродан|немає в наявності|изчерпан|εξαντλ|hết hàng|stok habis|สินค้าหมด"
    r"|補貨中|补货中|售完|售罄|缺货|缺貨|无货|已售完|売り切れ|在庫切れ|在庫なし|品切れ|完売|품절|غير متوفر|نفد|نفذت"
    r"|ناموجود|אזל"
)
AVAILABLE = Wording(
    r"(?<!back )\bin.stock|ready to ship|only \d+ left|\d+ available|^available$|^disponi[bv]\w+$|^lieferbar|^dostępny"
    r"|auf lager|sofort (lieferbar|verfügbar)|vorrätig|en stock|em (estoque|stock)|op voorraad|\bi lager|på lager"
    r"|skladem|w magazynie|stokta|в наличии|в наявності|còn hàng|有货|現貨|现货|在庫あり|متوفر"
)
GONE = Wording(
    r"discontinued|no longer (sell|stock|carr|made|sold|offer|in our|produc)"
    r"|(listing|ad|sale|auction) (has |was )?(ended|expired)|replaced by|superseded|end of life"
    r"|(been|is|has|was) retired|out of (production|print)"
    r"|(führen|verkaufen) wir .{0,20}nicht mehr|nicht mehr (im (sortiment|programm|angebot)|erhältlich|hergestellt"
    r"|produziert)|ausgelistet|n.est plus (vendu|commercialis|fabriqu|propos"
    r"|en vente)|descatalogad|ya no (est[áa] disponible|se vende|vendemos)|descontinuad|fuori (produzione"
    r"|catalogo)|non (è )?più disponibile|uit (het|ons) assortiment|niet meer (verkrijgbaar"
    r"|beschikbaar)|har utgått|utgått ur|udgået|wycofan|prodej (u|s)končen?|již (se )?neprodáv|megszűnt|satıştan kaldır"
    r"|снят с (продажи|производства)|販売(を)?終了|生産終了|已下架|停产|단종|판매 ?종료"
    r"|fora de linha|saiu de linha|poistunut (valikoimasta|myynnistä)|scos din (fabricație|producție)|καταργήθηκε"
    r"|знято з (продажу|виробництва)|üretimi (durdu|sona)|ngừng (kinh doanh|sản xuất)|tidak diproduksi"
    r"|เลิก(ผลิต|จำหน่าย)"
    r"|廃[番盤]|停[產售]|توقف (إنتاج|بيع)|تم إيقاف"
)
LATER = Wording(
    r"notify|(e-?mail|alert|text|tell|let) me (know )?(when|if|once)|stock (alert|notification)|wait ?list"
    r"|back (in stock )?soon|coming soon|when (it.s )?(available|back)|benachrichtig|bald wieder|(me )?préven(ir|ez)"
    r"|m.(alerter|avertir)|(alert|avertiss)ez|bientôt|av[ií]s[ae]-?me|avisadme|volverá|próximamente|avvisami"
    r"|presto disponibile|op de hoogte"
    r"|binnenkort|bevaka|meddela mig|giv mig besked|ilmoita minulle|powiadom|hlídat|értesít|haber ver|сообщить о"
    r"|уведомить|повідомити|入荷(お知らせ|通知|を?お?待ち)|再入荷|到[货貨]通知|[货貨]到通知|有[货貨][时時]通知|재입고|أعلمني"
)
AHEAD = Wording(
    r"pre-? ?order|back-? ?order|pre-? ?sale|made to order|vorbestell|nachbestell|vooruitbestel|voorbestel"
    r"|voorverkoop|forhåndsbestil|ennakkotila|előrendel|precomand|طلب مسبق|預[購售]"
    r"|précommand|sur commande|pre-?venta"
    r"|reserva|pré-?venda|preordin|prenota|förbeställ|forudbestil|przedsprzeda|na zamówienie|předobjedn|ön sipariş"
    r"|предзаказ|под заказ|予約|取り寄せ|预售|预订|예약"
)
NOT_MADE = Wording(
    r"combination .{0,30}(not|n.t|unavailable)|no products? match\w* your selection|^unavailable$"
    r"|does not exist in|not (made|offered) in|kombination .{0,30}nicht|gibt es nicht in"
    r"|(combinaison|déclinaison) .{0,30}(pas|indisponible)|combinaci[óo]n .{0,30}no "
    r"|combinazione .{0,30}non |combinatie .{0,30}niet"
)
_NO_ORDERS_AHEAD = Wording(
    r"\b(no|not (taking|accepting)) (pre|back)-? ?orders|(pre|back)-? ?orders? (are |is )?(closed|not)"
    r"|keine vorbestell|vorbestellung\w* .{0,12}nicht|pas de précommande|予約.{0,10}ません|不(接受|支持)预[售订]"
)
_BEFORE_RELEASE = Wording(
    r"pre-? ?order|pre-? ?sale|vorbestell|précommand|pre-?venta|pré-?venda|preordin|prenota|förbeställ|forudbestil"
    r"|przedsprzeda|předobjedn|ön sipariş|предзаказ|予約|预售|예약"
)
_FEW_LEFT = Wording(
    r"only \d+ (\w+ )?(left|remain|available|in stock)|low (in )?stock|last (few|one|items?)|few left"
    r"|limited (stock|availab)|nur noch (\d+|wenige)|derniers? articles?|plus que \d+|últimas? unidad"
    r"|(solo|sólo) quedan?|ultimi pezzi|nog (maar|slechts) \d+|残りわずか|仅剩"
)
_IN_STORES = Wording(
    r"only (available )?in (our )?(stores?|shops?)|in.stores? only|nur (in der filiale|im (markt|laden|geschäft))"
    r"|(uniquement|exclusivement|exclusivité) (en )?(magasin|boutique)|s[óo]lo en tiendas?|solo in negozio"
    r"|alleen in (de )?winkel|店頭のみ|店舗限定|not (available|sold|for sale) online|online nicht (be|erh|verf)"
    r"|(non|pas) (disponible|vendue?) (en ligne|sur (le|notre) site)|(no|non) disponib\w+ (online|en línea)"
    r"|niet online|niedostępny online"
    r"|(somente|apenas|exclusivo) (nas?|em) lojas?|(endast|bara|kun) i butik|tylko w sklep|pouze na prodejn"
    r"|sadece mağaza|только в магазин|[仅僅]限[门門][店市]|門市限定|매장 전용|في الفروع فقط"
    r"|(オンライン|通販|ネット).{0,12}(購入|注文)(いただ?け|でき)ません|온라인 ?(구매|주문|판매) ?불가"
    r"|不(支持|提供)[线線网網][上路]"
    r"|غير مت(اح|وفر) .{0,16}(الموقع|الإنترنت|أونلاين)|(inte|ikke) .{0,16}(online|på nett?|i webb)"
    r"|не (продаётся|доступен) (онлайн|на сайте)"
)
_OF_COLLECTING = Wording(r"pick.?up|click (&|and) collect|abholung|retrait|recogida|retirada|ritiro|afhalen|самовывоз")
_OF_SENDING = Wording(r"online|ship|deliver|liefer|versand|livraison|env[ií]o|entrega|spedizion|bezorg|доставк")
_NEGATION = Wording(r"\b(not|no|nicht|pas|non|não|niet|inte|ikke|nie|není|нет|немає)\b")
_NONE_LEFT = Wording(
    r"^\W*(only )?0 (\w+ )?(available|in.stock|left|auf lager|vorrätig|en stock|em estoque|op voorraad"
    r"|disponi[bv]\w+)\W*$"
    r"|^((in )?stock|available|availability|auf lager|(lager)?bestand|voorraad|existencias|estoque): ?0( [^\W\d]+)?$"
)
_LONGEST_CAPTION = 24  # characters
_LONGEST_NOTICE = 90  # characters; a longer line only mentions the words


@lru_cache(maxsize=20_000)
def notice_in(line: str) -> str | None:
    """What a line announces, by the name of its kind."""
    if len(line) > _LONGEST_NOTICE or "?" in line:
        return None
    if _OF_COLLECTING.is_in(line) and SOLD_OUT.is_in(line):  # it may still be delivered
        return None
    if _NO_ORDERS_AHEAD.is_in(line):
        return "later"
    for kind, words in (
        ("gone", GONE),
        ("sold out", _IN_STORES),
        ("ahead", AHEAD),
        ("sold out", SOLD_OUT),
        ("sold out", _NONE_LEFT),
        ("later", LATER),
    ):
        if words.is_in(line):
            return kind
    if AVAILABLE.is_in(line):
        return "sold out" if _NEGATION.is_in(line) else "in stock"
    return None


@lru_cache(maxsize=20_000)
def status_in(line: str) -> str | None:
    """What a line announces, as schema.org names it."""
    kind = notice_in(line)
    if len(line) > _LONGEST_NOTICE or "?" in line:
        return None
    if _IN_STORES.is_in(line):
        return IN_STORE_ONLY
    if kind == "ahead":
        return PRE_ORDER if _BEFORE_RELEASE.is_in(line) else BACK_ORDER
    if kind in ("gone", "sold out"):
        return DISCONTINUED if kind == "gone" else OUT_OF_STOCK
    return LIMITED if _FEW_LEFT.is_in(line) else IN_STOCK if kind == "in stock" else None


def is_of_a_branch(caption: str, line: str) -> bool:
    """Whether "sold out" stands under a caption such as "Pickup", and so says nothing of delivery."""
    is_of_collecting = len(caption) <= _LONGEST_CAPTION and _OF_COLLECTING.is_in(caption) and not notice_in(caption)
    return is_of_collecting and status_in(line) == OUT_OF_STOCK and not _OF_SENDING.is_in(f"{caption} {line}")


def availability_of(status: str | None) -> str | None:
    return status and (OUT_OF_STOCK if status in (OUT_OF_STOCK, IN_STORE_ONLY, DISCONTINUED) else IN_STOCK)


def declared_status(term: str) -> str | None:
    return _DECLARED.get(plain(local_name(term)))


def declared_state(term: str) -> str | None:
    return availability_of(declared_status(term))
