"""Writing files so that a kill never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pagesight.common.errors import PagesightError

SHIPPED = Path(__file__).parent.parent / "weights"  # the models and word meanings that come with pagesight


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and if `durable`, once it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes, *, durable: bool = False) -> None:
    with replacing(path, durable=durable) as file:
        file.write(content)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other runs from writing a file. The system frees the lock of a run that is killed."""
    import portalocker

    lock = portalocker.TemporaryFileLock(f"{path.resolve()}.lock", fail_when_locked=True)
    try:
        lock.acquire()
    except portalocker.AlreadyLocked:
        raise PagesightError(f"Another run is writing {path}.") from None
    except OSError as error:
        raise PagesightError(f"{path} cannot be written. Its folder gives the error: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
