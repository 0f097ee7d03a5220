"""An output file that has each finished page once, whenever its run is killed or its disk fills."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any, BinaryIO

from pagesight.common.errors import PagesightError
from pagesight.common.files import replacing
from pagesight.output.batch.formats import Format, Journal, Rows
from pagesight.output.jsonl import json_line
from pagesight.sources.backlog import Backlog

_ROW_GROUP = 5000


class Stream:
    """Standard output, a pipe or a device."""

    has_fewer_columns = False

    def __init__(self, file: BinaryIO, form: Format):
        self._file, self._format, self._header = file, form, form.header

    def write(self, *records: Mapping[str, Any]) -> None:
        self._file.write(self._header + b"".join(map(self._format.line, records)))
        self._file.flush()
        self._header = b""

    def finish(self) -> None:
        self._file.write(self._header)
        self._file.flush()

    def close(self) -> None:
        pass


class LineFile:
    def __init__(self, path: Path, form: Format):
        self._path, self._format = path, form
        self._file = self._open()
        self.has_fewer_columns = False  # than a new file would, since an earlier release began it
        self._is_stale = True  # an earlier run's content goes only once there is a record to put in its place

    def resume(self, backlog: Backlog, *, retry_failed: bool, has_items: bool = False) -> int:
        """Strikes the pages that the file has from the backlog. Gives how many of those had failed.

        Where a page has a line for each of its items, the last page may lack some, and is read again.
        """
        if isinstance(self._format, Rows):
            with self._path.open("rb") as file:
                self.has_fewer_columns |= self._format.continue_with(self._format.names_in(file.readline()))
        whole, size = len(self._format.header), 0
        for _, of_page in groupby(self._lines(), key=lambda line: line[1]):
            size = sum(len(line) for line, _, _ in of_page)
            whole += size
        whole -= size if has_items else 0
        self._is_stale = self._path.stat().st_size < whole
        if self._is_stale:
            return 0
        self._file.truncate(whole)
        backlog.key_by(lambda request: self._format.key(request.name, request.columns))
        for _, key, has_failed in self._lines():
            if not has_failed:
                backlog.strike(key)
        if not retry_failed:
            return sum(has_failed and backlog.strike(key) for _, key, has_failed in self._lines())
        with replacing(self._path) as kept:
            kept.write(self._format.header)
            kept.writelines(line for line, key, has_failed in self._lines() if not (has_failed and backlog.has(key)))
            self._file.close()
        self._file = self._open()
        return 0

    def write(self, *records: Mapping[str, Any]) -> None:
        self._append(b"".join(map(self._format.line, records)))

    def finish(self) -> None:
        self._append(b"")
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _open(self) -> BinaryIO:
        return self._path.open("ab", buffering=0)

    def _append(self, line: bytes) -> None:
        if self._is_stale:
            self._file.truncate(0)
            line, self._is_stale = self._format.header + line, False
        size = self._file.seek(0, os.SEEK_END)
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(size)
            raise _unwritable(self._path, error) from error

    def _lines(self) -> Iterator[tuple[bytes, bytes, bool]]:
        """Each whole line, with its key and whether its page failed."""
        with self._path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if not line.endswith(b"\n"):
                        if number == 1 and not self._format.could_start(line):
                            raise ValueError("it is not a record")
                    elif number == 1 and self._format.header:
                        if line != self._format.header:
                            raise ValueError("it does not name this run's columns")
                    else:
                        yield line, *self._format.read(line)
                except ValueError as error:
                    advice = "Resume with the options that began it, or give another file."
                    raise PagesightError(f"{self._path}:{number}: {error}. {advice}") from error


class ParquetFile(LineFile):
    """A Parquet file can be read only once it is whole. Until then its rows are in a journal beside it."""

    def __init__(self, path: Path, form: Journal):
        self._target, self._journal = path, form
        super().__init__(path.with_name(f"{path.name}.journal"), form)

    def resume(self, backlog: Backlog, *, retry_failed: bool, has_items: bool = False) -> int:
        import pyarrow
        from pyarrow import parquet

        if self._target.exists() and not self._path.stat().st_size:
            with replacing(self._path) as journal:
                try:
                    for rows in parquet.ParquetFile(self._target).iter_batches(_ROW_GROUP):
                        self.has_fewer_columns |= self._journal.continue_with(rows.schema.names)
                        if rows.schema.names != list(self._journal.columns):
                            raise pyarrow.ArrowInvalid("it does not have this run's columns")
                        journal.writelines(map(json_line, rows.to_pylist()))
                except pyarrow.ArrowInvalid as error:
                    raise PagesightError(f"{self._target} cannot be resumed: {error}") from error
                self._file.close()
            self._file = self._open()
        return super().resume(backlog, retry_failed=retry_failed, has_items=has_items)

    def finish(self) -> None:
        from pyarrow import parquet

        super().finish()
        try:
            with (
                self._path.open("rb") as journal,
                replacing(self._target) as file,
                parquet.ParquetWriter(file, self._journal.columns.arrow_table([]).schema, compression="zstd") as writer,
            ):
                while rows := list(map(json.loads, islice(journal, _ROW_GROUP))):
                    writer.write_table(self._journal.columns.arrow_table(rows))
        except OSError as error:
            raise _unwritable(self._target, error) from error
        self._file.truncate(0)

    def close(self) -> None:
        super().close()
        if not self._path.stat().st_size:
            self._path.unlink()


def _unwritable(path: Path, error: OSError) -> PagesightError:
    return PagesightError(
        f"{path}: {error.strerror or error}. What was written is safe: make room, and run again with --resume."
    )
