"""Whether a page's scripts ask the shop for a price or for stock, which its HTML may then have wrong."""

import asyncio
import re
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from pagesight.common.addresses import host_of

_OFFER = r"price|stock|inventory|availab|quantity|sold_?out|preis|bestand|precio|prix|estoque"
_IN_A_REQUEST = re.compile(_OFFER, re.IGNORECASE)
_IN_AN_ANSWER = re.compile(rf'"[\w-]{{0,30}}(?:{_OFFER}|qty)[\w-]{{0,30}}"\s*:', re.IGNORECASE)
# These answers have prices too, of other products.
_OF_OTHERS = re.compile(
    r"cart|basket|bag\b|fragments|wish|compare|recommend|related|similar|recent|upsell|cross|search|review|translat|locale",
    re.IGNORECASE,
)
_MOST_REQUESTS, _LONGEST, _SECONDS = 200, 200_000, 2


class Asking:
    def __init__(self, session: CDPSession):
        self._session = session
        self._requests: dict[str, tuple[str, str]] = {}  # by id: its host, and its path with what it has sent
        session.on("Network.requestWillBeSent", self._on_request)

    async def has_asked(self, page_url: str) -> bool:
        site = host_of(page_url).removeprefix("www.")
        of_the_shop = {key: said for key, (host, said) in self._requests.items() if f".{host}".endswith(f".{site}")}
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS):
                for request_id, said in of_the_shop.items():
                    if _IN_A_REQUEST.search(said) or _IN_AN_ANSWER.search(await self._answer(request_id)):
                        return True
        return False

    async def _answer(self, request_id: str) -> str:
        with suppress(Error):
            body = (await self._session.send("Network.getResponseBody", {"requestId": request_id}))["body"]
            return body[:_LONGEST] if body.lstrip().startswith(("{", "[")) else ""
        return ""

    def _on_request(self, event: dict[str, Any]) -> None:
        request = event["request"]
        said = f"{request['url'].split('/', 3)[-1]} {request.get('postData', '')[:300]}"
        is_from_a_script = event.get("type") in ("XHR", "Fetch")
        if is_from_a_script and not _OF_OTHERS.search(said) and len(self._requests) < _MOST_REQUESTS:
            self._requests[event["requestId"]] = host_of(request["url"]), said
