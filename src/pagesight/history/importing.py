"""Earlier results into a history, each file as one run."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.history.recording import Recording
from pagesight.record.keys import VERSION
from pagesight.record.product import PRODUCT
from pagesight.record.result import Result, result_from
from pagesight.sources.encoding import open_text


def import_results(files: Sequence[Path], history: Path) -> Iterator[tuple[Path, Counter[str], list[str]]]:
    """The oldest first. Gives each file's changes and warnings. A faulty line stops it before anything is written."""
    began = {
        file: min((result.fetched_at or _modified(file) for result in _results(file)), default="") for file in files
    }
    for file in sorted(began, key=began.__getitem__):
        with closing(Recording(history, is_of_the_past=True)) as recording:
            for result in _results(file):
                recording.add(result, at=_modified(file))
            counts = recording.finish(None)
        yield file, counts, recording.warnings


def _results(file: Path) -> Iterator[Result]:
    with open_text(file) as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    record = json.loads(line)
                    if record["version"] > VERSION:
                        raise PagesightError(f"{file} was written by a later pagesight. Upgrade pagesight.")
                    yield result_from(record, PRODUCT)
            except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
                raise PagesightError(f"{file}:{number}: this is not a record in pagesight's JSON Lines.") from None


def _modified(file: Path) -> str:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
