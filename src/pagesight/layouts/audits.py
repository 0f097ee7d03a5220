"""Whether a dearer reading bears a layout's out, and the count of how a run's pages were read."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from pagesight.record.keys import Field, PageType
from pagesight.record.result import Result
from pagesight.values import plain

BY_LAYOUT, BY_MODEL, IN_BROWSER = "layout", "model", "browser"
BY_FEED, UNCHANGED = "feed", "unchanged"
UNCHANGED_STATUS = 304
AGREED, DISAGREED, FAILED = "audits agreed", "audits disagreed", "audits failed"

_AUDITED = ("name", "price", "regular_price", "currency", "availability")


def differences(first: Result, second: Result, *, needs_items: bool) -> list[str]:
    """The names of what differs between two readings of a page."""
    if first.page_type != second.page_type:
        return ["page_type"]
    if first.page_type == PageType.LISTING:
        names = ("url", *_AUDITED * needs_items)
        items = [[_values(item.fields, names) for item in result.items] for result in (first, second)]
        onward = [result.next_page and result.next_page.value for result in (first, second)]
        return ["items"] * (items[0] != items[1]) + ["next_page"] * (onward[0] != onward[1])
    offers = [{(plain(one.name), one.price, one.availability) for one in result.variants} for result in (first, second)]
    differing = [name for name in _AUDITED if _values(first.fields, [name]) != _values(second.fields, [name])]
    return differing + ["variants"] * (offers[0] != offers[1])


def way_of(result: Result) -> str:
    if result.http_status == UNCHANGED_STATUS:
        return UNCHANGED
    return BY_LAYOUT if result.layout else IN_BROWSER if result.read_with == "browser" else BY_MODEL


def told(counts: Mapping[str, int]) -> str:
    """
    >>> told({BY_LAYOUT: 90, BY_MODEL: 7, IN_BROWSER: 0, AGREED: 4})
    'read 90 by layouts, 7 by the model and 0 in a browser; 4 of 4 audits agreed'
    """
    counts = Counter(counts)
    ways = f"read {counts[BY_LAYOUT]:,} by layouts, {counts[BY_MODEL]:,} by the model"
    ways += f" and {counts[IN_BROWSER]:,} in a browser"
    ways += f", took {counts[BY_FEED]:,} from the feed" * bool(counts[BY_FEED])
    ways += f", and {counts[UNCHANGED]:,} had not changed" * bool(counts[UNCHANGED])
    if not (audits := counts[AGREED] + counts[DISAGREED] + counts[FAILED]):
        return ways
    failed = f", {counts[FAILED]:,} could not be made" * bool(counts[FAILED])
    redone = f", {counts[DISAGREED]:,} had pages read again" * bool(counts[DISAGREED])
    return f"{ways}; {counts[AGREED]:,} of {audits:,} audit{'s' * (audits > 1)} agreed{redone}{failed}"


def _values(fields: Mapping[str, Field | None], names: Any) -> list[Any]:
    """A browser shows a name in the capitals that a style gives it."""
    values = [field.value if (field := fields.get(name)) else None for name in names]
    return ["".join(value.casefold().split()) if isinstance(value, str) else value for value in values]
