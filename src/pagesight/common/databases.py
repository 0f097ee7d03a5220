"""SQLite files that say what they are, and in which version."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pagesight.common.errors import PagesightError

_BUSY_SECONDS, _FLUSH_SECONDS = 60, 5


class Step(NamedTuple):
    """What makes one version of a file from the one before it."""

    script: str
    fill: Callable[[sqlite3.Connection], None] | None = None


def open_database(
    path: Path | None, kind: str, versions: Sequence[Step], *, only_reads: bool = False
) -> sqlite3.Connection:
    """Upgrades a file to the last version, and refuses one of another kind or a later one. No path is temporary.

    With `only_reads`, it is a temporary copy that is upgraded.
    """
    mark = zlib.crc32(f"pagesight {kind}".encode()) >> 1
    try:
        database = _connect(path, only_reads=only_reads)
    except sqlite3.Error as error:
        raise PagesightError(f"{path} cannot be opened: {error}.") from error
    try:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone() and not only_reads:
            database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA application_id = {mark};")
        if database.execute("PRAGMA application_id").fetchone()[0] != mark:
            raise sqlite3.DatabaseError("it holds something else")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > len(versions):
            raise sqlite3.DatabaseError("a later pagesight wrote it, so upgrade pagesight")
        if only_reads and version < len(versions):
            with closing(database) as original:
                original.backup(database := _connect(None))
        for number, step in enumerate(versions[version:], version + 1):
            _upgrade(database, number, step)
        database.execute("PRAGMA synchronous = NORMAL")  # a kill loses nothing, and a power cut only the last steps
    except sqlite3.Error as error:
        database.close()
        raise PagesightError(f"{path} cannot be opened as a {kind}: {error}.") from error
    return database


def flush(database: sqlite3.Connection) -> bool:
    """Moves all from the log beside the file into the file itself. Gives False if a reader holds some of it back."""
    database.execute(f"PRAGMA busy_timeout = {1000 * _FLUSH_SECONDS}")
    _, logged, moved = database.execute("PRAGMA wal_checkpoint(FULL)").fetchone()
    return logged == moved


def _connect(path: Path | None, *, only_reads: bool = False) -> sqlite3.Connection:
    """SQLite needs a log beside the file even to read it, unless it is told that the file will not change."""
    if path and only_reads and not all(os.access(place, os.W_OK) for place in (path, path.resolve().parent)):
        way = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
        return sqlite3.connect(f"{path.resolve().as_uri()}?{way}", _BUSY_SECONDS, uri=True)
    return sqlite3.connect(path or "", _BUSY_SECONDS, check_same_thread=False)


def _upgrade(database: sqlite3.Connection, version: int, step: Step) -> None:
    """All of it is done, or none."""
    with database:
        database.executescript(f"BEGIN IMMEDIATE; {step.script} PRAGMA user_version = {version};")
        if step.fill:
            step.fill(database)


def remove_database(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
