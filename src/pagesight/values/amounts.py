"""Every amount in a page's running text, also where it is split over several elements."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from pagesight.page import SEAM, Flow, RenderTree, Span
from pagesight.page.css import font_sizes, struck_through
from pagesight.page.tree import per_tree
from pagesight.values.currency_marks import MARK, THREE_DECIMALS, could_end_with_a_mark, currencies_of
from pagesight.values.numbers import SEPARATORS, parse_number

_GAPS = f" \n{SEAM}"
_DIGITS = re.compile(r"\d+")
_CONTINUES = re.compile(rf"{SEAM}?[.,]{SEAM}?\d|[ {SEAM}]?%")
_NO_CENTS = re.compile(rf"{SEAM}?(?:[.,]{SEAM}?[-–—]{{1,2}})?{SEAM}?\*?")  # "29,-", and a footnote's star
_NO_WHOLE_PART = re.compile(
    rf"(?<![^\s$€£{SEAM}])(?<![^\W]{SEAM})(?P<lead>(?:[-–—]{SEAM}?[.,]|(?<=[$€£])[.,]){SEAM}?)$"
)
_LONE_POINT = re.compile(r"\s\.\d{2,3}(?![.,]?\d)")
_CENTS_CLASS = re.compile("cent(?!er|re)|fraction|decimal|penn|pence", re.IGNORECASE)
_MYRIADS = {"万": 10_000, "萬": 10_000, "만": 10_000}
_THOUSANDS = re.compile(r"[kK](?![^\W\d])")  # "£45k"
_LONGEST_NUMBER = 24  # characters
_REACH = 10  # characters from the digits, within which a currency's mark lies


class Amount(NamedTuple):
    value: Decimal
    mark: str  # the currency as written, or empty
    span: Span  # of the digits and the mark
    digits: Span
    node: int  # the smallest that holds the span


@per_tree
def amounts(tree: RenderTree) -> list[Amount]:
    return _Scanner(tree).scan()


def amounts_in(tree: RenderTree, span: Span) -> list[Amount]:
    """Those whose digits overlap a range."""
    found = amounts(tree)
    first = bisect_right(found, span[0], key=lambda amount: amount.digits[1])
    return found[first : bisect_left(found, span[1], key=lambda amount: amount.digits[0])]


def amount_in(tree: RenderTree, span: Span) -> Amount | None:
    """Of several amounts in a range, the first that has a currency and is not struck through."""
    inside = amounts_in(tree, span)
    return min(inside, key=lambda amount: (not amount.mark, struck_through(tree)[amount.node]), default=None)


@dataclass(slots=True)
class _Number:
    start: int
    stop: int
    written: str  # with the gaps between elements closed
    mark: Span | None = None
    has_cents: bool = False


class _Scanner:
    def __init__(self, tree: RenderTree):
        self.tree = tree
        self.flow = Flow.of(tree)
        self.text = self.flow.text

    def scan(self) -> list[Amount]:
        numbers: list[_Number] = []
        for run in _DIGITS.finditer(self.text):
            if not (numbers and run.start() - numbers[-1].stop <= 5 and self._extend(numbers[-1], run)):
                numbers.append(self._start(run))
        numbers = [number for number in numbers if len(number.written) <= _LONGEST_NUMBER]
        taken = 0
        for number in numbers:
            number.mark = number.mark or self._mark(number, taken)
            taken = max(number.stop, number.mark[1] if number.mark else 0)

        # Prices with two decimals show which mark this page uses for them.
        shown = Counter(
            n.written[-3] for n in numbers if n.mark and not n.has_cents and re.search(r"[.,]\d\d$", n.written)
        )
        decimal_mark = next(iter(shown)) if len(shown) == 1 and shown.total() > 2 else None
        grouping = any(n.mark and n.written.count(decimal_mark) > 1 for n in numbers) if decimal_mark else False
        return [amount for number in numbers if (amount := self._amount(number, None if grouping else decimal_mark))]

    def _start(self, run: re.Match[str]) -> _Number:
        """Cents may stand without a zero before them, as in "-,79", "$.99" and ".750 KD"."""
        lead = _NO_WHOLE_PART.search(self.text, max(0, run.start() - 5), run.start()) if len(run[0]) == 2 else None
        if lead and not _CONTINUES.match(self.text, run.end()):
            return _Number(lead.start("lead"), run.end(), f"0{run[0]}", has_cents=True)
        if _LONE_POINT.match(self.text, max(0, run.start() - 2)) and _mark_after(self._after(run.end())):
            return _Number(run.start() - 1, run.end(), f"0.{run[0]}")
        return _Number(run.start(), run.end(), run[0])

    def _amount(self, number: _Number, decimal_mark: str | None) -> Amount | None:
        mark = self.text[slice(*number.mark)] if number.mark else ""
        if mark and THREE_DECIMALS.intersection(currencies_of(mark)[:1]):
            decimal_mark = next((sign for sign in reversed(number.written) if sign in ".,"), None)
        elif number.written.endswith("000"):
            decimal_mark = None  # nobody writes a round price with three decimals
        if number.has_cents:
            whole, cents = number.written[:-2], number.written[-2:]
            value = parse_number(f"{re.sub(r'[^0-9]', '', str(parse_number(whole)))}.{cents}")
        else:
            value = parse_number(number.written, decimal_mark)
        if value is None:
            return None
        if mark and (factor := _MYRIADS.get(self.text[number.stop : number.stop + 1])):
            value = Decimal(int(value * factor))
        elif mark and _THOUSANDS.match(self.text, number.stop):
            value = Decimal(int(value * 1000))
        digits = number.start, number.stop
        span = (min(number.start, number.mark[0]), max(number.stop, number.mark[1])) if number.mark else digits
        if self.flow.stop[node := self.flow.node_at(span[0])] < span[1]:
            node = self.tree.common_ancestor(node, self.flow.node_at(span[1] - 1))
        return Amount(value, mark, span, digits, node)

    def _extend(self, number: _Number, run: re.Match[str]) -> bool:
        """Adds a run of digits to the number before it, if a reader would."""
        gap = self.text[number.stop : run.start()]
        sign = gap.strip(_GAPS)
        if number.has_cents:
            return False
        is_separator = sign.translate(SEPARATORS) in (".", ",", "'")
        if is_separator and gap.strip(SEAM) == sign:
            number.written += sign + run[0]
        elif not sign and self._is_next_group(number, run, gap):
            number.written += " " + run[0]
        elif (
            gap == SEAM
            and len(run[0]) == 1
            and self._is_lone_digit(number.stop - 1)
            and self._is_lone_digit(run.start())
        ):
            number.written += run[0]  # a counter that rolls each digit apart
        elif self._is_cents(number, run, gap, is_separator):
            if sign and not is_separator:
                number.mark = (number.stop + gap.index(sign), number.stop + gap.index(sign) + len(sign))
            number.written += run[0]
            number.has_cents = True
        else:
            return False
        number.stop = run.end()
        return True

    def _is_lone_digit(self, offset: int) -> bool:
        return self.flow.span(self.flow.node_at(offset)) == (offset, offset + 1)

    def _is_next_group(self, number: _Number, run: re.Match[str], gap: str) -> bool:
        if len(run[0]) != 3 or gap == "\n" or not re.fullmatch(r"(?!0)\d{1,3}( \d{3})*", number.written):
            return False
        before, after = self.flow.node_at(number.stop - 1), self.flow.node_at(run.start())
        looks = (font_sizes(self.tree), struck_through(self.tree))
        # Two whole prices may stand side by side, so across elements the first must be short of a price.
        is_part = before == after or (len(number.written) < 3 and self._are_close(before, after))
        return is_part and all(look[before] == look[after] for look in looks)

    def _is_cents(self, number: _Number, run: re.Match[str], gap: str, after_separator: bool) -> bool:
        if len(run[0]) != 2 or _CONTINUES.match(self.text, run.end()):
            return False
        whole = parse_number(number.written)
        if whole is None or whole.as_tuple().exponent != 0:
            return False
        sign = gap.strip(_GAPS)
        if sign and not after_separator:  # "379€99", but not "€379 €99" or "379 € 99 €"
            line = self._before(number.start).rpartition("\n")[2], self._after(run.end()).partition("\n")[0]
            marked = _mark_before(line[0]) or _mark_after(line[1])
            if sign not in ("€", "$", "£") or marked:
                return False
            if gap == sign:
                return True
        before, after = self.flow.node_at(number.stop - 1), self.flow.node_at(run.start())
        rest = MARK.sub("", self.flow.text_of(after)).strip(" .,*")
        if before == after or not self._are_close(before, after):
            return False
        if after_separator:
            return rest.startswith(run[0])
        if rest != run[0] or struck_through(self.tree)[before] != struck_through(self.tree)[after]:
            return False
        sizes, element = font_sizes(self.tree), self.tree.element_of(after)
        named = self.tree.tag[element] == "sup" or _CENTS_CLASS.search(self.tree.attributes[element].get("class", ""))
        is_smaller = sizes[after] < 0.9 * sizes[before] and self._are_side_by_side(before, after)
        return not gap.strip(f"{SEAM}€$£") or is_smaller or bool(named)

    def _are_side_by_side(self, before: int, after: int) -> bool:
        (left, top, width, height), (x, y, _, cents_height) = self.tree.box[[before, after]]
        return bool(top < y + cents_height / 2 < top + height + 2 and abs(x - left - width) < height / 2)

    def _are_close(self, before: int, after: int) -> bool:
        depth = self.tree.depth
        return bool(max(depth[before], depth[after]) - depth[self.tree.common_ancestor(before, after)] <= 3)

    def _before(self, offset: int, limit: int = 0) -> str:
        return self.text[max(limit, offset - _REACH) : offset]

    def _after(self, offset: int) -> str:
        return self.text[offset : offset + _REACH + 4]

    def _mark(self, number: _Number, taken: int) -> Span | None:
        """The nearer of the marks on either side; a code after the number settles a sign before it, as in "$5 CAD"."""
        options = []
        window = self._before(number.start)
        if (found := _mark_before(window)) and (shift := number.start - len(window)) + found[0] >= taken:
            span = (shift + found[0], shift + found[1])
            if not self._is_in_a_code(span, number):
                options.append((self._distance(span, self.text[span[1] : number.start]), span))
        if found := _mark_after(self._after(number.stop)):
            span = (number.stop + found[0], number.stop + found[1])
            distance = self._distance(span, self.text[number.stop : span[0]])
            mark, following = self.text[slice(*span)], self.text[span[1] : span[1] + 2]
            nearer_next = following[1:].isdecimal() and self._distance(span, following[0]) < distance
            shares_node = self.flow.node_at(span[0]) == self.flow.node_at(number.stop - 1)
            opens_next = following[:1].isdecimal() or (nearer_next and not shares_node)
            if options and distance < 3 and not opens_next and mark in currencies_of(self.text[slice(*options[0][1])]):
                return span
            if not opens_next:
                options.append((distance, span))
        distance, nearest = min(options, default=(0, None))
        return nearest if distance < 4 else None

    def _is_in_a_code(self, mark: Span, number: _Number) -> bool:
        """The "R" of "EP-R8" or "R5AC" is no rand."""
        if mark != (number.start - 1, number.start) or not self.text[mark[0]].isalpha():
            return False
        before, after = self.text[max(0, mark[0] - 2) : mark[0]], self.text[number.stop : number.stop + 2]
        return bool(re.fullmatch(r"[A-Z0-9]-", before) or re.match(r"-?[A-Z]", after))

    def _distance(self, mark: Span, gap: str) -> int:
        """From touching to too far. On another line, only a mark with an element of its own counts."""
        if "\n" in gap:
            return 3 if self.flow.span(self.flow.node_at(mark[0])) == mark else 4
        return 2 if " " in gap else 1 if SEAM in gap else 0


@lru_cache(maxsize=4096)
def _mark_before(text: str) -> Span | None:
    end = len(text.rstrip(_GAPS))
    if not could_end_with_a_mark(text[:end]):
        return None
    return next((found.span() for found in MARK.finditer(text, 0, end) if found.end() == end), None)


@lru_cache(maxsize=4096)
def _mark_after(text: str) -> Span | None:
    skipped = _NO_CENTS.match(text)
    start = len(text) - len(text[skipped.end() if skipped else 0 :].lstrip(_GAPS + "".join(_MYRIADS)))
    found = MARK.match(text, start)
    return found.span() if found and found[0] != "R" else None
