"""Output formats. Each puts a page on one line, so that a cut-off file is easy to repair and to go on with."""

import csv
import hashlib
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pagesight.output.jsonl import json_line
from pagesight.record.row import Columns, inert_cell
from pagesight.record.vocabularies import VOCABULARIES


class Format(ABC):
    @property
    def header(self) -> bytes:
        return b""

    @abstractmethod
    def line(self, record: Mapping[str, Any]) -> bytes: ...

    @abstractmethod
    def read(self, line: bytes) -> tuple[bytes, bool]:
        """A line's key, and whether its page failed. Raises `ValueError` for a line of another format."""

    def key(self, source: str, columns: Mapping[str, str | None]) -> bytes:
        """Tells pages apart: one address may be in a list twice, with different columns."""
        filled = sorted((name, self.spelt(value)) for name, value in columns.items() if value)
        return hashlib.sha256(ascii((self.spelt(source), filled)).encode()).digest()[:16]

    def spelt(self, text: str) -> str:
        """As this format gives a text back."""
        return text

    def could_start(self, fragment: bytes) -> bool:
        return fragment.startswith(b'{"') or fragment == b"{"


class JsonLines(Format):
    def __init__(self, schema: str):
        self._schema = schema

    def line(self, record: Mapping[str, Any]) -> bytes:
        return json_line(VOCABULARIES[self._schema](record))

    def read(self, line: bytes) -> tuple[bytes, bool]:
        try:
            item = json.loads(line)
            if ("@context" in item) != (self._schema == "schema.org"):
                raise ValueError
            record = item if self._schema == "pagesight" else item["pagesight"]
            return self.key(record["source"], record.get("input", {})), record["status"] != "ok"
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ValueError(f"it is not a record of the {self._schema} schema") from None


class Rows(Format):
    """A format with fixed columns."""

    def __init__(self, columns: Columns):
        self.columns = columns

    def continue_with(self, names: Sequence[str]) -> bool:
        """Takes up the columns of an earlier release, if a file has just those. Gives whether it did."""
        earlier = self.columns.among([name for name in self.columns if self.spelt(name) in names])
        if is_earlier := len(earlier) < len(self.columns) and list(names) == list(map(self.spelt, earlier)):
            self.columns = earlier
        return is_earlier

    @abstractmethod
    def names_in(self, first_line: bytes) -> list[str]: ...

    def _key_and_failure(self, row: Mapping[str, Any]) -> tuple[bytes, bool]:
        inputs = {name: row[column] for name, column in self.columns.inputs.items()}
        return self.key(row["source"], inputs), row["status"] != "ok"


class Csv(Rows):
    @property
    def header(self) -> bytes:
        return "\ufeff".encode() + _csv_line(list(map(self.spelt, self.columns)))  # the mark is for Excel

    def line(self, record: Mapping[str, Any]) -> bytes:
        return _csv_line(list(self.columns.for_csv(self.columns.row(record)).values()))

    def read(self, line: bytes) -> tuple[bytes, bool]:
        try:
            return self._key_and_failure(dict(zip(self.columns, next(csv.reader([line.decode()])), strict=True)))
        except (ValueError, csv.Error):
            raise ValueError("it does not have this run's columns") from None

    def names_in(self, first_line: bytes) -> list[str]:
        with suppress(csv.Error):
            return next(csv.reader([first_line.decode("utf-8-sig", "replace")]), [])
        return []

    def spelt(self, text: str) -> str:
        return inert_cell(text)

    def could_start(self, fragment: bytes) -> bool:
        return self.header.startswith(fragment)


class Journal(Rows):
    """Flat rows as JSON, from which a Parquet file is made at the end."""

    def line(self, record: Mapping[str, Any]) -> bytes:
        return json_line(self.columns.row(record))

    def read(self, line: bytes) -> tuple[bytes, bool]:
        row = json.loads(line)
        if not isinstance(row, dict) or list(row) != list(self.columns):
            raise ValueError("it does not have this run's columns")
        return self._key_and_failure(row)

    def names_in(self, first_line: bytes) -> list[str]:
        with suppress(ValueError, TypeError):
            return list(json.loads(first_line))
        return []

    def spelt(self, text: str) -> str:
        return text.encode(errors="replace").decode()


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """Any table, written as results are."""
    yield "\ufeff".encode() + _csv_line(list(columns))
    for row in rows:
        yield _csv_line([inert_cell("" if row[name] is None else str(row[name])) for name in columns])


def _csv_line(cells: list[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)  # quoted, so that a `;` in a text starts no cell anywhere
    return line.getvalue().encode()
