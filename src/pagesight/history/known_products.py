"""Looking up the known product that a sighting shows, also after its address or its name has changed."""

import re
import sqlite3

from pagesight.history.database import one
from pagesight.history.known_offers import known_offers
from pagesight.history.ledger import lowest_price
from pagesight.history.sightings import Outcome, Sighting
from pagesight.products.identity import Likeness
from pagesight.values import plain
from pagesight.values.addresses import slug
from pagesight.values.pictures import picture_key

_MOST_NAMESAKES = 50
_SHORTEST_CODE = 6  # digits, from which a number is no mere row of the shop's table
_COMPARED = ("name", "sku", "gtin", "image")


def known_at(database: sqlite3.Connection, address: str) -> int | None:
    return one(database, "SELECT product FROM addresses WHERE address = ?", address)


def by_address(database: sqlite3.Connection, seen: Sighting) -> int | None:
    asked, reached = seen.addresses
    if seen.outcome != Outcome.PRODUCT:
        return known_at(database, asked)
    if (product := known_at(database, reached)) is not None:
        return product if _likeness(database, product, seen).holds_at_its_address else None
    if (product := known_at(database, asked)) is not None:
        return product if _likeness(database, product, seen).holds_behind_a_redirect else None
    return None


def by_description(database: sqlite3.Connection, seen: Sighting) -> int | None:
    """Colours and sizes share names, codes and pictures, so a product that this run has met elsewhere is another one.

    The table `met` has, for each product that the run has looked for, whether it may still be at its address.
    """
    described = seen.description
    namesakes = " UNION ".join(
        f"SELECT id, url FROM products WHERE shop = ?1 AND {column} = ?{place}"
        for place, column in enumerate(("plain_name", "sku", "gtin"), 2)
    )
    rows = database.execute(
        f"SELECT id, url, is_there FROM ({namesakes}) LEFT JOIN met ON product = id WHERE is_there IS NOT 1 LIMIT ?5",
        (
            seen.shop,
            plain(described.get("name", "")) or None,
            described.get("sku"),
            described.get("gtin"),
            _MOST_NAMESAKES,
        ),
    )
    plainly, likely = [], []
    for product, url, is_there in rows.fetchall():
        likeness = _likeness(database, product, seen)
        if likeness.holds_anywhere:
            plainly.append(product)
        elif likeness.is_likely_elsewhere(has_left_its_address=is_there == 0, has_its_slug=slug(url) == slug(seen.url)):
            likely.append(product)
    fitting = plainly or likely
    return fitting[0] if len(fitting) == 1 else None


def is_a_stand_in(database: sqlite3.Connection, seen: Sighting) -> bool:
    """A notice may pass for a product. It apologises or has no price, and is unlike its address's product."""
    asked, reached = seen.addresses
    if seen.outcome != Outcome.PRODUCT or (lowest_price(seen) and not seen.apologises) or asked != reached:
        return False
    product = known_at(database, reached)
    return bool(product and _lowest_price(database, product) and not by_address(database, seen))


def has_a_twin(database: sqlite3.Connection, seen: Sighting) -> bool:
    """Whether it is a known product from another address. A shop may show one in place of another that has gone."""
    asking = f"SELECT id FROM products WHERE shop = ? AND plain_name = ? AND NOT is_gone LIMIT {_MOST_NAMESAKES}"
    namesakes = database.execute(asking, (seen.shop, plain(seen.description.get("name", "")))).fetchall()
    return any(min(_likeness(database, product, seen).signs) >= 0 for (product,) in namesakes)


def _likeness(database: sqlite3.Connection, product: int, seen: Sighting) -> Likeness:
    """A product may bear the code of its first variant, and outlive that."""
    stored = database.execute(f"SELECT {', '.join(_COMPARED)} FROM products WHERE id = ?", [product]).fetchone()
    before = dict(zip(_COMPARED, stored, strict=True)) | {"price": _lowest_price(database, product)}
    likeness = Likeness.of(before, _telling(seen) | {"price": lowest_price(seen)})
    codes = {offer.sku for offer in seen.offers if offer.variant} - {None}
    has_a_variant = codes and any(known.variant and known.sku in codes for known in known_offers(database, product))
    return likeness._replace(code=1) if has_a_variant else likeness


def _telling(seen: Sighting) -> dict[str, str]:
    """A code or a picture that is only the number in the address would pass to the next product with that number."""
    numbers, told = re.findall(r"\d+", seen.url.split("/", 3)[-1]), dict(seen.description)
    for name, key in (("sku", told.get("sku", "")), ("image", picture_key(told.get("image", "")))):
        if key in numbers and len(key) < _SHORTEST_CODE:
            del told[name]
    return told


def _lowest_price(database: sqlite3.Connection, product: int) -> str | None:
    last = "SELECT max(prices.id) FROM prices JOIN offers ON offer = offers.id WHERE product = ? GROUP BY offer"
    return one(database, f"SELECT price FROM prices WHERE id IN ({last}) ORDER BY CAST(price AS REAL)", product)
