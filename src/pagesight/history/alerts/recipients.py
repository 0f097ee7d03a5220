"""Alert addresses, through Apprise. They hold secrets, so the history keeps only a salted digest of each."""

import hashlib
import logging
from collections.abc import Sequence

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require

_TITLE = "pagesight"
_USABLE = 0.9  # of a service's limit, since Apprise may escape some characters


class Recipient:
    def __init__(self, address: str, place: int, typed: str):
        """`typed` is the option that named it, perhaps among others."""
        from apprise import Apprise

        self.place, self._spellings, self._service = place, (address, typed), Apprise(address)
        if not self._service:
            raise PagesightError(
                f"Alert address {place} is none that Apprise knows, such as ntfy://TOPIC or mailto://…."
            )

    @property
    def longest_message(self) -> int:
        return int(_USABLE * self._service[0].body_maxlen) - len(_TITLE)

    def digests(self, salt: bytes) -> tuple[str, str]:
        """Of its address, and of the option as it was typed, under which a history of version 1 kept its alerts."""
        alone, as_typed = (hashlib.pbkdf2_hmac("sha256", one.encode(), salt, 100_000).hex() for one in self._spellings)
        return alone, as_typed

    def takes(self, message: str) -> bool:
        return bool(self._service.notify(title=_TITLE, body=message, body_format="text"))


def recipients_at(options: Sequence[str]) -> list[Recipient]:
    """One option may name several, and each must succeed or fail by itself."""
    if not options:
        return []
    require("alerts", "--alert")
    from apprise.utils.parse import parse_urls

    logger = logging.getLogger("apprise")  # its messages quote the address
    logger.disabled, logger.propagate = True, False
    addresses = {address: typed for typed in options for address in parse_urls(typed) or [typed]}
    return [Recipient(address, place, typed) for place, (address, typed) in enumerate(addresses.items(), 1)]
