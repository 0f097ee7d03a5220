"""Features of money and numbers: each amount by itself, beside its neighbours, and in sums with them."""

import re
from collections import Counter
from typing import Any

import numpy as np

from pagesight.candidates.displayed import Candidates
from pagesight.models.boosted.features.measures import Columns, count_alike, each
from pagesight.models.boosted.features.view import PageView
from pagesight.products.captions import CODE_CAPTION
from pagesight.products.qualifiers import caption_verdict, is_qualified
from pagesight.tree import css
from pagesight.values.ranges import joins_a_range

_PERCENT = re.compile(r"(\d{1,2}(?:[.,]\d+)?)\W?%|%\W?(\d{1,2})")
_TIMES = re.compile(r"(?<![\d.,])(\d{1,2}) ?(?:[x×]|[^\W\d]{4})")
_NEAR = 160  # characters
_QUALIFIED = ("not for everyone", "below the price for everyone", "above a price for some")
_CODE_BEFORE = re.compile(rf"(?:{CODE_CAPTION.pattern})\W{{0,4}}$")
_TAX_RATES = (50, 70, 77, 80, 81, 100, 150, 160, 180, 190, 200, 210, 220, 230, 240, 250, 270)  # in thousandths
_LONGEST_BLOCK, _MOST_CAPTIONED = 120, 150
_NEIGHBOURS = 3  # on each side


def of_amount(page: PageView, candidates: Candidates) -> Columns:
    found, text = candidates.amounts, page.flow.text
    values = each(lambda amount: float(amount.value), found)
    listed = values.tolist()
    marked = each(lambda amount: bool(amount.mark), found) > 0
    prices = [float(price) for price in page.declared.prices]
    copies, earlier = count_alike(values)
    after_heading = marked & (candidates.nodes >= page.heading)
    _, line_start, first, last, line_stop, _ = page.words.reach(candidates.spans)
    numbers = np.cumsum([0, *map(str.isdecimal, page.words.shown)])
    marks = Counter(amount.mark for amount in found)
    columns = {
        "value": np.log1p(values),
        "marked": marked,
        "mark's share": each(lambda amount: marks[amount.mark] * bool(amount.mark), found) / max(1, marked.sum()),
        "decimals": each(lambda amount: -int(amount.value.as_tuple().exponent), found),
        "declared": np.isin(values, prices) if prices else np.full(len(found), -1),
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
        columns[f"declared as a {fact.replace('_', ' ')}"] = np.isin(
            values, list(map(float, page.declared.amounts(fact)))
        )
    columns |= _beside(page, candidates, values, is_price) | _sums(page, candidates, values, is_price)
    return columns | _captions(page, candidates, values, is_price)


def _captions(page: PageView, candidates: Candidates, values: Any, is_price: Any) -> Columns:
    """What the words around each amount say of it, also on other lines, and what those around its neighbours say."""
    text, spans, priced = page.flow.text, candidates.spans.tolist(), np.flatnonzero(is_price)[:_MOST_CAPTIONED]
    verdicts = np.zeros(len(values))
    for place, index in enumerate(priced.tolist()):
        after_previous = spans[priced[place - 1]][1] if place else 0
        before_next = spans[priced[place + 1]][0] if place + 1 < len(priced) else len(text)
        verdicts[index] = _verdict(page, int(candidates.nodes[index]), spans[index], (after_previous, before_next))
    near = np.abs(candidates.spans[:, :1] - candidates.spans[priced, 0]) < _NEAR
    ratios = values[priced] / np.maximum(values[:, None], 0.01)
    higher, lower = near & (ratios > 1) & ~css.struck_through(page.tree)[candidates.nodes[priced]], near & (ratios < 1)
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
    after = (
        re.split(r"[(（][^)）]*$", after)[0] if stop + len(after) == limits[1] else after
    )  # that bracket is the next amount's
    block = span
    for outer in page.tree.ancestors(node):
        first, last = page.flow.span(outer)
        if first < limits[0] or last > limits[1] or last - first > _LONGEST_BLOCK:
            break
        block = [first, last]
    above = text[max(limits[0], start - 60) : start].rstrip().rpartition("\n")[2] if not before.strip() else ""
    captions = (after, before, text[block[0] : start], text[stop : block[1]], above if block == span else "")
    return next(filter(None, (caption_verdict(caption) for caption in captions if caption.strip())), 0)


def _is_taxed(ratios: Any) -> Any:
    """Whether a ratio is one plus a usual rate of tax."""
    return np.isin(np.round(1000 * (ratios - 1)), _TAX_RATES)


def _beside(page: PageView, candidates: Candidates, values: Any, is_price: Any) -> Columns:
    found, columns = candidates.amounts, {}
    # A reduced price stands beside a higher one, which is often struck through.
    priced = np.flatnonzero(is_price)
    struck = css.struck_through(page.tree)[candidates.nodes]
    for side, step in (("previous", -1), ("next", 0)):
        place = np.searchsorted(priced, np.arange(len(found)), side="left" if step else "right") + step
        exists = (place >= 0) & (place < len(priced))
        other = np.append(priced, 0)[np.where(exists, place, -1)]
        columns[f"against the {side}"] = np.where(exists, values / np.maximum(values[other], 0.01), -1)
        columns[f"gap to the {side}"] = np.where(
            exists, np.abs(candidates.spans[other, 0] - candidates.spans[:, 0]), 9999
        )
        columns[f"{side} is struck"] = exists & struck[other]
    return columns


def _sums(page: PageView, candidates: Candidates, values: Any, is_price: Any) -> Columns:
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
    text, spans, amount = page.flow.text, candidates.spans.tolist(), values.tolist()
    priced = np.flatnonzero(is_price).tolist()
    qualified, struck = columns["not for everyone"], css.struck_through(page.tree)[candidates.nodes]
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
