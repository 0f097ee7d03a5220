"""Plain HTTP, for robots.txt, sitemaps, and pages that are read without a browser."""

import asyncio
import ssl
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import urljoin

import httpx2
import socksio
import truststore

from pagesight.common.addresses import host_of, is_url, origin_of, without_credentials
from pagesight.common.errors import ErrorCode, PageError
from pagesight.fetching.logins import State, may_name_a_session, state_for
from pagesight.fetching.options import Fetching
from pagesight.sources import limits
from pagesight.sources.documents import LivePage, Session

Check = Callable[[str], Awaitable[object]]

_USER_AGENT = "Mozilla/5.0 (compatible; pagesight)"
_REDIRECTS = 20
_SITES = 1000  # whose cookies are remembered


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    reason: str
    headers: dict[str, str]
    content: bytes
    size: int  # as transferred


class Client:
    def __init__(self, options: Fetching, state: State, proxy: str | None):
        self._options, self._state = options, state
        self._jars: OrderedDict[str, httpx2.Cookies] = OrderedDict()
        trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if options.proxy_ca:
            trust.load_verify_locations(options.proxy_ca)
        headers = {"User-Agent": options.user_agent or _USER_AGENT, "Accept": "text/html,*/*;q=0.8"}
        self._http = httpx2.AsyncClient(
            headers=headers | {"Accept-Language": options.locale or "en-US"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # each site has a jar of its own instead
            proxy=proxy,
            verify=trust,
            timeout=None,
            trust_env=proxy is None,
        )

    async def get(self, page: LivePage, timeout: float, check: Check | None = None) -> Response:
        """`check` raises for a redirect that may not be followed."""
        try:
            return await asyncio.wait_for(self._follow(page, check), timeout)
        except TimeoutError:
            message = f"the server did not answer within the time limit of {timeout:g} s"
            raise PageError(ErrorCode.TIMEOUT, message) from None

    async def close(self) -> None:
        await self._http.aclose()

    async def _follow(self, page: LivePage, check: Check | None) -> Response:
        url, jar, size = page.url, self._jar_for(page), 0
        origin, site_headers = self._options.headers_for(url, with_given=page.gets_headers)
        for redirects in range(_REDIRECTS):
            url = without_credentials(url)
            if redirects and check and host_of(url):
                await check(url)
            try:
                if not is_url(url) or not host_of(url):
                    raise httpx2.InvalidURL(url)
                sent = {**(site_headers if origin_of(url) == origin else {}), **({} if redirects else page.conditions)}
                request = self._http.build_request("GET", url, headers=sent)
                jar.set_cookie_header(request)
                response = await self._http.send(request, stream=True)
                try:
                    jar.extract_cookies(response)
                    content = b"" if response.has_redirect_location else await _read(response)
                finally:
                    await response.aclose()
                size += response.num_bytes_downloaded
                if not response.has_redirect_location:
                    headers = dict(response.headers)
                    return Response(
                        str(response.url), response.status_code, response.reason_phrase, headers, content, size
                    )
                url = urljoin(url, response.headers["location"])
            except (httpx2.InvalidURL, ValueError):
                raise PageError(ErrorCode.BAD_URL, "this is not a valid web address, or leads to none") from None
            except httpx2.DecodingError as error:
                message = f"the compressed answer is cut off or damaged ({error})"
                raise PageError(ErrorCode.TRUNCATED, message, url=url, retry_after=0) from None
            except (httpx2.HTTPError, OSError, socksio.SOCKSError) as error:
                raise _connection_error(error, url) from None
        raise PageError(ErrorCode.CONNECTION_FAILED, "the redirects never end")

    def _jar_for(self, page: LivePage) -> httpx2.Cookies:
        jar = self._jar(host_of(page.url))
        if page.session == Session.JOINS:
            return jar
        copy = _empty_jar()
        for cookie in jar.jar:
            if page.session == Session.BORROWS or not may_name_a_session(self._state, cookie.name, cookie.value or ""):
                copy.jar.set_cookie(cookie)
        return copy

    def _jar(self, host: str) -> httpx2.Cookies:
        if host not in self._jars:
            self._jars[host] = jar = _empty_jar()
            for saved in state_for(self._state, host)["cookies"]:
                # Python files the cookies of a name without a dot, such as localhost, under ".local".
                domain = saved["domain"] + ("" if "." in saved["domain"] else ".local")
                alone = httpx2.Cookies()
                alone.set(saved["name"], saved["value"], domain, saved["path"])
                (cookie,) = alone.jar
                cookie.secure, cookie.expires = saved["secure"], int(saved["expires"]) if saved["expires"] > 0 else None
                cookie.domain_specified = domain.startswith(".")
                jar.jar.set_cookie(cookie)
            if len(self._jars) > _SITES:
                self._jars.popitem(last=False)
        self._jars.move_to_end(host)
        return self._jars[host]


def _empty_jar() -> httpx2.Cookies:
    """By default, Python would send a cookie without a domain to its host's subdomains too."""
    return httpx2.Cookies(CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)))


async def _read(response: httpx2.Response) -> bytes:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        limits.check_size(len(content))
    return bytes(content)


def _connection_error(error: Exception, url: str) -> PageError:
    said = without_credentials(str(error)) or type(error).__name__
    if "CERTIFICATE" in said.upper():
        return PageError(ErrorCode.CONNECTION_FAILED, f"the site's certificate is not trusted ({said})", url=url)
    cause = "the connection was refused" if "attempts failed" in said else "the page did not load"
    return PageError(ErrorCode.CONNECTION_FAILED, f"{cause} ({said})", url=url, retry_after=0)
