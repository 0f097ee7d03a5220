"""Who gets in: checks that run before a request's body is read, and the metrics of all requests."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagesight.frontends.web import is_foreign

_GUARDED = ("/extract", "/metrics")
_BODY_SECONDS = 30


@dataclass(frozen=True)
class Limits:
    capacity: int  # requests that may be read or waiting at once
    body: int  # bytes
    key: str | None = field(default=None, repr=False)
    loopback: bool = True  # whether the service listens there alone


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("pagesight_requests", "Requests to /extract, by status.", ["status"], registry=registry)
        self.pages = Counter("pagesight_pages", "Pages, as ok or by error code.", ["outcome"], registry=registry)
        self.admitted = Gauge("pagesight_in_progress", "Requests that are being read or waiting.", registry=registry)
        buckets = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60)
        self.seconds = Histogram(
            "pagesight_request_seconds", "Of admitted requests.", buckets=buckets, registry=registry
        )


@dataclass
class _Refused(Exception):
    answer: JSONResponse


class Admission:
    def __init__(self, app: ASGIApp, limits: Limits, metrics: Metrics):
        self._app, self._limits, self._metrics = app, limits, metrics
        self._admitted = self._arriving = 0  # requests, and bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (path := scope["path"].rstrip("/")) not in _GUARDED:
            return await self._app(scope, receive, send)

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start" and path == "/extract":
                self._metrics.requests.labels(message["status"]).inc()
            await send(message)

        if refusal := self._refusal(Headers(scope=scope), is_work=path == "/extract"):
            return await refusal(scope, receive, counting)
        if path != "/extract":
            return await self._app(scope, receive, send)
        try:
            body = await self._whole_body(receive)
        except _Refused as error:
            return await error.answer(scope, receive, counting)
        if body is None:
            return None
        if self._admitted >= self._limits.capacity:
            return await _full()(scope, receive, counting)
        self._admitted, began = self._admitted + 1, time.monotonic()
        try:
            with self._metrics.admitted.track_inprogress():
                await self._while_connected(scope, body, receive, counting)
        finally:
            self._admitted -= 1
            self._metrics.seconds.observe(time.monotonic() - began)

    async def _whole_body(self, receive: Receive) -> bytes | None:
        """None if the client has left. A body on its way takes memory but no place, so a slow one holds up nobody."""
        body = bytearray()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    self._arriving += len(message.get("body", b""))
                    if len(body) > self._limits.body:
                        raise _Refused(_answer(413, self._too_large))
                    if self._arriving > self._limits.capacity * self._limits.body:
                        raise _Refused(_full())
                    if not message.get("more_body"):
                        return bytes(body)
            return None
        except TimeoutError:
            raise _Refused(_answer(408, f"The body did not arrive within {_BODY_SECONDS} s.")) from None
        finally:
            self._arriving -= len(body)

    async def _while_connected(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        messages = asyncio.Queue[Message]()
        messages.put_nowait({"type": "http.request", "body": body})
        work = asyncio.ensure_future(self._app(scope, messages.get, send))
        leaving = asyncio.ensure_future(receive())  # after the body, all that can come is the end of the connection
        try:
            await asyncio.wait((work, leaving), return_when=asyncio.FIRST_COMPLETED)
            if work.done():
                work.result()
        finally:
            work.cancel()
            leaving.cancel()

    def _refusal(self, headers: Headers, *, is_work: bool) -> JSONResponse | None:
        limits, length = self._limits, headers.get("content-length", "")
        given = headers.get("x-api-key") or headers.get("authorization", "").partition(" ")[2]
        if limits.key and not secrets.compare_digest(given.encode(), limits.key.encode()):
            return _answer(401, "Send the API key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"})
        if not limits.key and is_foreign(headers, loopback=limits.loopback):
            return _answer(
                403, "Without an API key, requests from other origins or under other host names are refused."
            )
        if length.isdecimal() and int(length) > limits.body:
            return _answer(413, self._too_large)
        if is_work and self._admitted >= limits.capacity:
            return _full()
        return None

    @property
    def _too_large(self) -> str:
        return f"The body is over the limit of {self._limits.body:,} bytes."


def _full() -> JSONResponse:
    return _answer(429, "The queue is full.", {"Retry-After": "1"})


def _answer(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
