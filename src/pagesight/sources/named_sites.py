"""The addresses that the user named. Only their origins get the user's headers and passwords."""

from pagesight.common.addresses import host_of, origin_of, with_credentials_of, without_credentials
from pagesight.sources.requests import Request


class NamedSites:
    def __init__(self) -> None:
        self._starts: dict[str, str] = {}  # by origin, the first crawl's start, or "" where only pages were named
        self._with_passwords: dict[str, str] = {}  # a page's whole address, by its name in a record

    def note_start(self, start: str) -> None:
        """A crawl's password is for all of its origin."""
        for origin in _origins(start):
            self._starts[origin] = self._starts.get(origin) or start

    def note_page(self, request: Request) -> None:
        """A page's password is for that page alone."""
        if request.gets_headers and isinstance(request.source, str) and host_of(request.source):
            for origin in _origins(request.source):
                self._starts.setdefault(origin, "")
            if request.source != without_credentials(request.source):
                self._with_passwords[request.name] = request.source

    def request(self, source: str) -> Request:
        """For an address that a shop or a record has given, or a saved page's path."""
        if not host_of(source):
            return Request(source, source)
        start = self._starts.get(origin_of(source))
        whole = self._with_passwords.get(source) or with_credentials_of(start or "", source)
        return Request(whole, without_credentials(source), gets_headers=start is not None)


def _origins(url: str) -> set[str]:
    """Moving to HTTPS leaves no site."""
    return {origin_of(url), f"https://{host_of(url)}"}
