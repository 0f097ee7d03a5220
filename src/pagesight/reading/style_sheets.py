"""The style sheets of the shops that are being read without a browser. Each is fetched once."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field

from pagesight.common.addresses import host_of, origin_of, with_credentials_of
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.network import Network
from pagesight.page.plain.linked_styles import Sheets, shortened
from pagesight.sources.documents import LivePage
from pagesight.sources.encoding import decode

_log = logging.getLogger("pagesight")

Download = Callable[
    [LivePage], Awaitable[bytes | None]
]  # empty for a sheet that does not exist, and None for a failure

_MOST_OF_A_SHOP, _MOST_SHOPS = 200, 200
_AT_ONCE = 2  # for each shop
_SECONDS, _LONGEST = 10, 5_000_000  # for one sheet, in bytes
_LIFETIME = 3600  # seconds


@dataclass
class _Shop:
    sheets: dict[str, str] = field(default_factory=dict)
    fetches: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE))
    since: float = field(default_factory=time.monotonic)


class StyleSheets:
    """Belongs to one event loop. As in a browser, a page's sheets do not count against its host's rate."""

    def __init__(self, network: Network):
        self._network, self._shops = network, OrderedDict[str, _Shop]()
        self.download: Download = self._download

    def known_for(self, page: str) -> Sheets:
        return dict(self._shop(page).sheets)

    async def fetch(self, page: LivePage, addresses: Sequence[str], needed: Collection[str]) -> Sheets:
        """Gives all that the page's shop is known to have, these among them. Raises if a `needed` one fails."""
        shop, waiting, stand_ins = self._shop(page.url), [], {}
        for address in addresses:
            if address not in shop.fetches and len(shop.fetches) >= _MOST_OF_A_SHOP:
                # A shop that numbers its sheets anew for each page still has the same ones.
                alike = (sheet for known, sheet in shop.sheets.items() if _file_of(known) == _file_of(address))
                stand_ins[address] = next(alike, "")
                continue
            if address not in shop.fetches:
                shop.fetches[address] = asyncio.ensure_future(self._fetch(shop, page, address))
            waiting.append(shop.fetches[address])
        await asyncio.shield(asyncio.gather(*waiting))
        for address in (address for address in addresses if address not in shop.sheets and address not in stand_ins):
            if _file_of(address) in map(_file_of, needed):
                shop.fetches.pop(address, None)  # so that a later page tries again
                raise PageError(
                    ErrorCode.CONNECTION_FAILED, f"the page cannot be read without its style sheet {address}"
                )
            if host_of(address) == host_of(page.url):
                _log.warning("The style sheet %r did not load, so its pages may be misread.", address)
            shop.sheets[address] = ""
        return shop.sheets | stand_ins

    def _shop(self, page: str) -> _Shop:
        host = host_of(page)
        if host not in self._shops or time.monotonic() - self._shops[host].since > _LIFETIME:
            self._shops[host] = _Shop()
        self._shops.move_to_end(host)
        if len(self._shops) > _MOST_SHOPS:
            self._shops.popitem(last=False)
        return self._shops[host]

    async def _fetch(self, shop: _Shop, page: LivePage, address: str) -> None:
        """The user's headers and password are for the page's origin alone."""
        sheet = LivePage(address, gets_headers=False)
        if origin_of(address) == origin_of(page.url):
            sheet = LivePage(with_credentials_of(page.url, address), page.gets_headers)
        async with shop.turns:
            content = await self.download(sheet)
        if content is not None:
            shop.sheets[address] = await asyncio.to_thread(lambda: shortened(decode(content[:_LONGEST], html=False)))

    async def _download(self, sheet: LivePage) -> bytes | None:
        try:
            response = await self._network.get(sheet, _SECONDS)
        except PageError:
            return None
        return sheet_content(response.status, response.headers.get("content-type", ""), response.content)


def sheet_content(status: int, content_type: str, content: bytes) -> bytes | None:
    """A browser too ignores a page that comes in place of a sheet."""
    if status >= 400 and status not in (404, 410):
        return None
    return content if status == 200 and "html" not in content_type else b""


def _file_of(address: str) -> str:
    return address.partition("?")[0]
