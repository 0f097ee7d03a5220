"""A day, in any language."""

import re

import numpy as np

from pagesight.fields.features.measures import count_alike, each
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import Parts
from pagesight.fields.types.value_type import Search, ValueType
from pagesight.page import RenderTree, has_tag
from pagesight.page.markup import canonical_address
from pagesight.ranking.table import Columns
from pagesight.values.dates import Date, DayOfAYear, dates, dates_without_years


def _parts(tree: RenderTree, search: Search) -> Parts:
    found: list[Date | DayOfAYear] = [*dates(tree), *(dates_without_years(tree) if search.is_wide else ())]
    return Parts.of_values(sorted(found, key=lambda date: date.span))


def _features(page: PageView, parts: Parts) -> Columns:
    found, whole = parts.values, {date.span for date in dates(page.tree)}
    days = each(lambda date: date.value.toordinal(), found)
    copies, earlier = count_alike(days)
    address = canonical_address(page.tree) or page.tree.url or ""
    _, line_start, first, last, line_stop, _ = page.words.reach(parts.spans)
    return {
        "earlier dates": np.searchsorted(np.sort(days), days),
        "later dates": len(days) - np.searchsorted(np.sort(days), days, "right"),
        "days after the previous": np.diff(days, prepend=days[:1]),
        "days before the next": np.diff(days, append=days[-1:]),
        "dates after the heading": np.cumsum(parts.nodes >= page.heading),
        "is a time element": has_tag(page.tree, "time")[page.element[parts.nodes]],
        "has its year": each(lambda date: date.span in whole, found),
        "is in the address": each(lambda date: bool(re.search(f"{date.value:%Y.?%m}", address)), found),
        "copies": copies,
        "earlier copies": earlier,
        "words before on the line": first - line_start,
        "words after on the line": line_stop - last,
    }


TYPE = ValueType(_parts, _features)
