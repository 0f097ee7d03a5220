"""Numbers as any locale writes them."""

import re
from decimal import Decimal

# Arabic and full-width separators, and the apostrophes of Switzerland.
SEPARATORS = str.maketrans({"٫": ".", "٬": "'", "،": ",", "．": ".", "，": ",", "’": "'", "‘": "'", "´": "'"})


def parse_number(text: str, decimal_mark: str | None = None) -> Decimal | None:
    """Only a lone mark before three digits is ambiguous. It groups thousands unless it is the known `decimal_mark`.

    >>> [str(parse_number(text)) for text in ("1.299,50", "1,23,456.7", "2'340.50", "8 490", "١٢٫٥", "0.125", "1.299")]
    ['1299.50', '123456.7', '2340.50', '8490', '12.5', '0.125', '1299']
    >>> parse_number("1.299", decimal_mark="."), parse_number("25.12.2026")
    (Decimal('1.299'), None)
    """
    if text.isdecimal():
        return Decimal(text)
    if "٫" in text:
        decimal_mark = "."
    parts = re.split(r"([.,' ])", " ".join(text.translate(SEPARATORS).split()))
    groups, marks = parts[::2], parts[1::2]
    if not all(group.isdecimal() for group in groups):
        return None
    fraction = ""
    if marks and marks[-1] in ".," and marks.count(marks[-1]) == 1:
        groups_thousands = len(marks) == 1 and len(groups[1]) == 3 and len(groups[0]) <= 3 and int(groups[0]) > 0
        if not groups_thousands or marks[-1] == decimal_mark:
            fraction, _ = groups.pop(), marks.pop()
    elif len(marks) > 1 and len(groups[-1]) == 2 and len(groups[-2]) == 3:  # "1.299.00", as some shops write it
        fraction, _ = groups.pop(), marks.pop()
    # India groups in pairs above the first thousand.
    if marks and not (
        len(groups[-1]) == 3 and len(groups[0]) <= 3 and all(len(group) in (2, 3) for group in groups[1:])
    ):
        return None
    return Decimal("".join(groups) + (f".{fraction}" if fraction else ""))


def parse_machine_number(text: str) -> Decimal | None:
    """A number from markup, where the point should be the decimal mark but often is not.

    One that is negative, absurdly long or has an exponent is no price or rating.

    >>> parse_machine_number("12.500"), parse_machine_number("EUR 1.299,00"), parse_machine_number("")
    (Decimal('12.500'), Decimal('1299.00'), None)
    """
    found = re.search(r"\d(?:[\d.,' \xa0]{0,30}\d)?", text)
    if not found or text[: found.start()].strip() == "-" or re.match(r"\d|[eE][-+]?\d", text[found.end() :]):
        return None
    return parse_number(found[0], ".")


def parse_typed_amount(text: str) -> Decimal | None:
    """As a person types one, perhaps with its currency. A spreadsheet's error is none.

    >>> parse_typed_amount("1.299,50 €"), parse_typed_amount("$19.99"), parse_typed_amount("#DIV/0!")
    (Decimal('1299.50'), Decimal('19.99'), None)
    """
    found = re.fullmatch(r"[^\d#-]{0,5}?(\d(?:[\d.,' \xa0\u202f]*\d)?)\D{0,5}", text.strip())
    return parse_number(found[1]) if found and not text.strip().startswith("Err:") else None
