"""SQLite files that say what they are, and in which version."""

import sqlite3
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from pagesight.common.errors import PagesightError

_BUSY_SECONDS = 60


class Step(NamedTuple):
    """What makes one version of a file from the one before it."""

    script: str
    fill: Callable[[sqlite3.Connection], None] | None = None


def open_database(path: Path | None, kind: str, versions: Sequence[Step]) -> sqlite3.Connection:
    """Upgrades a file to the last version, and refuses one of another kind or a later one. No path is temporary."""
    mark = zlib.crc32(f"pagesight {kind}".encode()) >> 1
    try:
        database = sqlite3.connect(path or "", _BUSY_SECONDS, check_same_thread=False)
    except sqlite3.Error as error:
        raise PagesightError(f"{path} cannot be opened: {error}.") from error
    try:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA application_id = {mark};")
        if database.execute("PRAGMA application_id").fetchone()[0] != mark:
            raise sqlite3.DatabaseError("it holds something else")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > len(versions):
            raise sqlite3.DatabaseError("a later pagesight wrote it, so upgrade pagesight")
        for number, step in enumerate(versions[version:], version + 1):
            _upgrade(database, number, step)
        database.execute("PRAGMA synchronous = NORMAL")  # a kill loses nothing, and a power cut only the last steps
    except sqlite3.Error as error:
        database.close()
        raise PagesightError(f"{path} cannot be opened as a {kind}: {error}.") from error
    return database


def _upgrade(database: sqlite3.Connection, version: int, step: Step) -> None:
    """All of it is done, or none."""
    with database:
        database.executescript(f"BEGIN IMMEDIATE; {step.script} PRAGMA user_version = {version};")
        if step.fill:
            step.fill(database)


def remove_database(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
