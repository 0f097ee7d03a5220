"""What an option's label says besides its name: a price, a surcharge, or that it is sold out."""

import re
from decimal import Decimal
from typing import NamedTuple

from pagesight.products.stock_words import OUT_OF_STOCK, SOLD_OUT, status_in
from pagesight.values.currency_marks import MARK
from pagesight.values.numbers import parse_number

_NUMBER = r"\d(?:[\d.,' ]*\d)?"
# A dash with spaces around it only parts a name from its price.
_SIGN = r"(?P<plus>[+＋] ?)|(?P<minus>(?<![\w])[-−–](?! )|(?<=[(\[])\s?[-−–] ?|− ?)"
_AMOUNT = re.compile(
    rf"(?:{_SIGN})?(?:(?P<before>{_NUMBER}) ?)?(?:{MARK.pattern})(?(before)| ?(?P<inner>[-+])?(?P<after>{_NUMBER}))"
)
_SIGNED = re.compile(rf"(?:{_SIGN})$")
_PRICE_CAPTION = re.compile(r"(?<=\s)\w+: ?(?=[-+−])|\b(surcharge|aufpreis|supplément|suplemento|meerprijs)\b:?", re.I)
_REMARK = re.compile(r"[(\[][^()\[\]]*[)\]]| [-–—|] [^-–—|]+$")


class Label(NamedTuple):
    name: str
    price: Decimal | None = None
    surcharge: Decimal | None = None
    stock_status: str | None = None


def read_label(text: str) -> Label:
    """
    >>> read_label("Small (-$2.00)").surcharge, read_label("Small - $2.00").price, read_label("XL: sold out").name
    (Decimal('-2.00'), Decimal('2.00'), 'XL')
    """
    text = " ".join(text.split())
    amount = _AMOUNT.search(text) if any(map(str.isdecimal, text)) else None
    value = parse_number(amount["after"] or amount["before"]) if amount else None
    sign = amount and (amount["inner"] or ("+" if amount["plus"] else "-" if amount["minus"] else ""))
    remarks = {found[0]: status_in(found[0].strip("()[] -–—|")) for found in _REMARK.finditer(text)}
    status = OUT_OF_STOCK if SOLD_OUT.is_in(text) else next(filter(None, remarks.values()), None)
    name = _REMARK.sub(lambda found: "" if remarks[found[0]] else found[0], text)
    name = SOLD_OUT.removed_from(_AMOUNT.sub("", _PRICE_CAPTION.sub("", name)) if amount else name)
    name = re.sub(r"(?:\(\s*\)|\[\s*]|[-–—:,/|\s])+$", "", name).strip()
    if sign and value is not None:
        return Label(name, None, value if sign == "+" else -value, status)
    return Label(name or text * (value is not None), value, None, status)  # a gift card is named by its amount


def ends_in_a_sign(text: str) -> bool:
    """Whether an amount after this text is a surcharge."""
    return bool(_SIGNED.search(text))
