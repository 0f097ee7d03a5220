"""Words beside an amount that make it one that not everyone pays: an instalment, a net price, a member's."""

from functools import lru_cache

from pagesight.page import SEAM, Span
from pagesight.values.wording import Wording

_PERIOD = (
    r"(?:mo|mth|month|wk|week|monat|mois|mes|mês|mese|maand|mnd|mån|md|måned|kk|mies|měs|hó|ay|мес|شهر)"
    r"(?:e|ly|iąc|íc|ad|яц)?\b|月|월"
)
_MONTHLY = r"monthly|p/?m\b|mtl|monatlich|mensu[ae]|mensil|miesięcznie|měsíčně|aylık|شهري"
_TAX = r"(?:vat|tax|gst|mwst|ust|btw|tva|iva|moms|mva|dph|alv|kdv|pdv|áfa|ppn|φπα|ндс|пдв|thuế|מע.מ|(?:ال)?ضريبة)\b"
_RATE = r"(?:\d{1,2}(?:[.,]\d)? ?% ?(?:de )?)?"
_NET = (
    rf"(?:\b(?:ex|excl\w*|exkl\w*|ekskl|before|plus|zzgl|ohne|hors|sin|sem|senza|bez|без|بدون|without|excluding|utan"
    r"|uden|uten|zonder|más|fără|χωρίς|sebelum|chưa(?: bao)? gồm|לפני|ללא|قبل"
    rf"|غير شامل)|\+)\W{{0,2}}{_RATE}{_TAX}|kdv hariç|hors taxes"
    r"|\bnett[oó]?\b|\bht\b|iva esclusa|alv 0|税抜|税別|本体価格|本体|不含税|未稅|未税|부가세 별도"
    r"|ไม่รวม(?:ภาษี| ?vat)|ก่อนภาษี|belum termasuk (?:ppn|pajak)|áfa nélkül|\+ ?áfa"
)
_MEMBER = (
    r"(?<!non.)(?:\bmember|mitglied)|\bčlen|\bprime\b|logged.in|\b[ck]lub|subscriber|trade price|loyalty|kundenkarte"
    r"|adhérent|\bs[oó]ci[o]?s?\b|\bleden|medlem|jäsen|\büye|по карте|\b[сc] (?:\w+ )?картой|\bstudents?\b"
    r"|\bpix\b|boleto|الأعضاء|(?<!非)[会會][員员]|회원"
    r"|מועדון|สมาชิก|thành viên|anggota|\bμ[έε]λ[ηώ]|törzsvásárl|\bmembr[io]\b|участник"
)
_INSTALMENTS = (
    r"\b\d{1,2} ?(?:[x×]|fois|rate|raten|rat\b|splát\w+|cuotas|parcelas|termijnen|payments|instal+ments|taksit|دفعات)"
    r"|月々|每月|分期|分割|할부|рассрочк"
)

_AFTER = Wording(
    rf"\W{{0,3}}(?:(?:/|(?:per|a|pro|im|par|al|por|pr\.|в) ) ?(?:{_PERIOD})|{_MONTHLY}|x ?\d{{1,2}}\b|{_NET})"
    rf"|\W{{0,3}}(?:[^\W\d]+ ){{0,3}}(?:kunden)?(?:{_MEMBER})"
)
_BEFORE = Wording(rf"(?:{_NET}|{_MEMBER}|{_INSTALMENTS}|{_MONTHLY}|\brata\b)[^\d\n]{{0,14}}$")
_CAPTION = Wording(
    rf"{_NET}|{_MEMBER}|{_INSTALMENTS}|{_MONTHLY}|(?:/|\b(?:per|a|pro|im|par|al|por) ) ?(?:{_PERIOD})|月額"
)
_FOR_ALL = Wording(
    r"(?:non|não|no).?(?:member|membr|adh|s[oó]c)|nicht.?mitgl|i[ck]ke.?medlem|niet.?l[ei]d|nečlen"
    r"|(?:without|ohne|sans|sin|sem|senza|zonder|utan|uden|bez"
    r"|без) (?:\w+ )?(?:memb|mitgl|kunden|[ck]art|tarjeta|tessera|[ck]lub|člen|medlem|карт|suscr"
    r"|abo)|in full|outright|one.?(?:time|off)|einmalig|comptant"
    rf"|contado|à vista(?! \w+ (?:pix|boleto))"
    rf"|(?:inc|incl\w*|inkl\w*|with|mit|met|med|con|com|s|včetně|z|с)\W{{1,2}}{_RATE}{_TAX}"
    r"|\bttc\b|brutto|税込|含税|一括"
    rf"|一般価格|非[会會][員员]"
)
_CODE = (
    r"(?:\bcodes?\b|coupon|voucher|gutschein|rabattco|c[óo]di(?:go|ce)|cup[oó][nm]|\bk[oó]d|kupon|код|купон|كود|كوبون)"
)
_WITHOUT = r"\b(?:without|ohne|sans|sin|sem|senza|zonder|utan|uden|bez|без|بدون) (?:\w+ )?\w{0,9}"
_CONDITIONS = {
    "for anyone": Wording(
        rf"{_WITHOUT}{_CODE}|kuponsuz|kodsuz|クーポンなし|通常価格"
        r"|kdv dahil|iva inclu|(?<!غير )شامل|含稅|부가세 포함|(?<!ไม่)รวมภาษี|כולל מע|(?<!belum )termasuk ppn"
        r"|đã (bao )?gồm|με φπα|cu tva|з пдв"
    ),
    "no tax": Wording(_NET),
    "a code": Wording(
        rf"{_CODE}|first (?:order|purchase)|new customer|neukund|erste\w? bestellung|première commande|primera compra"
        r"|when you (enter|use|apply)|promo(tion(al)?)? ?code|kortingscode|rabattkod|(?<!\w)mã giảm"
        r"|קוד|קופון|โค้ด|คูปอง"
        r"|primeira compra|primo ordine|eerste bestelling|первый заказ"
        r"|クーポン|初回|券后|券後|[优優]惠[码碼券]|首单|쿠폰|첫 ?구매"
    ),
    "a quantity": Wording(
        r"as low as|\bbulk|wholesale|atacado|mayoreo|hurt(owa)?\b|оптов?|or more|\d ?\+|staffel"
        r"|\b(?:ab|from|dès|desde|da|vanaf|från|od|от|partir de) \d+ ?\w|już od"
        r"|již od|ve üzeri|[個个件]以上|개 이상|低至|最安|فأكثر"
    ),
}
_REACH = 36  # characters


def is_qualified(text: str, span: Span) -> bool:
    """
    >>> [is_qualified(text, (4, 7)) for text in ("For $12 a month", "3 x $12", "Now $12 ex. VAT", "Now $12 inc. VAT")]
    [True, True, True, False]
    """
    before = text[max(0, span[0] - _REACH) : span[0]].rpartition("\n")[2].replace(SEAM, " ")
    after = text[span[1] : span[1] + _REACH].partition("\n")[0].replace(SEAM, " ")
    return _AFTER.starts(after) or _BEFORE.is_in(before)


@lru_cache(maxsize=20_000)
def caption_verdict(caption: str) -> int:
    """1 where an amount's caption says that anyone pays it, -1 where it says that not everyone does, and else 0.

    >>> [caption_verdict(caption) for caption in ("Club price", "Non-members", "（税込", "Price")]
    [-1, 1, 1, 0]
    """
    return 1 if _FOR_ALL.is_in(caption) else -1 if _CAPTION.is_in(caption) else 0


@lru_cache(maxsize=20_000)
def conditions_in(line: str) -> frozenset[str]:
    """
    >>> sorted(conditions_in("with code HELLO, ex VAT")), sorted(conditions_in("ohne Gutschein"))
    (['a code', 'no tax'], ['for anyone'])
    """
    found = {name for name, words in _CONDITIONS.items() if words.is_in(line)} if line.strip() else set()
    if "for anyone" in found:
        found.discard("a code")
    return frozenset(found | {"for anyone"} if _FOR_ALL.is_in(line) else found)
