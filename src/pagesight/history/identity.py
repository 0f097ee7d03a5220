"""Which known product a sighting shows, also after its address or its name has changed."""

import sqlite3
from typing import NamedTuple

from pagesight.history.database import one
from pagesight.history.sightings import Outcome, Sighting
from pagesight.values import plain
from pagesight.values.pictures import picture_key

_MOST_NAMESAKES = 50


class _Likeness(NamedTuple):
    """For each, 1 if both have it and it agrees, -1 if it differs, and 0 if either lacks it."""

    name: int
    code: int
    picture: int


def known_at(database: sqlite3.Connection, address: str) -> int | None:
    return one(database, "SELECT product FROM addresses WHERE address = ?", address)


def by_address(database: sqlite3.Connection, seen: Sighting) -> int | None:
    """A shop may give an old address to another product, or redirect it to one."""
    asked, reached = seen.addresses
    if seen.outcome != Outcome.PRODUCT:
        return known_at(database, asked)
    if (product := known_at(database, reached)) is not None:
        like = _likeness(database, product, seen)
        return None if like.name < 0 and like.code < 0 and like.picture <= 0 else product
    if (product := known_at(database, asked)) is not None:
        like = _likeness(database, product, seen)
        return product if like.code > 0 or (like.code == 0 and max(like) > 0) else None
    return None


def by_description(database: sqlite3.Connection, seen: Sighting) -> int | None:
    """Colours and sizes share names, codes and pictures, so a product that this run has met elsewhere is another one.

    The table `met` has, for each product that the run has looked for, whether it may still be at its address.
    """
    described = seen.description
    namesakes = " UNION ".join(
        f"SELECT id FROM products WHERE shop = ?1 AND {column} = ?{place}"
        for place, column in enumerate(("plain_name", "sku", "gtin"), 2)
    )
    rows = database.execute(
        f"SELECT id, is_there FROM ({namesakes}) LEFT JOIN met ON product = id WHERE is_there IS NOT 1 LIMIT ?5",
        (
            seen.shop,
            plain(described.get("name", "")) or None,
            described.get("sku"),
            described.get("gtin"),
            _MOST_NAMESAKES,
        ),
    )
    plainly, likely = [], []
    for product, is_there in rows.fetchall():
        like, has_left = _likeness(database, product, seen), is_there == 0
        if like.name > 0 and min(like) >= 0 and sum(like) > 1:
            plainly.append(product)
        elif (like.code > 0 and (has_left or like.picture >= 0)) or (has_left and like.name > 0 and min(like) >= 0):
            likely.append(product)
    fitting = plainly or likely
    return fitting[0] if len(fitting) == 1 else None


def _likeness(database: sqlite3.Connection, product: int, seen: Sighting) -> _Likeness:
    name, sku, gtin, image = database.execute(
        "SELECT name, sku, gtin, image FROM products WHERE id = ?", [product]
    ).fetchone()
    now = seen.description
    return _Likeness(
        _agreement(plain(name or ""), plain(now.get("name", ""))),
        _agreement(gtin, now.get("gtin")) or _agreement(sku, now.get("sku")),
        _agreement(image and picture_key(image), "image" in now and picture_key(now["image"])),
    )


def _agreement(before: object, now: object) -> int:
    return 0 if not (before and now) else 1 if before == now else -1
