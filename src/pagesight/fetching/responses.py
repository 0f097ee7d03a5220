"""What a server's answer means, whether a browser or a plain client got it."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from pagesight.common.errors import ErrorCode, PageError

_BANS = (403, 429)
_PASSING = (408, 429, 500, 502, 503, 504)
_CHALLENGES = ("cf-mitigated", "x-amzn-waf-action")  # headers by which firewalls mark their own pages


def status_error(status: int, reason: str, headers: Mapping[str, str], url: str) -> PageError | None:
    """`headers` are in lower case."""
    is_challenge = any(name in headers for name in _CHALLENGES)
    if status < 400 and not is_challenge:
        return None
    return PageError(
        ErrorCode.BLOCKED if status in _BANS or is_challenge else ErrorCode.HTTP_ERROR,
        f"the server answered HTTP {status} {reason}".strip() + ", with a challenge" * is_challenge,
        url=url,
        http_status=status,
        retry_after=retry_after(headers.get("retry-after", "")) if status in _PASSING and not is_challenge else None,
    )


def conditions_from(headers: Mapping[str, str]) -> dict[str, str]:
    """What a later request sends to ask whether the page has changed."""
    given = {"If-None-Match": headers.get("etag", ""), "If-Modified-Since": headers.get("last-modified", "")}
    return {name: value for name, value in given.items() if value and value.isascii() and value.isprintable()}


def retry_after(header: str) -> float:
    """
    >>> retry_after("7"), retry_after("Wed, 21 Oct 2015 07:28:00 GMT"), retry_after("soon")
    (7.0, 0, 0)
    """
    if (header := header.strip()).isdecimal():
        return float(header[:9])
    with suppress(ValueError, TypeError, OverflowError):
        moment = parsedate_to_datetime(header)
        return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return 0


def not_html(kind: str, url: str, status: int) -> PageError:
    message = f"the address gives a file of type {kind}, not a web page"
    return PageError(ErrorCode.NOT_HTML, message, url=url, http_status=status)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
