"""The pages that a run has yet to read, kept on disk so that memory does not grow with their number."""

import pickle  # only ever to read back what this process has written to its own temporary database
import sqlite3
from collections.abc import Callable, Iterable, Iterator

from pagesight.common.addresses import host_of
from pagesight.sources.requests import Request


class Backlog:
    def __init__(self, requests: Iterable[Request]):
        self.columns: dict[str, None] = {}  # of all lists, in order
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE pages (host, key, request)")
        self._database.executemany("INSERT INTO pages VALUES (?, NULL, ?)", map(self._row, requests))
        self._database.execute("CREATE INDEX by_host ON pages (host)")

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM pages").fetchone()[0]

    def __iter__(self) -> Iterator[Request]:
        return self._select("SELECT request FROM pages ORDER BY rowid")

    def by_turns(self) -> Iterator[Request]:
        """Each host's first page, then each one's second, and so on."""
        return self._select(
            "SELECT request FROM pages ORDER BY row_number() OVER (PARTITION BY host ORDER BY rowid), rowid"
        )

    def hosts(self) -> list[str]:
        return [host for (host,) in self._database.execute("SELECT host FROM pages GROUP BY host ORDER BY min(rowid)")]

    def take(self, host: str) -> Request | None:
        return self._remove("host", host)

    def key_by(self, key: Callable[[Request], bytes]) -> None:
        self._database.create_function("key_of", 1, lambda request: key(_unpacked(request)))
        self._database.executescript("UPDATE pages SET key = key_of(request); CREATE INDEX by_key ON pages (key)")

    def strike(self, key: bytes) -> bool:
        """Removes one page with this key, if there is one."""
        return self._remove("key", key) is not None

    def has(self, key: bytes) -> bool:
        return self._database.execute("SELECT 1 FROM pages WHERE key = ?", (key,)).fetchone() is not None

    def close(self) -> None:
        self._database.close()

    def _row(self, request: Request) -> tuple[str, bytes]:
        if not request.columns.keys() <= self.columns.keys():
            self.columns |= dict.fromkeys(request.columns)
        host = host_of(request.source) if isinstance(request.source, str) else ""
        return host.encode(errors="replace").decode(), pickle.dumps(tuple(vars(request).values()))

    def _select(self, sql: str) -> Iterator[Request]:
        return (_unpacked(request) for (request,) in self._database.execute(sql))

    def _remove(self, column: str, value: object) -> Request | None:
        asking = f"SELECT rowid, request FROM pages WHERE {column} = ? ORDER BY rowid LIMIT 1"
        if row := self._database.execute(asking, (value,)).fetchone():
            self._database.execute("DELETE FROM pages WHERE rowid = ?", row[:1])
        return row and _unpacked(row[1])


def _unpacked(stored: bytes) -> Request:
    """Only its values are stored, which is several times faster."""
    return Request(*pickle.loads(stored))
