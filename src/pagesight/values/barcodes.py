"""Global Trade Item Numbers: EAN, UPC, JAN and ISBN-13."""

import re


def is_gtin(digits: str) -> bool:
    """
    >>> is_gtin("4006381333931"), is_gtin("4006381333932"), is_gtin("00000000")
    (True, False, False)
    """
    if not re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", digits) or not int(digits):
        return False
    return sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits))) % 10 == 0
