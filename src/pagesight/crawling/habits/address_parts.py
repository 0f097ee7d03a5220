"""Which parts of a shop's addresses change the page. A part is a parameter, or a long random word in the path.

Each is taken to, until the shop has shown otherwise: by giving the same page for several of its values, or by writing
one random value into all the links of a page, as it does with a session's id.
"""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import lru_cache

from pagesight.crawling.shop import Shop
from pagesight.products.identity import digest
from pagesight.values.addresses import all_parameters, path_of, site_name

TABLES = "CREATE TABLE answers (rest BLOB PRIMARY KEY, value TEXT, content BLOB) WITHOUT ROWID;"

_RANDOM = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![a-z\d])(?:(?=[a-z]*\d)[a-z\d]{8,}|[a-z]{24,})", re.IGNORECASE
)
_SAME, _DIFFERENT = 0, 1
_ENOUGH = 3  # pages that were the same, and so many for each that was not
_PROVEN = 10**6  # votes, which nothing outweighs
_MOST_PARTS = 200


@lru_cache(maxsize=8192)
def parts_of(url: str) -> tuple[tuple[str, str], ...]:
    """By name and value. One in the path is named by its length, and its place among those of that length.

    >>> parts_of("https://shop.example/(S(k3j2h1g0f9))/jug?ref=7")
    (('/10 0', 'k3j2h1g0f9'), ('ref', '7'))
    """
    return (*((name, found[0]) for name, found in _in_path(path_of(url))), *all_parameters(url))


def key_without(url: str, idle: Set[str]) -> str:
    """A name like `page=1` stands for one value of a parameter.

    >>> key_without("https://www.shop.example/a1b2c3d4/jug/?page=1&ref=7#/tall", {"/8 0", "page=1"})
    'shop.example/*/jug?ref=7#/tall'
    """
    path = path_of(url)
    for name, found in reversed(list(_in_path(path))) if idle else ():
        path = f"{path[: found.start()]}*{path[found.end() :]}" if name in idle else path
    pairs = ((name, f"{name}={value}") for name, value in all_parameters(url))
    query, route = (
        "&".join(pair for name, pair in pairs if name not in idle and pair not in idle),
        url.partition("#")[2],
    )
    return f"{site_name(url)}{path}{'?' * bool(query)}{query}{'#' * bool(route)}{route}"


def _in_path(path: str) -> Iterator[tuple[str, re.Match[str]]]:
    earlier = Counter[int]()
    for found in _RANDOM.finditer(path):
        yield f"/{len(found[0])} {earlier[len(found[0])]}", found
        earlier[len(found[0])] += 1


class AddressParts:
    def __init__(self, database: sqlite3.Connection, shop: Shop):
        self._database, self._votes = database, shop.parts
        self.idle = self._idle_parts()

    def key(self, url: str) -> str:
        """The same for all addresses of one page, as far as is known."""
        return key_without(url, self.idle)

    def review(self) -> bool:
        """Gives whether keys have changed."""
        before, self.idle = self.idle, self._idle_parts()
        return before != self.idle

    def note_answer(self, url: str, content: bytes, *, is_telling: bool) -> None:
        """Compares it with those at addresses that differ in one part. Error pages are alike without `is_telling`."""
        self._remember(digest((self.key(url), "")), "", content)
        for name, value in parts_of(url):
            rest = key_without(url, self.idle | {name})
            other, bare = self._remember(digest((rest, name)), value, content), self._answer(digest((rest, "")))
            if other and other[0] != value:
                self._vote(name, other[1] == content, is_telling)
            elif bare and name not in self.idle:  # a list's first page may have a number, or none
                self._vote(f"{name}={value}" if value in ("0", "1") else name, bare[1] == content, is_telling)

    def note_riders(self, riders: Mapping[str, str]) -> None:
        for name in (name for name, value in riders.items() if name != "/" and _RANDOM.search(value)):
            self._count(name)[_SAME] = max(self._count(name)[_SAME], _ENOUGH)

    def note_distinct(self, by_name: Iterable[tuple[str, str]], fewest: int = 2) -> None:
        """Of one page's links, with their labels. Where so many with different labels share a key, it lacks a part."""
        by_key = defaultdict[str, dict[str, str]](dict)
        for name, url in by_name if self.idle else ():
            by_key[self.key(url)][name] = url
        for urls in (set(named.values()) for named in by_key.values() if len(set(named.values())) >= fewest):
            self._prove(set.union(*(parts := [set(parts_of(url)) for url in urls])) - set.intersection(*parts))

    def note_next_page(self, url: str, onward: str) -> None:
        if self.key(url) == self.key(onward):
            self._prove(pair for pair in set(parts_of(onward)) - set(parts_of(url)) if not _RANDOM.search(pair[1]))

    def _prove(self, parts: Iterable[tuple[str, str]]) -> None:
        names = {said for name, value in parts for said in (name, f"{name}={value}")}
        for name in names & self.idle:
            self._count(name)[_DIFFERENT] = _PROVEN

    def _idle_parts(self) -> frozenset[str]:
        return frozenset(name for name, (same, different) in self._votes.items() if same >= _ENOUGH * (1 + different))

    def _vote(self, name: str, is_the_same: bool, is_telling: bool) -> None:
        if is_telling or not is_the_same:
            self._count(name)[_SAME if is_the_same else _DIFFERENT] += 1

    def _count(self, name: str) -> list[int]:
        return self._votes.setdefault(name, [0, 0]) if len(self._votes) < _MOST_PARTS else self._votes.get(name, [0, 0])

    def _answer(self, rest: bytes) -> tuple[str, bytes] | None:
        return self._database.execute("SELECT value, content FROM answers WHERE rest = ?", [rest]).fetchone()

    def _remember(self, rest: bytes, value: str, content: bytes) -> tuple[str, bytes] | None:
        """Gives the answer that it replaces."""
        earlier = self._answer(rest) if value else None
        self._database.execute("REPLACE INTO answers VALUES (?, ?, ?)", (rest, value, content))
        return earlier
