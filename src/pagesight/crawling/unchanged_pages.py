"""Products' pages as they were last read, with the validators by which a shop can say that one has not changed."""

import json
import sqlite3
import zlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from pagesight.crawling.visit import Bearings, Kind, Lead, Visit
from pagesight.fetching.responses import now
from pagesight.layouts.audits import UNCHANGED_STATUS
from pagesight.layouts.guide import Guide
from pagesight.output.jsonl import json_line
from pagesight.record.keys import PageType
from pagesight.record.result import Result, result_from
from pagesight.record.schema import Schema

TABLES = """
CREATE TABLE unchanged_pages (key TEXT PRIMARY KEY, reader TEXT, at TEXT, heading TEXT, visit BLOB);
CREATE TABLE false_validators (site TEXT PRIMARY KEY);
"""

_LIFETIME = timedelta(days=7)  # after which a page is read in full, which finds out a shop whose word is false


class UnchangedPages:
    def __init__(self, database: sqlite3.Connection, reader: str, schema: Schema):
        """`reader` stands for all that decides what a page's record is, besides the page."""
        self._database, self._reader, self._schema = database, reader, schema
        with database:
            oldest = (datetime.now(UTC) - _LIFETIME).isoformat()
            database.execute("DELETE FROM unchanged_pages WHERE at < ?", [oldest])

    def trusts(self, site: str) -> bool:
        """Until one of its pages has changed although its validators had not."""
        return not self._database.execute("SELECT 1 FROM false_validators WHERE site = ?", [site]).fetchone()

    def distrust(self, site: str) -> None:
        with self._database:
            self._database.execute("INSERT OR IGNORE INTO false_validators VALUES (?)", [site])

    def belies_its_validators(self, key: str, visit: Visit) -> bool:
        if not (visit.conditions and (stored := self._column("heading", key))):
            return False
        conditions, _, *offer = json.loads(stored)
        return conditions == visit.conditions and offer != _offer(visit.result)

    def conditions(self, key: str, guide: Guide) -> dict[str, str]:
        """The headers to send, if its layout needs no browser and its card says what the page did."""
        if not (stored := self._column("heading", key)):
            return {}
        conditions, layout, price, stock = json.loads(stored)
        rules, card = guide.layout(layout), guide.card
        is_contradicted = card and (
            (card.price and price and Decimal(card.price) != Decimal(price)) or card.availability not in (None, stock)
        )
        return conditions if rules and guide.may_use(rules) and not is_contradicted else {}

    def keep(self, key: str, visit: Visit) -> None:
        """Menus are on the other pages too, so their links are left out."""
        result = visit.result
        is_all_in_its_html = result.read_with == "html" and all(one.origin != "page" for one in result.variants)
        if not (visit.conditions and visit.layout and result.page_type == PageType.PRODUCT and is_all_in_its_html):
            return
        stored = {
            "record": result.to_dict(),
            "leads": [lead for lead in visit.leads if not lead.is_in_menu],
            "signs": [sign and sign.hex() for sign in (visit.likeness, visit.bearings.content, *visit.identities)],
            "bearings": visit.bearings[1:],
        }
        row = (
            key,
            self._reader,
            now(),
            json.dumps([visit.conditions, visit.layout, *_offer(result)]),
            zlib.compress(json_line(stored)),
        )
        with self._database:
            self._database.execute("REPLACE INTO unchanged_pages VALUES (?, ?, ?, ?, ?)", row)

    def visit(self, key: str) -> Visit:
        """For a page whose conditions have held."""
        stored = json.loads(zlib.decompress(self._column("visit", key)))
        likeness, content, *identities = (sign and bytes.fromhex(sign) for sign in stored["signs"])
        result = result_from(stored["record"], self._schema)
        return Visit(
            replace(result, fetched_at=now(), http_status=UNCHANGED_STATUS, transferred=0),
            leads=tuple(Lead(url, Kind(kind), *rest) for url, kind, *rest in stored["leads"]),
            identities=tuple(identities),
            likeness=likeness,
            bearings=Bearings(content, *stored["bearings"]),
        )

    def _column(self, name: str, key: str) -> Any:
        asking = f"SELECT {name} FROM unchanged_pages WHERE key = ? AND reader = ?"
        return (self._database.execute(asking, (key, self._reader)).fetchone() or [None])[0]


def _offer(result: Result) -> list[str | None]:
    return [str(field.value) if field else None for field in map(result.fields.get, ("price", "availability"))]
