"""What a tab has asked of the network, and what became of its main document."""

import asyncio
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error

from pagesight.common.addresses import host_of
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.responses import not_html, status_error
from pagesight.sources import limits
from pagesight.sources.content import HTML_TYPES

# Only these can still bring the page's content.
_AWAITED = ("Document", "Script", "Stylesheet", "XHR", "Fetch")
_BODY_SECONDS, _LONG_WAIT = 1, 2
_OUR_DOING = ("ABORTED", "BLOCKED_BY_CLIENT")  # among the causes of a request's failure
_LASTING = ("CERT", "REDIRECTS", "UNSAFE", "AUTH", "BLOCKED")  # another try would meet the same
_CAUSES = {
    "ERR_CONNECTION_REFUSED": "the connection was refused",
    "ERR_NAME_NOT_RESOLVED": "the host name was not found",
    "ERR_CONNECTION_RESET": "the connection was reset",
    "ERR_EMPTY_RESPONSE": "the server closed the connection without an answer",
    "ERR_TOO_MANY_REDIRECTS": "the redirects never end",
    "ERR_PROXY_CONNECTION_FAILED": "the proxy could not be reached",
    "ERR_TUNNEL_CONNECTION_FAILED": "the proxy did not connect to the site",
    "ERR_UNSAFE_PORT": "Chromium does not connect to this port",
}


class Traffic:
    def __init__(self, session: CDPSession, frame_id: str):
        self.status: int | None = None
        self.names_charset = self.is_compressed = False
        self.transferred = 0
        self.turned_away: PageError | None = None  # the page's host has told one of its scripts to slow down
        self._asked: dict[str, tuple[str, float]] = {}  # of each open request to that host: its path, and since when
        self._failed: list[str] = []  # the paths of those that it has failed
        self._background: set[str] = set()
        self._session = session
        self._frame_id = frame_id
        self._pending: set[str] = set()
        self._last_activity = time.monotonic()
        self._document_id = self._url = ""
        self._document_bytes = 0
        self._failure: PageError | None = None
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.dataReceived", self._on_data)
        session.on("Network.loadingFinished", self._on_end)
        session.on("Network.loadingFailed", self._on_failure)

    def is_quiet(self, seconds: float) -> bool:
        return not self._pending and time.monotonic() - self._last_activity >= seconds

    @property
    def unanswered(self) -> int:
        """How many requests the page's host has failed, or has left waiting."""
        waiting = (path for path, since in self._asked.values() if time.monotonic() - since > _LONG_WAIT)
        return sum(path not in self._background for path in (*self._failed, *waiting))

    def note_background(self, *, with_failures: bool) -> None:
        """What is open or has failed before any press, such as a chat's request, says nothing of a press."""
        self._background = {path for path, _ in self._asked.values()}.union(self._failed if with_failures else ())

    def check(self) -> None:
        """Raises if the main document, after any redirects so far, cannot be read."""
        if self._failure:
            raise self._failure
        limits.check_size(self._document_bytes)

    async def document_body(self) -> bytes:
        """Nothing, if that is slow to come."""
        deadline = time.monotonic() + _BODY_SECONDS
        while self._document_id in self._pending and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        with suppress(Error, TimeoutError):
            asking = self._session.send("Network.getResponseBody", {"requestId": self._document_id})
            return (await asyncio.wait_for(asking, _BODY_SECONDS))["body"].encode(errors="replace")
        return b""

    def refuse(self, error: PageError) -> None:
        self._failure = error

    def _on_request(self, event: dict[str, Any]) -> None:
        is_document = event.get("type") == "Document"
        if is_document and event.get("frameId") == self._frame_id:
            self._document_id, self._url = event["requestId"], event["request"]["url"]
            self._document_bytes, self._failure = 0, None
            self._pending, self._asked = set(), {}
        if event.get("type") in _AWAITED and event.get("frameId") == self._frame_id:
            self._pending.add(event["requestId"])
            if host_of(url := event["request"]["url"]) == host_of(self._url):
                self._asked[event["requestId"]] = urlsplit(url).path, time.monotonic()

    def _on_response(self, event: dict[str, Any]) -> None:
        response = event["response"]
        headers = {name.lower(): value for name, value in response["headers"].items()}
        if event["type"] in _AWAITED and host_of(response["url"]) == host_of(self._url):
            self._asked.pop(event["requestId"], None)  # a stream may stay open for ever
            if response["status"] >= 500 or response["status"] == 403:
                self._failed.append(urlsplit(response["url"]).path)
            if response["status"] == 429:
                self.turned_away = status_error(429, response["statusText"], headers, self._url)
        if event["requestId"] != self._document_id or response["status"] == 204:
            return
        is_page = response["mimeType"] in HTML_TYPES and not headers.get("content-disposition", "").startswith(
            "attachment"
        )
        if error := status_error(response["status"], response["statusText"], headers, self._url):
            self.status, self._failure = response["status"], error
        elif is_page:
            self.status, self.names_charset = response["status"], "charset" in headers.get("content-type", "").lower()
            self.is_compressed = "content-encoding" in headers
            if (length := headers.get("content-length", "")).isdecimal() and int(length) > limits.MAX_BYTES:
                self._document_bytes = int(length)
        elif self.status is None:  # a download that a page starts later leaves that page in place
            self.status = response["status"]
            self._failure = not_html(response["mimeType"], self._url, response["status"])

    def _on_data(self, event: dict[str, Any]) -> None:
        if event["requestId"] == self._document_id:
            self._document_bytes += event["dataLength"]

    def _on_end(self, event: dict[str, Any]) -> None:
        self.transferred += int(event.get("encodedDataLength", 0))
        self._asked.pop(event["requestId"], None)
        if event["requestId"] in self._pending:
            self._pending.remove(event["requestId"])
            self._last_activity = time.monotonic()

    def _on_failure(self, event: dict[str, Any]) -> None:
        is_our_doing = any(cause in event["errorText"] for cause in _OUR_DOING)
        if event["requestId"] in self._asked and not is_our_doing:
            self._failed.append(self._asked[event["requestId"]][0])
        self._on_end(event)
        if event["requestId"] == self._document_id and not event.get("canceled") and not self._failure:
            self._failure = connection_error(event["errorText"], self._url)


def connection_error(chromium_error: str, url: str) -> PageError:
    name = chromium_error.removeprefix("net::")
    cause = _CAUSES.get(name, "the site's certificate is not trusted" if "CERT" in name else "the page did not load")
    return PageError(
        ErrorCode.CONNECTION_FAILED,
        f"{cause} ({name})",
        url=url,
        retry_after=None if any(sign in name for sign in _LASTING) else 0,
    )
