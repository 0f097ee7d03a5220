"""What a run came to."""

import time
from collections import Counter

from pagesight.common.addresses import host_of
from pagesight.record.keys import Record

_HOSTS = 5


class Summary:
    def __init__(self, earlier: int = 0, failed_earlier: int = 0):
        self.pages = 0
        self.errors: Counter[str] = Counter()
        self._earlier, self._failed_earlier = earlier, failed_earlier
        self._read: Counter[str] = Counter()  # by host, like the next
        self._without_price: Counter[str] = Counter()
        self._fetched = self._transferred = 0
        self._began = time.monotonic()

    @property
    def has_failures(self) -> bool:
        return bool(self.errors or self._failed_earlier)

    def add(self, record: Record) -> None:
        self.pages += 1
        if record.transferred is not None:
            self._fetched, self._transferred = self._fetched + 1, self._transferred + record.transferred
        if record.error:
            self.errors[record.error.code] += 1
        elif (host := host_of(record.source) or host_of(record.url or "")) and not record.items:
            self._read[host] += 1
            self._without_price[host] += record.fields.get("price", True) is None

    def lines(self) -> list[str]:
        seconds, failed = time.monotonic() - self._began, self.errors.total()
        traffic = f", {self._transferred / self._fetched / 1000:,.0f} kB a fetched page" if self._fetched else ""
        lines = [
            f"{self.pages - failed:,} of {self.pages:,} pages read and {failed:,} failed, in {seconds:,.1f} s"
            f" ({self.pages / max(seconds, 0.001):.1f} pages a second{traffic})"
        ]
        if self._earlier:
            hint = f", {self._failed_earlier:,} of them as failures (see --retry-failed)" * bool(self._failed_earlier)
            lines.append(f"Already in the file: {self._earlier:,}{hint}")
        if self.errors:
            lines.append(f"Errors: {', '.join(f'{code} {count:,}' for code, count in self.errors.most_common())}")
        if missing := (+self._without_price).most_common(_HOSTS):
            hosts = (f"{host} {count:,} of {self._read[host]:,}" for host, count in missing)
            lines.append(f"Most missing prices: {', '.join(hosts)}")
        return lines
