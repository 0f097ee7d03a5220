"""The address guard: a SOCKS5 relay on loopback that all traffic takes, and that connects only to public addresses.

It resolves each name once and connects to the very address that it checked. So redirects, subresources, frames,
WebSockets and a name whose address changes all meet the same check.
"""

import asyncio
import ipaddress
import socket
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from pagesight.common.addresses import host_of
from pagesight.common.errors import ErrorCode, PageError, PagesightError

_SUCCEEDED, _NOT_ALLOWED, _UNREACHABLE = 0, 2, 4
_CONNECT_SECONDS = 10
_TRANSLATED = tuple(
    map(ipaddress.ip_network, ("::ffff:0:0/96", "64:ff9b::/96", "::/96"))
)  # they end in an IPv4 address


async def resolve(name: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Guard:
    def __init__(self, allowed: Sequence[str] = ()):
        try:
            self._allowed = [ipaddress.ip_network(network, strict=False) for network in allowed]
        except ValueError as error:
            raise PagesightError(f"An allowed address must be like 10.1.2.3 or 10.1.0.0/16: {error}") from error
        self._server: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._refused: deque[str] = deque(maxlen=1000)
        self._open: set[asyncio.StreamWriter] = set()

    def allows(self, address: str) -> bool:
        found = ipaddress.ip_address(address.partition("%")[0])
        if any(found in network for network in self._allowed):
            return True
        if isinstance(found, ipaddress.IPv6Address):
            if found.sixtofour or any(found in network for network in _TRANSLATED):
                return self.allows(str(found.sixtofour or ipaddress.IPv4Address(int(found) & 0xFFFFFFFF)))
            if found.is_site_local or found.is_reserved:
                return False
        return found.is_global and not found.is_multicast

    async def address(self) -> str:
        async with self._starting:
            self._server = self._server or await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def explain(self, error: PageError, url: str) -> PageError:
        """To a client, a refusal looks like any failed connection."""
        host = host_of(error.url or url)
        if error.code != ErrorCode.CONNECTION_FAILED or host not in self._refused:
            return error
        return PageError(ErrorCode.FORBIDDEN_ADDRESS, f"{host} is a private, loopback or link-local address")

    def close(self) -> None:
        if self._server:
            self._server.close()
        for connection in self._open:
            connection.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._open.add(writer)
        try:
            with suppress(OSError, EOFError, ValueError, asyncio.CancelledError):
                name, port = await asyncio.wait_for(_read_request(reader, writer), _CONNECT_SECONDS)
                status, far = await self._connect(name, port)
                writer.write(bytes([5, status, 0, 1, *bytes(6)]))
                if far:
                    await asyncio.gather(_relay(reader, far[1]), _relay(far[0], writer))
        finally:
            self._open.discard(writer)
            writer.close()

    async def _connect(
        self, name: str, port: int
    ) -> tuple[int, tuple[asyncio.StreamReader, asyncio.StreamWriter] | None]:
        try:
            addresses = await resolve(name)
        except (OSError, UnicodeError):
            return _UNREACHABLE, None
        if not all(map(self.allows, addresses)):
            written = f"[{name}]" if ":" in name else name.lower()
            self._refused += (f"{written}:{port}", *[written] * (port in (80, 443)))
            return _NOT_ALLOWED, None
        for address in addresses:
            with suppress(OSError):
                return _SUCCEEDED, await asyncio.wait_for(asyncio.open_connection(address, port), _CONNECT_SECONDS)
        return _UNREACHABLE, None


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """RFC 1928, without authentication, and for CONNECT alone."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(b"\x05\x00")
    version, command, _, kind = await reader.readexactly(4)
    if (version, command) != (5, 1):
        raise ValueError("not a request to connect")
    if kind == 3:
        name = (await reader.readexactly((await reader.readexactly(1))[0])).decode().strip("[]")
    else:
        name = str(ipaddress.ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    return name, int.from_bytes(await reader.readexactly(2))


async def _relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            while chunk := await reader.read(65536):
                writer.write(chunk)
                await writer.drain()
    finally:
        writer.close()
