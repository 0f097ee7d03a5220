"""Telling one product under several addresses from several products that look alike.

An address never merges two pages by itself, since canonical links are often wrong. What they show must agree too.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence

from pagesight.crawling.addresses import slug
from pagesight.record.keys import Field, Variant
from pagesight.values import plain
from pagesight.values.pictures import picture_key


def page_identities(url: str, field: Callable[[str], Field | None], variants: Sequence[Variant]) -> tuple[bytes, ...]:
    """Colours with pages of their own differ in their code, picture or selected variant, and so share none."""

    def value(name: str) -> str:
        return str(found.value) if (found := field(name)) else ""

    name, code, price = plain(value("name")), value("sku") or value("gtin"), field("price")
    picture, canonical = picture_key(value("image")) if value("image") else "", value("canonical_url")
    shown = (name, code, picture, value("price"), price and price.variant)
    signs: list[tuple[object, ...]] = [(*shown, slug(address)) for address in (url, canonical) if address]
    if picture and code:
        signs.append((name, code, picture))
    elif picture and not canonical:
        signs.append((*shown, value("description")))
    if len(codes := sorted(variant.sku for variant in variants if variant.sku)) > 1:
        signs.append((name, slug(url).partition(" ")[0], *codes))
    return tuple(map(digest, signs)) if name else ()


def card_identities(url: str, fields: Mapping[str, Field | None]) -> tuple[bytes, ...]:
    """From the little that a card shows."""
    values = {name: str(field.value) for name, field in fields.items() if field}
    name = plain(values.get("name", ""))
    signs: list[tuple[object, ...]] = [(name, slug(url))]
    if "image" in values:
        signs.append((name, values.get("price"), picture_key(values["image"])))
    return tuple(map(digest, signs))


def digest(sign: object) -> bytes:
    return hashlib.blake2b(ascii(sign).encode(), digest_size=12).digest()
