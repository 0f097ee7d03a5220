"""What the service and the studio share as web servers."""

import ipaddress
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pagesight.common.addresses import without_port
from pagesight.common.errors import PagesightError


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name.strip("[]")).is_loopback
    return name == "localhost"


def is_foreign(headers: Mapping[str, str], *, loopback: bool) -> bool:
    """Whether another site's page made the request, or reached a loopback server through a name of its own."""
    host = headers.get("host", "")
    if loopback and not is_loopback(without_port(host)):
        return True
    if headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        return True
    return "origin" in headers and headers["origin"].partition("://")[2] != host


def run_server(app: Any, host: str, port: int, announce: Callable[[str], None], grace: float) -> None:
    """Until SIGINT or SIGTERM, after which requests under way get `grace` seconds. Port 0 takes any that is free."""
    import uvicorn

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise PagesightError(f"Cannot listen on {host}:{port}: {error}. Give another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    # No access log: the addresses that callers ask for may hold credentials.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=round(grace))
    with listener, suppress(KeyboardInterrupt, SystemExit):  # uvicorn raises the signal again once it has shut down
        uvicorn.Server(config).run([listener])
