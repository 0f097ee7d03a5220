"""A saved HTML page served to the browser from memory, with the files of its own folder or archive and no others."""

import asyncio
import base64
import itertools
import mimetypes
import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

from playwright.async_api import CDPSession, Error

from pagesight.page import CURRENT_SOURCE, RenderTree
from pagesight.page.browser.chromium import SAVED_DOMAIN
from pagesight.page.markup import canonical_address
from pagesight.sources import limits
from pagesight.sources.documents import SavedHtml

_SCRIPT = re.compile(r"<script(?![^>]{0,200}json)|\sonload\s*=", re.IGNORECASE)
_REFRESH = re.compile(r"http-equiv\W{1,4}refresh", re.IGNORECASE)
_SHARED = {"Access-Control-Allow-Origin": "*"}  # a page may ask for its archived files across origins
_THIS_ORIGIN_ONLY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'"

_serial = itertools.count()


class FolderServer:
    """The page gets an http address, so the browser itself keeps it from `file:`."""

    def __init__(self, page: SavedHtml, base_url: str | None, *, online: bool):
        self._page, self._online = page, online
        self._base_url = base_url = base_url or (page.fetched.url if page.fetched else None)
        self._served_page = self._served_file = False
        # A host of its own keeps one page's storage and cached files from the next.
        self._origin = f"http://page-{next(_serial)}.{SAVED_DOMAIN}/"
        self.url = (
            urldefrag(base_url).url
            if base_url
            else self._origin + quote(page.path.name if page.path else "", errors="replace")
        )
        self._folder_url = urljoin(self.url, ".")

    @cached_property
    def runs_scripts(self) -> bool:
        """Scripts have already done their work on a page that a browser saved, and a second run tends to undo it."""
        return self._page.saved_from is None and bool(_SCRIPT.search(self._page.html))

    @property
    def goes_on(self) -> bool:
        """Whether the page may still act after it has been read."""
        return self.runs_scripts or bool(_REFRESH.search(self._page.html))

    @property
    def patterns(self) -> list[dict[str, str]]:
        return [{"urlPattern": "*" if self._base_url else f"{self._origin}*"}, {"resourceType": "Document"}]

    async def answer(self, session: CDPSession, frame_id: str, event: dict[str, Any]) -> None:
        request, url = {"requestId": event["requestId"]}, event["request"]["url"]
        with suppress(Error):  # the tab may have closed
            if event["resourceType"] == "Document" and event["frameId"] == frame_id:
                await session.send("Fetch.fulfillRequest", request | self._main_document(url))
            elif file := self._file(url):
                self._served_file = True
                kind = "text/css" if event["resourceType"] == "Stylesheet" else mimetypes.guess_type(file)[0]
                await session.send("Fetch.fulfillRequest", request | _response(file.read_bytes(), kind or ""))
            elif self._page.resources and (stored := await asyncio.to_thread(self._page.resources, url)):
                await session.send("Fetch.fulfillRequest", request | _response(*stored, _SHARED))
            else:
                await session.send("Fetch.continueRequest", request)

    def restore_addresses(self, tree: RenderTree) -> RenderTree:
        """Puts the page's true address, as far as it is known, in place of the one that it was served at."""
        location = self._page.path.as_uri() if self._page.path else None
        url, base = self._base_url or self._page.saved_from, tree.base_url or ""
        # A browser that saves a page points its addresses at the folder, so they do not exist on the site.
        if self._base_url and not (self._page.saved_from and self._served_file):
            return replace(tree, url=url)
        if base.startswith(self._folder_url):
            home = location if self._served_file else url or canonical_address(tree) or location
            declared = next((tree.attributes[node].get("href", "") for node in tree.find("base")), "")
            base = urljoin(home, declared) if home else ""
        attributes = [
            {name: value for name, value in node_attributes.items() if name != CURRENT_SOURCE}
            if node_attributes.get(CURRENT_SOURCE, "").startswith(self._folder_url)
            else node_attributes
            for node_attributes in tree.attributes
        ]
        styles = [value.replace(self._folder_url, "") for value in tree.style_values]
        return replace(tree, url=url, base_url=base or None, attributes=attributes, style_values=styles)

    def _main_document(self, url: str) -> dict[str, Any]:
        if self._served_page:
            return {"responseCode": 204}  # the page tried to leave; "no content" keeps it in place
        self._served_page = True
        self._folder_url = urljoin(url, ".")  # as the browser spells it
        headers = {"Content-Security-Policy": self._policy()}
        return _response(self._page.html.encode(), "text/html; charset=utf-8", headers)

    def _policy(self) -> str:
        rules = [] if self.runs_scripts else ["script-src 'none'"]
        if not self._online and not self._page.resources:
            # Other requests can only fail, and that costs far less in the tab than in the browser's network process.
            rules.append(_THIS_ORIGIN_ONLY)
        return "; ".join(rules)

    def _file(self, url: str) -> Path | None:
        if self._page.path is None or not url.startswith(self._folder_url):
            return None
        with suppress(OSError, ValueError, RuntimeError):
            folder = self._page.path.parent.resolve()
            file = (folder / unquote(urlsplit(url).path.removeprefix(urlsplit(self._folder_url).path))).resolve()
            if file.is_relative_to(folder) and file.is_file() and file.stat().st_size <= limits.MAX_BYTES:
                return file
        return None


def _response(body: bytes, content_type: str, headers: dict[str, str] | None = None) -> dict[str, Any]:
    headers = {"Content-Type": content_type, "Cache-Control": "no-store", **(headers or {})}
    return {
        "responseCode": 200,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items() if value],
        "body": base64.b64encode(body).decode(),
    }
