"""Output formats. Each puts a page on one line, so that a cut-off file is easy to repair and to go on with."""

import csv
import hashlib
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from pagesight.output.columns import Columns
from pagesight.output.jsonl import json_line
from pagesight.output.schemas import SCHEMAS

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_LINE_ENDS_AND_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Format(ABC):
    header = b""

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
        return json_line(SCHEMAS[self._schema](record))

    def read(self, line: bytes) -> tuple[bytes, bool]:
        try:
            item = json.loads(line)
            if ("@context" in item) != (self._schema == "schema.org"):
                raise ValueError
            own = item if self._schema == "pagesight" else item["pagesight"]
            return self.key(own["source"], own.get("input", {})), own["status"] != "ok"
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ValueError(f"it is not a record of the {self._schema} schema") from None


class Csv(Format):
    def __init__(self, columns: Columns):
        self._columns = columns
        self.header = "\ufeff".encode() + _csv_line(list(map(self.spelt, columns.kinds)))  # the mark is for Excel

    def line(self, record: Mapping[str, Any]) -> bytes:
        cells = zip(self._columns.row(record).values(), self._columns.kinds.values(), strict=True)
        return _csv_line([self._cell(*own) for own in cells])

    def read(self, line: bytes) -> tuple[bytes, bool]:
        try:
            row = dict(zip(self._columns.kinds, next(csv.reader([line.decode()])), strict=True))
        except (ValueError, csv.Error):
            raise ValueError("it does not have this run's columns") from None
        return self.key(row["source"], {name: row[own] for name, own in self._columns.inputs.items()}), row[
            "status"
        ] != "ok"

    def spelt(self, text: str) -> str:
        """On one line, and never a formula."""
        text = _LINE_ENDS_AND_CONTROLS.sub(" ", text)[: csv.field_size_limit() - 1]
        return f"'{text}" if _FORMULA.match(text) else text

    def could_start(self, fragment: bytes) -> bool:
        return self.header.startswith(fragment)

    def _cell(self, value: Any, kind: str) -> str:
        if value is None:
            return ""
        return self.spelt(value) if kind in ("text", "json") else str(value).lower()


class Journal(Format):
    """Flat rows as JSON, from which a Parquet file is made at the end."""

    def __init__(self, columns: Columns):
        self.columns = columns

    def line(self, record: Mapping[str, Any]) -> bytes:
        return json_line(self.columns.row(record))

    def read(self, line: bytes) -> tuple[bytes, bool]:
        row = json.loads(line)
        if not isinstance(row, dict) or list(row) != list(self.columns.kinds):
            raise ValueError("it does not have this run's columns")
        return self.key(row["source"], {name: row[own] for name, own in self.columns.inputs.items()}), row[
            "status"
        ] != "ok"

    def spelt(self, text: str) -> str:
        return text.encode(errors="replace").decode()


def _csv_line(cells: list[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)  # quoted, so that a `;` in a text starts no cell anywhere
    return line.getvalue().encode()
