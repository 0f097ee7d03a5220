"""An amount of money: each by itself, beside its neighbours, and in sums with them."""

import re
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from pagesight.fields.features.conditions import condition_features
from pagesight.fields.features.measures import count_alike, each
from pagesight.fields.features.nodes import node_features
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import Parts
from pagesight.fields.product.sku import CODE_CAPTION
from pagesight.fields.types.value_type import Search, ValueType
from pagesight.page import Flow, RenderTree, css
from pagesight.ranking.table import Columns
from pagesight.values.amounts import Amount, amounts
from pagesight.values.free import free_prices
from pagesight.values.qualifiers import caption_verdict, is_qualified
from pagesight.values.ranges import joins_a_range

_PERCENT = re.compile(r"(\d{1,2}(?:[.,]\d+)?)\W?%|%\W?(\d{1,2})")
_TIMES = re.compile(r"(?<![\d.,])(\d{1,2}) ?(?:[x×]|[^\W\d]{4})")
_TOUCHES_BEFORE, _TOUCHES_AFTER = re.compile("[A-Za-z#%]"), re.compile(" ?%|[A-Za-z]")
_LONGEST_UNMARKED = 30  # a number with no currency is a price only in a short text
_NEAR = 160  # characters
_QUALIFIED = ("not for everyone", "below the price for everyone", "above a price for some")
_CODE_BEFORE = re.compile(rf"(?:{CODE_CAPTION.pattern})\W{{0,4}}$")
_TAX_RATES = (50, 70, 77, 80, 81, 100, 150, 160, 180, 190, 200, 210, 220, 230, 240, 250, 270)  # in thousandths
_LONGEST_BLOCK, _MOST_CAPTIONED = 120, 150
_OF_DIGITS = ("font size", "weight", "struck", "redness", "lightness")
_NEIGHBOURS = 3  # on each side


def _parts(tree: RenderTree, search: Search) -> Parts:
    flow = Flow.of(tree)
    found = [amount for amount in amounts(tree) if amount.value and (amount.mark or _stands_alone(flow, amount))]
    if search.is_wide:
        zeros = (amount for amount in amounts(tree) if amount.mark and not amount.value)
        found = sorted([*found, *zeros, *free_prices(tree)], key=lambda amount: amount.span)
    return Parts.of_values(found)


def _stands_alone(flow: Flow, amount: Amount) -> bool:
    start, stop = amount.digits
    node = flow.node_at(start)
    if flow.stop[node] - flow.start[node] > _LONGEST_UNMARKED or amount.value >= 10**9:
        return False
    return not (_TOUCHES_BEFORE.match(flow.text, max(0, start - 1), start) or _TOUCHES_AFTER.match(flow.text, stop))


def _quick_features(page: PageView, parts: Parts) -> Columns:
    declared_prices = set(page.declared.prices)
    return {
        "marked": each(bool, map(attrgetter("mark"), parts.values)),
        "declared": each(declared_prices.__contains__, map(attrgetter("value"), parts.values)),
    }


def amount_features(page: PageView, parts: Parts) -> Columns:
    found, text = parts.values, page.flow.text
    values = each(lambda amount: float(amount.value), found)
    listed = values.tolist()
    marked = each(lambda amount: bool(amount.mark), found) > 0
    prices = [float(price) for price in page.declared.prices]
    copies, earlier = count_alike(values)
    after_heading = marked & (parts.nodes >= page.heading)
    _, line_start, first, last, line_stop, _ = page.words.reach(parts.spans)
    numbers = page.words.numbers_before
    marks = Counter(amount.mark for amount in found)
    columns = {
        "value": np.log1p(values),
        "marked": marked,
        "mark's share": each(lambda amount: marks[amount.mark] * bool(amount.mark), found) / max(1, marked.sum()),
        "decimals": each(lambda amount: -int(amount.value.as_tuple().exponent), found),
        "declared": _are_among(values, prices) if prices else np.full(len(found), -1),
        "against the declared": values / prices[0] if prices and prices[0] else np.full(len(found), -1),
        "copies": copies,
        "earlier copies": earlier,
        "prices on the page": np.full(len(found), marked.sum()),
        "prices after the heading": np.cumsum(after_heading),
        "starts a line": each(lambda amount: text[amount.span[0] - 1 : amount.span[0]] in "\n", found),
        "ends a line": each(lambda amount: text[amount.span[1] : amount.span[1] + 1] in "\n", found),
        "against the highest nearby": each(
            lambda n: values[n] / max(0.01, *listed[max(0, n - 2) : n + 3]), range(len(found))
        ),
        "numbers before on the line": numbers[first] - numbers[line_start],
        "numbers after on the line": numbers[line_stop] - numbers[last],
        "words on the line": line_stop - line_start,
        "dash before": each(
            lambda amount: bool(re.search(r"[-–—+x×]\W?$", text[max(0, amount.span[0] - 2) : amount.span[0]])),
            found,
        ),
        "dash after": each(
            lambda amount: bool(re.match(r"\W?[-–—~]", text[amount.span[1] : amount.span[1] + 2])), found
        ),
        "slash after": each(lambda amount: "/" in text[amount.span[1] : amount.span[1] + 3], found),
    }
    is_price = marked | (columns["decimals"] == 2)
    for fact in ("regular_price", "restricted_price"):
        columns[f"declared as a {fact.replace('_', ' ')}"] = _are_among(
            values, list(map(float, page.declared.amounts(fact)))
        )
    columns |= _beside(page, parts, values, is_price) | _sums(page, parts, values, is_price)
    return columns | _captions(page, parts, values, is_price)


def _features(page: PageView, parts: Parts) -> Columns:
    """A split price has the look of its whole part, not of the element around it."""
    digits = [page.flow.node_at(amount.digits[0]) for amount in parts.values]
    looks = node_features(page.tree).take(np.array(digits, dtype=np.intp))
    columns = {name: looks.column(name) for name in _OF_DIGITS} | amount_features(page, parts)
    return columns | condition_features(page.tree, parts.values, columns)


def _captions(page: PageView, parts: Parts, values: Any, is_price: Any) -> Columns:
    """What the words around each amount say of it, also on other lines, and what those around its neighbours say."""
    text, spans, priced = page.flow.text, parts.spans.tolist(), np.flatnonzero(is_price)[:_MOST_CAPTIONED]
    verdicts = np.zeros(len(values))
    for place, index in enumerate(priced.tolist()):
        after_previous = spans[priced[place - 1]][1] if place else 0
        before_next = spans[priced[place + 1]][0] if place + 1 < len(priced) else len(text)
        verdicts[index] = _verdict(page, int(parts.nodes[index]), spans[index], (after_previous, before_next))
    near = np.abs(parts.spans[:, :1] - parts.spans[priced, 0]) < _NEAR
    ratios = values[priced] / np.maximum(values[:, None], 0.01)
    higher, lower = near & (ratios > 1) & ~css.struck_through(page.tree)[parts.nodes[priced]], near & (ratios < 1)
    before = [text[max(0, start - 30) : start].lower() for start, _ in spans]
    return {
        "its caption": verdicts,
        "best caption of a higher amount": np.where(higher, verdicts[priced], -2).max(axis=1, initial=-2),
        "worst caption of a lower amount": np.where(lower, verdicts[priced], 2).min(axis=1, initial=2),
        "a tax away from another": np.sign(
            near * (_is_taxed(ratios).astype(int) - _is_taxed(1 / np.maximum(ratios, 1e-9)))
        ).sum(axis=1),
        "after a code's caption": each(
            lambda index: not is_price[index] and bool(_CODE_BEFORE.search(before[index])), range(len(spans))
        ),
    }


def _verdict(page: PageView, node: int, span: list[int], limits: tuple[int, int]) -> int:
    """Of the nearest words that have one: on its line, and then in the largest short element with no other price."""
    text, (start, stop) = page.flow.text, span
    before, after = (
        text[max(limits[0], start - 40) : start].rpartition("\n")[2],
        text[stop : min(limits[1], stop + 40)].partition("\n")[0],
    )
    if stop + len(after) == limits[1]:
        after = re.split(r"[(（][^)）]*$", after)[0]  # that bracket is the next amount's
    block = span
    for outer in page.tree.ancestors(node):
        first, last = page.flow.span(outer)
        if first < limits[0] or last > limits[1] or last - first > _LONGEST_BLOCK:
            break
        block = [first, last]
    above = text[max(limits[0], start - 60) : start].rstrip().rpartition("\n")[2] if not before.strip() else ""
    captions = (after, before, text[block[0] : start], text[stop : block[1]], above if block == span else "")
    return next(filter(None, (caption_verdict(caption) for caption in captions if caption.strip())), 0)


def _are_among(values: Any, wanted: Sequence[float]) -> Any:
    """For a few values, `np.isin` takes ten times as long."""
    return (values[..., None] == np.array(wanted)).any(axis=-1)


def _is_taxed(ratios: Any) -> Any:
    """Whether a ratio is one plus a usual rate of tax."""
    return _are_among(np.round(1000 * (ratios - 1)), _TAX_RATES)


def _beside(page: PageView, parts: Parts, values: Any, is_price: Any) -> Columns:
    found, columns = parts.values, {}
    # A reduced price stands beside a higher one, which is often struck through.
    priced = np.flatnonzero(is_price)
    struck = css.struck_through(page.tree)[parts.nodes]
    for side, step in (("previous", -1), ("next", 0)):
        place = np.searchsorted(priced, np.arange(len(found)), side="left" if step else "right") + step
        exists = (place >= 0) & (place < len(priced))
        other = np.append(priced, 0)[np.where(exists, place, -1)]
        columns[f"against the {side}"] = np.where(exists, values / np.maximum(values[other], 0.01), -1)
        columns[f"gap to the {side}"] = np.where(exists, np.abs(parts.spans[other, 0] - parts.spans[:, 0]), 9999)
        columns[f"{side} is struck"] = exists & struck[other]
    return columns


def _sums(page: PageView, parts: Parts, values: Any, is_price: Any) -> Columns:
    """Arithmetic holds in every language and without CSS: was less saving is now, and instalments add up to a price."""
    names = (
        "nearness to a lower amount",
        "nearness to a higher amount",
        "before a reduction",
        "after a reduction",
        "a saving",
    )
    columns = {
        name: np.zeros(len(values))
        for name in (*names, "an instalment", "paid in instalments", "end of a range", *_QUALIFIED)
    }
    text, spans, amount = page.flow.text, parts.spans.tolist(), values.tolist()
    priced = np.flatnonzero(is_price).tolist()
    qualified, struck = columns["not for everyone"], css.struck_through(page.tree)[parts.nodes]
    qualified[priced] = [is_qualified(text, spans[this]) for this in priced]
    for place, this in enumerate(priced):
        start, stop = spans[this]
        around = priced[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
        near = [other for other in around if abs(spans[other][0] - start) < _NEAR]
        if not (lower := [other for other in near if 0 < amount[other] < amount[this]]):
            continue
        context = text[max(0, start - _NEAR // 2) : stop + _NEAR]
        percents = [float((found[1] or found[2]).replace(",", ".")) for found in _PERCENT.finditer(context)]
        for other in lower:
            between = text[min(stop, spans[other][1]) : max(start, spans[other][0])]
            if other < this and joins_a_range(between):
                columns["end of a range"][[other, this]] = -1, 1
            elif len(between) < 25 and amount[other] > 0.15 * amount[this]:
                columns["nearness to a lower amount"][this] = columns["nearness to a higher amount"][other] = 25 - len(
                    between
                )
            if qualified[other] and not (qualified[this] or struck[this]):
                columns["below the price for everyone"][other] = columns["above a price for some"][this] = 1
            saved = amount[this] - amount[other]
            savings = [third for third in lower if third != other and abs(amount[third] - saved) < 0.011]
            is_stated = any(abs(100 * saved / amount[this] - percent) < 1 for percent in percents)
            if is_stated or (savings and other < savings[0]):
                columns["before a reduction"][this] = columns["after a reduction"][other] = 1 + is_stated
                columns["a saving"][savings] = 1
            times = _TIMES.findall(text, max(0, spans[other][0] - 30), spans[other][1] + 30)
            if any(int(count) > 2 and abs(int(count) * amount[other] / amount[this] - 1) < 0.005 for count in times):
                columns["paid in instalments"][this] = columns["an instalment"][other] = 1
    return columns


TYPE = ValueType(_parts, _features, _quick_features, lambda _, parts: [amount.value for amount in parts.values])
