"""SQLite files that say what they are, and in which version."""

import sqlite3
import zlib
from pathlib import Path

from pagesight.common.errors import PagesightError

_BUSY_SECONDS = 60


def open_database(path: Path | None, kind: str, version: int, tables: str) -> sqlite3.Connection:
    """Creates the tables in an empty file, and refuses one of another kind or a later version. No path is temporary."""
    mark = zlib.crc32(f"pagesight {kind}".encode()) >> 1
    try:
        database = sqlite3.connect(path or "", _BUSY_SECONDS, check_same_thread=False)
    except sqlite3.Error as error:
        raise PagesightError(f"{path} cannot be opened: {error}.") from error
    try:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            stamps = f"PRAGMA application_id = {mark}; PRAGMA user_version = {version};"
            database.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {tables} {stamps} COMMIT;")
        if database.execute("PRAGMA application_id").fetchone()[0] != mark:
            raise sqlite3.DatabaseError("it holds something else")
        if database.execute("PRAGMA user_version").fetchone()[0] > version:
            raise sqlite3.DatabaseError("a later pagesight wrote it, so upgrade pagesight")
        database.execute("PRAGMA synchronous = NORMAL")  # a kill loses nothing, and a power cut only the last steps
    except sqlite3.Error as error:
        database.close()
        raise PagesightError(f"{path} cannot be opened as a {kind}: {error}.") from error
    return database


def remove_database(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
