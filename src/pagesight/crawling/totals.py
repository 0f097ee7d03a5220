"""What the shop says that it has, beside what the crawl has found."""

import math
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from pagesight.crawling.visit import Extent, Hindrance
from pagesight.products.identity import digest
from pagesight.values.addresses import page_name, shape_of

# A member is a page, in a list, in the sitemaps or among the products. Its `name` is the same in every category.
TABLES = """
CREATE TABLE lists (
    shop INTEGER, list BLOB, url TEXT, size INTEGER, total INTEGER, last_page INTEGER, pages INTEGER,
    has_ended INTEGER, runs_out INTEGER, hindrance TEXT, PRIMARY KEY (shop, list)
) WITHOUT ROWID;
CREATE TABLE members (
    shop INTEGER, list BLOB, page BLOB, name BLOB, variants INTEGER, is_an_item INTEGER, PRIMARY KEY (shop, list, page)
) WITHOUT ROWID;
CREATE INDEX members_by_name ON members (shop, name);
CREATE TABLE sitemap_shapes (
    shop INTEGER, shape TEXT, products INTEGER, others INTEGER, example TEXT, PRIMARY KEY (shop, shape)
) WITHOUT ROWID;
"""

_SITEMAPS, _PRODUCTS, _FEED = b"s", b"p", b"f"  # in place of a list
_IN_A_LIST = f"list NOT IN (x'{_SITEMAPS.hex()}', x'{_PRODUCTS.hex()}')"
_LEEWAY = 0.1  # of a list that ends by itself. Its total may count what the shop hides
_MOST_VARIANTS = 10  # for each of a list's products, where the crawl does not read them
_FEWEST_UNREAD, _MOST_UNREAD = 3, 0.2  # of a sitemap's products
_MOST_UNREAD_IN_A_FEED = 0.05


class _List(NamedTuple):
    list: bytes
    url: str
    size: int  # the most items on one of its pages
    total: int
    last_page: int
    pages: int  # that had any item for the first time
    has_ended: bool  # one page has shown all its items, or the crawl has left it on purpose
    runs_out: bool  # a page has offered no more
    hindrance: str | None


class Excuse(StrEnum):
    """Why a shortfall is no gap."""

    FOUND_ELSEWHERE = "the others are most likely among those found"
    VARIANTS = "its total most likely counts variants"
    FEW = "so few are most likely off sale"


class Shortfall(NamedTuple):
    told: str
    excuse: Excuse | None


class Totals:
    def __init__(self, database: sqlite3.Connection, shop: int):
        self._database, self._shop = database, shop

    def is_listed(self, key: str) -> bool:
        asking = "SELECT 1 FROM members WHERE shop = ? AND name = ? AND is_an_item"
        return bool(self._database.execute(asking, (self._shop, _name(key))).fetchone())

    def is_known(self, key: str) -> bool:
        """Whether a list or a sitemap has it."""
        asking = "SELECT 1 FROM members WHERE shop = ? AND name = ? AND list != ?"
        return bool(self._database.execute(asking, (self._shop, _name(key), _PRODUCTS)).fetchone())

    def is_found(self, key: str) -> bool:
        asking = "SELECT 1 FROM members WHERE shop = ? AND name = ? AND list = ?"
        return bool(self._database.execute(asking, (self._shop, _name(key), _PRODUCTS)).fetchone())

    def note_feed(self, keys: Iterable[str]) -> None:
        """Of one whose products are read from their pages."""
        self._add(_FEED, keys)

    def note_listing(
        self, url: str, extent: Extent, items: Sequence[str], cards: Sequence[str], *, is_left: bool
    ) -> None:
        """`is_left` says that the crawl will not open its next page."""
        name = digest((extent.name, extent.total))
        pages = extent.pages * bool(self._add(name, items, are_items=True) + self._add(name, cards))
        has_ended = is_left or (extent.shows_the_last and not extent.before)
        self._database.execute(
            """INSERT INTO lists VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE SET
                size = max(size, ?4), last_page = max(last_page, ?6), pages = pages + ?7,
                has_ended = has_ended OR ?8, runs_out = runs_out OR ?9, hindrance = coalesce(?10, hindrance)""",
            (
                *(self._shop, name, url, extent.size, extent.total, extent.last_page, pages),
                *(has_ended, not extent.leads_on, extent.hindrance),
            ),
        )

    def note_sitemap(self, keys: Iterable[str]) -> None:
        self._add(_SITEMAPS, keys)

    def note_product(self, key: str, variants: int) -> None:
        self._add(_PRODUCTS, [key], variants)

    def note_sitemap_page(self, url: str, *, is_a_product: bool) -> None:
        """For one that has answered at its address, and is neither a listing nor "not found"."""
        self._database.execute(
            """INSERT INTO sitemap_shapes VALUES (?1, ?2, ?3, NOT ?3, ?4) ON CONFLICT DO UPDATE SET
                products = products + ?3, others = others + NOT ?3, example = iif(?3, example, ?4)""",
            (self._shop, shape_of(url), is_a_product, url),
        )

    def shortfalls(self, *, knows_variants: bool) -> Iterator[Shortfall]:
        asking = f"SELECT {', '.join(_List._fields)} FROM lists WHERE shop = ? AND NOT has_ended ORDER BY url"
        for one in map(_List._make, self._database.execute(asking, [self._shop]).fetchall()):
            seen = self._count("list = :list", one.list)
            # Where its cards' links are all broken, a shopper gets no product from it either.
            if seen and (shortfall := self._shortfall_of(one, seen, knows_variants)):
                yield shortfall
        yield from self._unread_in_sitemaps()
        yield from self._unread_in_the_feed()

    def _shortfall_of(self, one: _List, seen: int, knows_variants: bool) -> Shortfall | None:
        if not (found := _missing_from(one, seen)):
            return None
        missing, told = found
        if _has_no_hole(one, seen):
            if seen + self._of_its_products(one, "total(max(variants - 1, 0))") >= one.total:
                return None
            # Some variants may have gone unread, so each product could have as many as any has.
            most = self._of_its_products(one, "coalesce(max(variants), 0)") if knows_variants else _MOST_VARIANTS
            if one.runs_out and seen * most >= one.total:
                return Shortfall(told, Excuse.VARIANTS)
        return Shortfall(told, None if self._has_lost(one, seen, missing) else Excuse.FOUND_ELSEWHERE)

    def _of_its_products(self, one: _List, counting: str) -> int:
        in_the_list = "name IN (SELECT name FROM members WHERE shop = :shop AND list = :list)"
        return self._count(f"list = :products AND {in_the_list}", one.list, counting)

    def _has_lost(self, one: _List, seen: int, missing: int) -> bool:
        """The items that it did not show are as likely to be in other lists and the sitemaps as those that it did."""
        others = "SELECT 1 FROM members WHERE shop = :shop AND name = member.name"
        elsewhere = self._count(f"list = :list AND EXISTS ({others} AND list NOT IN (:list, :products))", one.list)
        unlisted = self._count(f"list = :products AND NOT EXISTS ({others} AND {_IN_A_LIST})", one.list)
        in_the_shop = self._count("list != :sitemaps", one.list, "count(DISTINCT name)")
        return missing * (1 - elsewhere / seen) - unlisted >= 1 or seen + missing > max(seen, in_the_shop)

    def _unread_in_sitemaps(self) -> Iterator[Shortfall]:
        asking = "SELECT products, others, example FROM sitemap_shapes WHERE shop = ? AND shape LIKE '%prod%'"
        for products, others, example in self._database.execute(asking, [self._shop]).fetchall():
            if others >= _FEWEST_UNREAD:
                told = f"{others:,} of the sitemap's {products + others:,} products showed none, such as {example}"
                yield Shortfall(told, None if others > _MOST_UNREAD * (products + others) else Excuse.FEW)

    def _unread_in_the_feed(self) -> Iterator[Shortfall]:
        found = "SELECT 1 FROM members WHERE shop = :shop AND name = member.name AND list = :products"
        listed, unread = (self._count(f"list = :list{more}", _FEED) for more in ("", f" AND NOT EXISTS ({found})"))
        if unread:
            told = f"the feed lists {listed:,} products, and the pages of {unread:,} gave none"
            yield Shortfall(told, None if unread > max(1, _MOST_UNREAD_IN_A_FEED * listed) else Excuse.FEW)

    def _count(self, condition: str, name: bytes, counting: str = "count(*)") -> int:
        named = {"shop": self._shop, "list": name, "products": _PRODUCTS, "sitemaps": _SITEMAPS}
        asking = f"SELECT {counting} FROM members AS member WHERE shop = :shop AND {condition}"
        return int(self._database.execute(asking, named).fetchone()[0])

    def _add(self, name: bytes, keys: Iterable[str], variants: int = 0, *, are_items: bool = False) -> int:
        """Gives how many were new to it."""
        rows = ((self._shop, name, digest(key), _name(key), variants, are_items) for key in keys)
        return self._database.executemany("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?, ?, ?)", rows).rowcount


def _missing_from(one: _List, seen: int) -> tuple[int, str] | None:
    """How many items a list has not shown, and that in words."""
    pages, why = _pages_read(one, seen), f": {Hindrance(one.hindrance)}" if one.hindrance else ""
    if one.total:
        # Full pages have room for these. The shop may hide some of them, or show one twice.
        room = max(seen, one.last_page * one.size)
        is_accounted_for = _has_no_hole(one, seen) and room >= (1 - _LEEWAY) * one.total
        told = f"{one.url} says {one.total:,} products, and showed {seen:,}{why}"
        return None if seen >= one.total or is_accounted_for else (one.total - seen, told)
    if pages < one.last_page:
        told = f"{one.url} has {one.last_page:,} pages, of which {pages:,} could be read{why}"
        return (one.last_page - pages - 1) * one.size + math.ceil(one.size / 2), told
    return (one.size, f"{one.url} showed {seen:,} products, and offers more{why}") if one.hindrance else None


def _has_no_hole(one: _List, seen: int) -> bool:
    """Whether every page that it names has been read."""
    return not one.hindrance and _pages_read(one, seen) >= one.last_page


def _pages_read(one: _List, seen: int) -> int:
    return max(one.pages, math.ceil(seen / max(1, one.size)))


def _name(key: str) -> bytes:
    return digest(page_name(key))
