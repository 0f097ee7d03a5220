"""Shops' layouts in a history or a crawl's state."""

import json
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from pagesight.common.errors import PagesightError
from pagesight.layouts.layout import Layout
from pagesight.layouts.shop import ShopLayouts

VERSION = 2  # a change to how paths or questions are made needs a new one

# After this, a shop is learnt anew, since nothing else would notice that it no longer needs a browser or advice.
_LIFETIME = timedelta(days=30)
_TABLE = "CREATE TABLE IF NOT EXISTS layouts (shop TEXT PRIMARY KEY, version INTEGER NOT NULL, learnt TEXT NOT NULL)"


class LayoutStore:
    def __init__(self, database: sqlite3.Connection):
        self._database = database

    def load(self, site: str, teacher: str) -> ShopLayouts | None:
        """None unless this teacher has taught them lately."""
        for _, shop in self.shops(site):
            if shop.teacher == teacher and datetime.now(UTC) - datetime.fromisoformat(shop.learnt_at) < _LIFETIME:
                return shop
        return None

    def save(self, site: str, shop: ShopLayouts) -> None:
        learnt = json.dumps(vars(shop), default=vars)
        with self._database:
            self._database.execute(_TABLE)
            self._database.execute("REPLACE INTO layouts VALUES (?, ?, ?)", (site, VERSION, learnt))

    def forget(self, site: str) -> bool:
        """Gives whether there was anything to forget."""
        with self._database:
            self._database.execute(_TABLE)
            return self._database.execute("DELETE FROM layouts WHERE shop = ?", [site]).rowcount > 0

    def shops(self, site: str | None = None) -> Iterator[tuple[str, ShopLayouts]]:
        if not self._database.execute("SELECT 1 FROM sqlite_master WHERE name = 'layouts'").fetchone():
            return
        asking = "SELECT shop, learnt FROM layouts WHERE version = ?1 AND " + ("shop = ?2" if site else "?2 IS NULL")
        for name, learnt in self._database.execute(f"{asking} ORDER BY shop", (VERSION, site)).fetchall():
            try:
                stored = json.loads(learnt)
                layouts = {key: Layout(**layout) for key, layout in stored["layouts"].items()}
                yield name, ShopLayouts(**stored | {"layouts": layouts})
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                advice = f"`pagesight layouts FILE --forget {name}` has them learnt anew"
                raise PagesightError(f"The stored layouts of {name} are damaged ({error}). {advice}.") from error
