"""A shop's other editions: its pages once more in another language, currency or branch.

They are crawled last, one after another, and give only the products that no earlier edition had.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache

from pagesight.crawling.habits.address_parts import parts_of
from pagesight.crawling.shop import Shop
from pagesight.crawling.visit import Bearings, Lead, Visit
from pagesight.values.addresses import first_step

# Editions' numbers. Those without a mark come last: translations, and whatever lies behind a link that switches.
MAIN, TRANSLATED, SWITCHED = 0, 1000, 1001

_LANGUAGE_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z]{2})?")
_LANGUAGE_NAME = re.compile(r"/|.*(lang|locale|sprache|store).*|l|hl|lng", re.IGNORECASE)
_MOST = 100


class Editions:
    """Each is known by a mark in its addresses, such as `/=de` for a first step, or `branch=north`."""

    def __init__(self, shop: Shop):
        self._shop = shop

    def begin(self, url: str, start: Visit) -> None:
        """A mark that several of the start's links have is no other edition's, unless it names a language."""
        self._shop.language = start.bearings.language
        counts = Counter(mark for lead in start.leads if not lead.is_a_switch for mark in _marks(lead.url))
        usual = (mark for mark, count in counts.most_common(_MOST) if count > 1 and not self._is_another_language(mark))
        self._shop.marks = [*_marks(url), *_as_marks(start.bearings.riders), *usual]

    def number_of(self, lead: Lead, source: int) -> int:
        """`source` is that of the page that has the link."""
        for mark in (mark for mark in _marks(lead.url) if mark not in self._shop.marks):
            if self._is_another_language(mark):
                self._add(mark)
            if mark in self._shop.editions:
                return 1 + self._shop.editions.index(mark)
        return SWITCHED if lead.is_a_switch and source == MAIN else source

    def note_page(self, url: str, bearings: Bearings) -> None:
        """A page that writes a part of its own address into all its links, as the start does not, begins one."""
        for mark in set(_as_marks(bearings.riders)).intersection(_marks(url)) - set(self._shop.marks):
            self._add(mark)

    def original_of(self, bearings: Bearings) -> str | None:
        """The address that a page in another language gives for the start's."""
        wanted, named = self._shop.language, bearings.translations
        if not (wanted and bearings.language) or bearings.language[:2] == wanted[:2]:
            return None
        return named.get(wanted) or next((url for language, url in named.items() if language[:2] == wanted[:2]), None)

    def _is_another_language(self, mark: str) -> bool:
        name, _, value = mark.lower().partition("=")
        tag = _LANGUAGE_NAME.fullmatch(name) and _LANGUAGE_TAG.fullmatch(value)
        is_the_starts = value.replace("_", "-") in (self._shop.language, self._shop.language[:2])
        return bool(tag and tag[1] in _languages() and not is_the_starts)

    def _add(self, mark: str) -> None:
        if mark not in self._shop.editions and len(self._shop.editions) < _MOST:
            self._shop.editions.append(mark)


def _marks(url: str) -> list[str]:
    return _as_marks({"/": first_step(url), **dict(parts_of(url))})


def _as_marks(parts: Mapping[str, str]) -> list[str]:
    """A long value is a session's id."""
    return [f"{name}={value}" for name, value in parts.items() if value and not re.fullmatch(r"(?=.*\d).{8,}", value)]


@cache
def _languages() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(name for name in get_global("likely_subtags") if len(name) == 2)
