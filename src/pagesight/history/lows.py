"""Whether a price is the lowest in a while."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise

_DAYS = 30


def lowest(prices: Sequence[tuple[str, str, str | None]]) -> str | None:
    """Of the last of an offer's prices, each with its start and its currency. It must be below all the others.

    >>> earlier = [("2027-01-01T06:00:00Z", "30", "USD"), ("2027-01-10T06:00:00Z", "50", "USD")]
    >>> [lowest([*earlier, (f"2027-{day}T06:00:00Z", "40", "USD")]) for day in ("02-01", "03-01")]
    [None, 'lowest in 30 days']
    """
    if len(prices := [entry for entry in prices if entry[2] in (None, prices[-1][2])]) < 2:
        return None
    since, price, _ = prices[-1]
    ends = [until for (_, other, _), (until, _, _) in pairwise(prices) if Decimal(other) <= Decimal(price)]
    if not ends:
        return "lowest ever"
    has_been_long = datetime.fromisoformat(since) - datetime.fromisoformat(ends[-1]) >= timedelta(days=_DAYS)
    return f"lowest in {_DAYS} days" if has_been_long else None
