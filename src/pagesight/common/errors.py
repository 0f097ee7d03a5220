"""What can go wrong: with one page, or with the whole run."""

from enum import StrEnum


class ErrorCode(StrEnum):
    """Why a page could not be read. Programs rely on these values."""

    NOT_FOUND = "not_found"
    UNREADABLE = "unreadable"
    EMPTY = "empty"
    NOT_HTML = "not_html"
    TRUNCATED = "truncated"
    TOO_LARGE = "too_large"
    TOO_MANY_NODES = "too_many_nodes"
    TOO_DEEP = "too_deep"
    BAD_TREE = "bad_tree"
    BAD_URL = "bad_url"
    CONNECTION_FAILED = "connection_failed"
    HTTP_ERROR = "http_error"
    TIMEOUT = "timeout"
    NOT_SHOWN = "not_shown"
    BROWSER_CRASHED = "browser_crashed"
    BLOCKED = "blocked"
    LOGIN = "login"
    OUTAGE = "outage"
    DISALLOWED = "disallowed"
    HOST_UNAVAILABLE = "host_unavailable"
    FORBIDDEN_ADDRESS = "forbidden_address"
    INTERNAL = "internal"


class PagesightError(Exception):
    """The run cannot go on: there is no browser, the model does not load, or the labels are broken."""


class ClosedError(PagesightError, RuntimeError):
    """An `Extractor` has been closed."""


class PageError(Exception):
    """One page could not be read. It becomes an error record, and the run goes on."""

    def __init__(
        self,
        code: ErrorCode,
        message: str,
        *,
        url: str | None = None,
        http_status: int | None = None,
        retry_after: float | None = None,
    ):
        super().__init__(message)
        self.code = code
        self.url = url
        self.http_status = http_status
        self.retry_after = retry_after  # seconds that the server asked for, or 0; None if another try is of no use
        self.body = b""  # of an error page
