"""What a crawl is asked to cover."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pagesight.common.addresses import host_of, is_url, without_credentials
from pagesight.common.errors import PagesightError


@dataclass(frozen=True)
class Scope:
    starts: tuple[str, ...]
    max_pages: int | None = None  # of each shop
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    listings_only: bool = False
    uses_feeds: bool = True

    @staticmethod
    def of(
        starts: str | Iterable[str],
        max_pages: int | None = None,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        listings_only: bool = False,
        feeds: bool = True,
    ) -> "Scope":
        """From what people type. Raises for anything wrong with it."""
        addresses = tuple(dict.fromkeys(map(_start_address, _several(starts))))
        if not addresses:
            raise PagesightError("A crawl needs a shop's address.")
        if max_pages is not None and max_pages < 1:
            raise PagesightError(f"The most pages must be at least 1, not {max_pages}.")
        scope = Scope(addresses, max_pages, _several(include), _several(exclude), listings_only, feeds)
        for pattern in (*scope.include, *scope.exclude):
            try:
                re.compile(pattern)
            except re.error as error:
                raise PagesightError(f"{pattern!r} is not a regular expression: {error}.") from None
        return scope

    def may_open(self, url: str) -> bool:
        return not any(re.search(pattern, url) for pattern in self.exclude)

    def wants_product(self, url: str) -> bool:
        return self.may_open(url) and (not self.include or any(re.search(pattern, url) for pattern in self.include))


def _several(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _start_address(typed: str) -> str:
    """
    >>> _start_address(" shop.example ")
    'https://shop.example'
    """
    typed = typed.strip()
    is_host = re.fullmatch(r"[\w-]+(\.[\w-]+)*\.(?!m?html?$)[^\W\d]{2,}(:\d+)?(/.*)?", typed)
    address = f"https://{typed}" if is_host else typed
    if not is_url(address) or not host_of(address):
        raise PagesightError(f"{without_credentials(typed)!r} is not a shop's address, like https://shop.example/.")
    return address
