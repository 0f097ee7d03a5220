"""How pages write currencies."""

import re

from pagesight.values.wording import folded

# The currencies that a mark may stand for, the likeliest first, and the mark's spellings.
_SPELLINGS = {
    "USD CAD AUD NZD MXN ARS CLP COP SGD HKD TWD UYU DOP JMD TTD BSD BBD NAD FJD BRL": "$ ＄",
    "SEK NOK DKK ISK": "kr kr. kronor kroner :-",
    "JPY CNY": "¥ ￥",
    "GBP EGP GIP": "£ ￡",
    "INR PKR LKR NPR MUR": "Rs Rs. ₨ रु रू",
    "CNY TWD": "元",
    "SAR QAR OMR IRR YER": "﷼ ريال ریال Riyal",
    "AED MAD": "درهم Dhs DH",
    "RUB BYN": "руб руб. р. р рублей рубля",
    "RON MDL": "lei",
    "PHP MXN ARS CLP COP": "pesos",
    "XOF XAF": "CFA FCFA",
    "USD": "US$ U$S USD$ $US U$D",
    "EUR": "€ euro euros",
    "CAD": "C$ CA$ CAD$ Can$ CDN$ $CA",
    "AUD": "A$ AU$ AUD$",
    "NZD": "NZ$",
    "HKD": "HK$ 港幣 港元",
    "SGD": "S$ SG$",
    "TWD": "NT$ 新台幣 新臺幣",
    "MXN": "MX$ Mex$",
    "BRL": "R$",
    "DOP": "RD$",
    "UYU": "$U",
    "CNY": "CN¥ RMB 人民币 人民幣",
    "JPY": "円 JP¥",
    "KRW": "₩ ￦ 원",
    "INR": "₹",
    "NPR": "NRs NRs.",
    "RUB": "₽",
    "UAH": "₴ грн грн.",
    "KZT": "₸ тг тг. тенге",
    "TRY": "₺ TL",
    "VND": "₫ đ VNĐ",
    "THB": "฿ บาท",
    "PHP": "₱",
    "ILS": '₪ ש"ח ש״ח',
    "NGN": "₦",
    "GHS": "₵ GH₵",
    "AZN": "₼",
    "GEL": "₾",
    "AMD": "֏",
    "MNT": "₮",
    "CRC": "₡",
    "PYG": "₲ Gs.",
    "BDT": "৳ Tk",
    "PLN": "zł",
    "CZK": "Kč",
    "HUF": "Ft",
    "BGN": "лв лв.",
    "RSD": "din din. дин дин. рсд",
    "MKD": "ден ден.",
    "HRK": "kn",
    "BAM": "KM",
    "CHF": "Fr. SFr.",
    "IDR": "Rp Rp.",
    "MYR": "RM",
    "ZAR": "R",
    "PEN": "S/ S/.",
    "KES": "KSh",
    "AED": "د.إ د.إ.",
    "SAR": "ر.س ر.س. SR",
    "QAR": "ر.ق ر.ق. QR",
    "KWD": "د.ك د.ك. KD",
    "BHD": "د.ب د.ب. BD",
    "OMR": "ر.ع ر.ع.",
    "JOD": "د.أ د.ا JD",
    "TND": "د.ت DT",
    "DZD": "د.ج دج",
    "MAD": "د.م د.م.",
    "IQD": "د.ع",
    "EGP": "ج.م ج.م. جنيه E£ LE",
    "IRR": "تومان",
}
CODES = frozenset(" ".join(_SPELLINGS).split()) | {"BOB", "GTQ", "LBP", "LYD", "TZS", "UGX", "UZS", "KGS", "ETB", "MMK"}
THREE_DECIMALS = frozenset(("KWD", "BHD", "OMR", "JOD", "TND", "LYD"))

_MEANINGS = {code.lower(): (code,) for code in CODES} | {
    mark.lower(): tuple(codes.split()) for codes, marks in _SPELLINGS.items() for mark in marks.split()
}
# In another case, these are words and units: "try", "km", "le".
_EXACT = CODES - {"EUR", "USD", "GBP", "CHF", "VND", "PLN", "RON", "RSD", "PHP", "AZN"} | {
    "R",
    "KM",
    "LE",
    "SR",
    "QR",
    "BD",
    "DT",
    "Ft",
}
_LETTER = "A-Za-zÀ-ɏḀ-ỿА-яЁёء-ي"


def _pattern(mark: str) -> str:
    pattern = re.escape(mark).replace(r"\$", r" ?\$" if mark.endswith(("US$", "AU$", "CA$", "NZ$")) else r"\$")
    return f"(?-i:{pattern})" if mark in _EXACT else pattern


_ALL = sorted({*CODES, *" ".join(_SPELLINGS.values()).split()}, key=lambda mark: (-len(mark), mark))
_ENDINGS = tuple(map(folded, _ALL))
_ANY = "|".join(map(_pattern, _ALL))
# A mark that starts or ends with a letter is not part of a longer word.
MARK = re.compile(rf"(?:(?<![{_LETTER}])|(?![{_LETTER}]))(?:{_ANY})(?:(?![{_LETTER}])|(?<![{_LETTER}]))", re.IGNORECASE)


def could_end_with_a_mark(text: str) -> bool:
    """Much quicker than a search, and most numbers follow no mark."""
    return folded(text).endswith(_ENDINGS)


def currencies_of(mark: str) -> tuple[str, ...]:
    """
    >>> currencies_of("US $"), currencies_of("Kr.")[:2]
    (('USD',), ('SEK', 'NOK'))
    """
    return _MEANINGS.get(mark.replace(" ", "").lower(), ())
