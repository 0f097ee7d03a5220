"""What an option's label says besides its name: a price, a surcharge, or that it is sold out."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK, SOLD_OUT, notice_in, status_in
from pagesight.values.currency_marks import MARK
from pagesight.values.numbers import parse_number

_NUMBER = r"\d(?:[\d.,' ]*\d)?"
# A dash with spaces around it only parts a name from its price.
_SIGN = r"(?P<plus>[+＋] ?)|(?P<minus>(?<![\w])[-−–](?! )|(?<=[(\[])\s?[-−–] ?|− ?)"
_AMOUNT = re.compile(
    rf"(?:{_SIGN})?(?:(?P<before>{_NUMBER}) ?)?(?:{MARK.pattern})(?(before)| ?(?P<inner>[-+])?(?P<after>{_NUMBER}))"
)
_SIGNED = re.compile(rf"(?:{_SIGN})$")
_CAPTION_OF_A_SIGN = re.compile(r"(?<=\s)\w+: ?(?=[-+−])")
_SURCHARGE = (
    r"add(itional)?|(sur|up)charge|aufpreis|aufschlag|zuschlag|zzgl\.?|supplément|suplemento|supplemento|recargo"
    r"|acréscimo|adicional|meerprijs|toeslag|tillägg|tillegg|dopłata|příplatek|доплата"
)
# "Plus" and "Extra" also name sizes and models, so before an amount they count only where they begin a remark.
_WORDS_BEFORE = re.compile(
    rf"(?:(?P<plus>\b(?:{_SURCHARGE})|(?:(?<=[(\[])|(?<=[-–—,] ))(?:plus|extra)|加价|加價|加)"
    r"|\b(?P<minus>subtract|deduct|minus|abzgl\.?)"
    r"|\b(?:(?:you )?sav(?:e|ings?)|(?:sie )?sparen?|économisez|ahorra))[: ]*$",
    re.IGNORECASE,
)
_WORDS_AFTER = re.compile(
    rf" ?(?:(?P<plus>{_SURCHARGE}|extra|more|mehr|(?:en|de) plus|más|in più)|(?P<minus>less|weniger)|off|savings?)"
    r"(?= ?(?:[)\]]|$))",
    re.IGNORECASE,
)
_PERCENTAGE = re.compile(r"[(\[] ?(\+ ?\d{1,3}(?:[.,]\d\d?)?) ?% ?[)\]]")
_REMARK = re.compile(r"[(\[][^()\[\]]*[)\]]| [-–—|] [^-–—|]+$")
_COUNT = re.compile(r"(\d{1,6}) (?:left|remaining|übrig|restante?s?)|(?:stock|bestand|voorraad): ?(\d{1,6})", re.I)
_EMPTY_BRACKETS = re.compile(r" ?(?:\(\s*\)|\[\s*])")


class Label(NamedTuple):
    name: str
    price: Decimal | None = None
    surcharge: Decimal | None = None
    stock_status: str | None = None
    percentage: Decimal | None = None  # of the product's price, as a surcharge


class _Amount(NamedTuple):
    span: tuple[int, int]  # with its sign, or the words that stand for one
    price: Decimal | None = None
    surcharge: Decimal | None = None


def read_label(text: str) -> Label:
    """
    >>> read_label("Small (-$2.00)").surcharge, read_label("Small - $2.00").price, read_label("XL: sold out").name
    (Decimal('-2.00'), Decimal('2.00'), 'XL')
    """
    text = " ".join(text.split())
    amounts = [_amount_of(found) for found in _AMOUNT.finditer(text)] if any(map(str.isdecimal, text)) else []
    percentage = _PERCENTAGE.search(text)
    status = OUT_OF_STOCK if SOLD_OUT.is_in(text) else next(filter(None, map(_status_of, _REMARK.finditer(text))), None)
    first = next((one for one in amounts if (one.price, one.surcharge) != (None, None)), _Amount((0, 0)))
    name = _name_in(text, amounts) or text * (first.price is not None)  # a gift card is named by its amount
    share = Decimal(percentage[1].replace(" ", "").replace(",", ".")) if percentage else None
    return Label(name, first.price, first.surcharge, status, share)


def _amount_of(found: re.Match[str]) -> _Amount:
    """A saving is neither a price nor a surcharge."""
    text, (start, stop), value = found.string, found.span(), parse_number(found["after"] or found["before"])
    before, after = _WORDS_BEFORE.search(text, 0, start), _WORDS_AFTER.match(text, stop)
    span = before.start() if before else start, after.end() if after else stop
    said = [words for words in (found, before, after) if words]
    if value is not None and (found["inner"] == "-" or any(words["minus"] for words in said)):
        return _Amount(span, surcharge=-value)
    if found["inner"] or any(words["plus"] for words in said):
        return _Amount(span, surcharge=value)
    return _Amount(span, None if before or after else value)


def _status_of(remark: re.Match[str]) -> str | None:
    """An option that offers a notification cannot be bought now."""
    words = remark[0].strip("()[] -–—|")
    if count := _COUNT.fullmatch(words):
        return IN_STOCK if int(count[1] or count[2]) else OUT_OF_STOCK
    return OUT_OF_STOCK if notice_in(words) == "later" else status_in(words)


def _name_in(text: str, amounts: Sequence[_Amount]) -> str:
    for start, stop in reversed([amount.span for amount in amounts]):
        text = _CAPTION_OF_A_SIGN.sub("", text[: start + 1])[:-1] + text[stop:]
    text = _REMARK.sub(lambda remark: "" if _status_of(remark) else remark[0], _PERCENTAGE.sub("", text))
    return _EMPTY_BRACKETS.sub("", SOLD_OUT.removed_from(text)).rstrip("-–—:,/| ").strip()


def ends_in_a_sign(text: str) -> bool:
    """Whether an amount after this text is a surcharge."""
    return bool(_SIGNED.search(text))
