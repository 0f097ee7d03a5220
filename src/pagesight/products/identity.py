"""The one answer to "is this the same product?", within a crawl and from one day to another.

An address never merges two pages by itself, since canonical links are often wrong. What they show must agree too.
"""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, Self

from pagesight.record.keys import Field, Variant
from pagesight.values import plain
from pagesight.values.addresses import is_home, page_key, slug
from pagesight.values.pictures import picture_key


class Likeness(NamedTuple):
    """Of a product as it was and as it is. Each is 1 if it agrees, -1 if it differs, and 0 if either lacks it."""

    name: int
    code: int
    picture: int
    shares_words: bool = False  # most of one name's are in the other
    price: int = 0

    @classmethod
    def of(cls, before: Mapping[str, str | None], now: Mapping[str, str | None]) -> Self:
        """From their name, sku, gtin, image and price."""

        def agreement(field: str, key: Callable[[str], str] = str) -> int:
            first, second = (key(side.get(field) or "") for side in (before, now))
            return 0 if not (first and second) else 1 if first == second else -1

        words, others = (set(re.findall(r"\w+", (side.get("name") or "").casefold())) for side in (before, now))
        return cls(
            agreement("name", plain),
            agreement("gtin") or agreement("sku"),
            agreement("image", picture_key),
            len(words & others) > min(len(words), len(others)) / 2,
            agreement("price", lambda price: price and str(Decimal(price).normalize())),
        )

    @property
    def signs(self) -> tuple[int, int, int]:
        return self.name, self.code, self.picture

    @property
    def holds_at_its_address(self) -> bool:
        """A shop may give an old address to another product."""
        may_be_renamed = self.code == 0 and (self.shares_words or (self.picture == 0 and self.price > 0))
        return self.name >= 0 or self.code > 0 or self.picture > 0 or may_be_renamed

    @property
    def holds_behind_a_redirect(self) -> bool:
        """A shop may lead from a product that has gone to another."""
        return self.code > 0 or (self.code == 0 and (max(self.signs) > 0 or (self.shares_words and self.price > 0)))

    @property
    def holds_anywhere(self) -> bool:
        return self.name > 0 and min(self.signs) >= 0 and sum(self.signs) > 1

    def is_likely_elsewhere(self, *, has_left_its_address: bool, has_its_slug: bool) -> bool:
        """A shop may file one page under several categories, and a crawl meets now one of them and now another."""
        if has_its_slug and self.name > 0 and self.code >= 0:
            return True
        if has_left_its_address:
            return self.code > 0 or (self.name > 0 and min(self.signs) >= 0)
        return self.code > 0 and self.picture >= 0


def page_identities(url: str, field: Callable[[str], Field | None], variants: Sequence[Variant]) -> tuple[bytes, ...]:
    """Colours with pages of their own differ in their code, picture or selected variant, and so share none."""

    def value(name: str) -> str:
        return str(found.value) if (found := field(name)) else ""

    name, code, price = plain(value("name")), value("sku") or value("gtin"), field("price")
    picture, canonical = picture_key(value("image")) if value("image") else "", value("canonical_url")
    shown = (name, code, picture, value("price"), price and price.variant)
    signs: list[tuple[object, ...]] = [(*shown, slug(address)) for address in (url, canonical) if address]
    if code:  # the choice among a gallery's pictures may differ
        signs.append((name, code, *shown[3:], slug(url)))
    if canonical and slug(canonical) == slug(url):  # likewise
        signs.append((name, code, *shown[3:], page_key(canonical)))
    if picture and canonical and not is_home(canonical):  # an address may select a variant at another price
        signs.append((name, code, picture, slug(canonical)))
    if picture and code:
        signs.append((name, code, picture))
    elif picture and not canonical:
        signs.append((*shown, value("description")))
    signs.append((name, *(() if variants else shown), page_key(url), slug(url)))  # a parameter may only select one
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


def likeness_across_editions(field: Callable[[str], Field | None]) -> bytes | None:
    """Another language changes a product's name, and another branch its price. Its code and its picture stay."""
    code, picture = field("sku") or field("gtin"), field("image")
    if code:
        return digest(("code", code.value))
    return digest(("picture", picture_key(str(picture.value)))) if picture else None


def variant_key(name: str | None, product: str | None) -> frozenset[str]:
    """The same for a variant's name as a page's markup, its controls and a feed spell it.

    >>> variant_key("Moss Jug - Large / Dark blue", "Moss Jug") == variant_key("dark-blue / large", "Moss Jug")
    True
    """
    return frozenset(map(plain, re.split(r" [/-] |, ", name or ""))) - set(
        map(plain, re.split(r" [/-] |, ", product or ""))
    )


def digest(sign: object) -> bytes:
    return hashlib.blake2b(ascii(sign).encode(), digest_size=12).digest()
