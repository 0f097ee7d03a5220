"""How each shop's runs went. A shop goes by its crawl's start, or where pages were listed, by its host."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pagesight.history.alerts.outbox import Notice
from pagesight.history.database import one
from pagesight.history.gathering import Gathering
from pagesight.history.ledger import Ledger
from pagesight.history.sightings import Outcome


class ShopRun(NamedTuple):
    subject: str
    products: int  # that it read
    gaps: tuple[str, ...]

    @property
    def notice(self) -> Notice:
        name, gaps = self.subject or "saved pages", "; ".join(self.gaps[:3])
        if not self.gaps:
            return Notice(None, f"The watch of {name} is complete again.")
        if not self.products:
            return Notice("failed", f"The watch of {name} has failed: {gaps}")
        return Notice("incomplete", f"The watch of {name} is incomplete: {gaps}")


@dataclass(frozen=True)
class Health:
    subject: str
    run: int  # its last
    last_run: str
    last_complete_run: str | None
    products: int  # that have not gone
    gaps: list[str] | None  # of its last run. A history of version 1 does not tell


def runs_of_listed_pages(gathering: Gathering, ledger: Ledger) -> list[ShopRun]:
    """A page of a product that has gone is no gap. One that has never shown a product is."""
    products, faults = Counter[str](gathering.unchanged()), defaultdict[str, Counter[str]](Counter)
    examples = {}
    for product, seen in gathering:
        has_gone = (
            product and seen.outcome != Outcome.UNREAD and (seen.outcome == Outcome.GONE or ledger.is_gone(product))
        )
        products[seen.shop] += seen.outcome == Outcome.PRODUCT
        if (seen.outcome != Outcome.PRODUCT or seen.failure) and not has_gone:
            fault = f"failed with {seen.failure}" if seen.failure else "showed no product"
            faults[seen.shop][fault] += 1
            examples[seen.shop, fault] = seen.url

    def gaps(shop: str) -> Iterable[str]:
        for fault, count in faults[shop].most_common():
            yield f"{count:,} page{'s' * (count > 1)} {fault}, such as {examples[shop, fault]}"

    return [ShopRun(shop, count, tuple(gaps(shop))) for shop, count in sorted(products.items())]


def with_warnings(database: sqlite3.Connection, run: ShopRun, warnings: Mapping[str, str]) -> ShopRun:
    """`warnings` are by host."""
    asking = "SELECT 1 FROM products WHERE found_from = ? AND shop = ?"
    its = (text for shop, text in warnings.items() if shop == run.subject or one(database, asking, run.subject, shop))
    return run._replace(gaps=(*its, *run.gaps))


def write_health(database: sqlite3.Connection, run: int, shops: Sequence[ShopRun]) -> None:
    rows = ((shop.subject, run, json.dumps(shop.gaps)) for shop in shops)
    database.executemany("REPLACE INTO health VALUES (?, ?, ?)", rows)


def read_health(database: sqlite3.Connection) -> list[Health]:
    """Those with gaps come first."""
    counts = Counter[str]()
    for column in ("found_from", "shop"):
        counts.update(dict(database.execute(f"SELECT {column}, count(*) FROM products WHERE NOT is_gone GROUP BY 1")))
    shops: dict[str, Health] = {}
    asking = "SELECT subject, run, finished_at, gaps FROM health JOIN runs ON id = run WHERE finished_at IS NOT NULL"
    for subject, run, at, gaps in database.execute(f"{asking} ORDER BY run"):
        shop = Health(subject, run, at, at, counts[subject], gaps and json.loads(gaps))
        if shop.gaps != []:
            shop = replace(shop, last_complete_run=shops[subject].last_complete_run if subject in shops else None)
        shops[subject] = shop
    return sorted(shops.values(), key=lambda shop: (not shop.gaps, shop.subject))
