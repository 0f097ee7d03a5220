"""The options for fetching URLs."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pagesight.common.addresses import basic_authorization, host_of, is_url, origin_of
from pagesight.common.errors import PagesightError

VIEWPORT = (1366, 900)


@dataclass(frozen=True, kw_only=True)
class Fetching:
    """How URLs are fetched. Nothing that may hold a credential is shown in its `repr`.

    Args:
        robots: Whether to obey robots.txt, with its crawl delay.
        host_concurrency: Pages of one host that may load at once.
        host_rate: Pages of one host that may start in a second; 0 for no limit.
        retries: Further tries after a failed connection, HTTP 408 or 429, or a server's passing error.
        proxy: An http, https or socks5 address, with `user:password@` if it needs them.
        proxy_ca: A PEM file with a further authority to trust, for a proxy that opens TLS.
        cdp_url: A running Chromium's DevTools address, to use in place of starting one.
        headers: Sent to the origins of the pages that you name, and to no other.
        header_hosts: If any are given, only these hosts get the headers, such as `shop.example`.
        cookies: A cookies.txt file, a JSON list of cookies, or Playwright's saved storage state.
        user_agent: In place of the browser's own.
        locale: Such as `de-CH`.
        viewport: The window's width and height.
        wait_for: A selector that a page must show before it is read.
        load_everything: Also load fonts, video and trackers, which no model uses.
        guard: Refuse to connect to private, loopback and link-local addresses.
        allow_addresses: Addresses or networks, such as `10.1.0.0/16`, that the guard lets through.
    """

    robots: bool = True
    host_concurrency: int = 2
    host_rate: float = 2
    retries: int = 2
    proxy: str | None = field(default=None, repr=False)
    proxy_ca: str | os.PathLike[str] | None = None
    cdp_url: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    header_hosts: Sequence[str] = ()
    cookies: str | os.PathLike[str] | None = None
    user_agent: str | None = None
    locale: str | None = None
    viewport: tuple[int, int] = VIEWPORT
    wait_for: str | None = None
    load_everything: bool = False
    guard: bool = False
    allow_addresses: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.host_concurrency < 1 or not self.host_rate >= 0 or self.retries < 0:
            raise PagesightError("A host's concurrency must be at least 1, and its rate and the retries at least 0.")
        if not all(100 <= side <= 10_000 for side in self.viewport):
            raise PagesightError("The viewport's width and height must each be from 100 to 10,000.")
        if self.locale and not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*", self.locale):
            raise PagesightError(f"The locale must be a language tag such as de-CH, not {self.locale!r}.")
        for name, value in {**self.headers, "User-Agent": self.user_agent or ""}.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not re.fullmatch(r"[\t -~]*", value):
                raise PagesightError("A header must be `Name: value`, in ASCII and on one line.")
        if isinstance(self.header_hosts, str) or not all(map(_host_in, self.header_hosts)):
            raise PagesightError("Each host for the headers must be like shop.example or shop.example:8443.")
        if self.proxy:
            _check_proxy(self.proxy)
        if self.proxy_ca and b"-----BEGIN CERTIFICATE-----" not in _content(self.proxy_ca):
            raise PagesightError(f"{self.proxy_ca} holds no certificate in PEM form.")
        if self.cdp_url and self.proxy_ca:
            raise PagesightError("A remote browser trusts only its own authorities. Install the proxy's there.")
        if self.guard and (self.proxy or self.cdp_url):
            raise PagesightError(
                "The address guard cannot see where a proxy or a remote browser connects to. Restrict that one, and"
                " pass --allow-private."
            )

    def headers_for(self, page: str, *, with_given: bool) -> tuple[str, dict[str, str]]:
        """A page's origin, and the headers that are for it alone."""
        with_given &= not self.header_hosts or host_of(page) in map(_host_in, self.header_hosts)
        return origin_of(page), {**basic_authorization(page), **(self.headers if with_given else {})}


def _host_in(typed: str) -> str:
    return host_of(typed.strip() if is_url(typed.strip()) else f"https://{typed.strip()}")


def _check_proxy(proxy: str) -> None:
    try:
        parts = urlsplit(proxy)
        is_valid = parts.scheme in ("http", "https", "socks5") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise PagesightError("The proxy must be like http://user:password@host:port, with http, https or socks5.")


def _content(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise PagesightError(f"{path}: {error.strerror}") from error
