"""What changed."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import starmap
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.history.database import one, reading_history
from pagesight.record.keys import as_json

_CHANGES = """
SELECT kind, url, name, variant, before, after, currency, at, product
FROM changes JOIN products ON products.id = product JOIN runs ON runs.id = run WHERE finished_at IS NOT NULL AND
"""


@dataclass(frozen=True)
class Change:
    kind: str  # new, price, availability, gone or back
    url: str
    name: str | None
    variant: str | None
    before: Decimal | str | None
    after: Decimal | str | None  # for new and back, the lowest price
    currency: str | None
    at: str
    product: int  # its id in the history

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)


def changes(history: str | os.PathLike[str], since: str | date | None = None) -> list[Change]:
    """Those that the last run found, or all since a day or a time. Without a time zone, that is in UTC."""
    with reading_history(Path(history)) as database:
        return list(read_changes(database, since))


def read_changes(database: sqlite3.Connection, since: str | date | None) -> Iterator[Change]:
    if since is None:
        rows = database.execute(f"{_CHANGES} run = (SELECT max(id) FROM runs) ORDER BY changes.id")
    else:
        rows = database.execute(f"{_CHANGES} at >= ? ORDER BY at, changes.id", [_moment(since)])
    return _typed(rows)


def last_changes_of_each_shop(database: sqlite3.Connection) -> Iterator[Change]:
    last = "SELECT subject, max(run) FROM health JOIN runs ON id = run WHERE finished_at IS NOT NULL GROUP BY subject"
    condition = "run IN (SELECT run FROM last) AND ((found_from, run) IN last OR (shop, run) IN last)"
    return _typed(database.execute(f"WITH last (subject, run) AS ({last}) {_CHANGES} {condition} ORDER BY changes.id"))


def last_runs_warnings(database: sqlite3.Connection) -> list[str]:
    run, finished = database.execute("SELECT id, finished_at FROM runs ORDER BY id DESC").fetchone() or (0, True)
    warnings = [message for (message,) in database.execute("SELECT message FROM warnings WHERE run = ?", [run])]
    if not finished:
        warnings = ["The last run has not finished. What it saw will count with the next one."]
    if waiting := one(database, "SELECT count(*) FROM alerts"):
        warnings.append(f"Alerts that have not been sent: {waiting:,}. `pagesight alerts` shows them.")
    return warnings


def _typed(rows: Iterable[tuple[Any, ...]]) -> Iterator[Change]:
    for change in starmap(Change, rows):
        if change.kind == "availability":
            yield change
        else:
            before, after = (price and Decimal(price) for price in (change.before, change.after))
            yield replace(change, before=before, after=after)


def _moment(since: str | date) -> str:
    try:
        moment = datetime.fromisoformat(str(since).strip())
    except ValueError:
        raise PagesightError(f"A date must be like 2027-03-04 or 2027-03-04T18:00, not {since!r}.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
