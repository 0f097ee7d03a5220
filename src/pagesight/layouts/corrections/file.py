"""The file of corrections: JSON that people may read and keep under version control."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.common.files import write_atomically
from pagesight.sources.encoding import decode

FORMAT = "pagesight-corrections"
VERSION = 2  # a correction of version 1 has no `paths` or `template`, and holds for all of its host's pages

PAGE_TYPE, SOLD_OUT = "page_type", "sold_out"  # may be corrected like fields


@dataclass(frozen=True)
class Correction:
    host: str  # without "www."
    field: str
    value: str | None  # on the corrected page. None: it has none, and `traits` are those of the model's wrong choice
    page: str
    traits: dict[str, float]  # each with its weight
    is_element: bool = True  # or else it is one of a fact's options
    # The traits of the element that the model had chosen.
    instead_of: dict[str, float] = dataclasses.field(default_factory=dict)
    # On the corrected page, by field: those of its name, and of the element that is meant or that misled the model.
    paths: dict[str, int] = dataclasses.field(default_factory=dict)
    earlier: int = 0  # elements with that path before the one that is meant
    template: str = ""  # the named parts of that page, in hexadecimal


@lru_cache(maxsize=256)
def steps_in(template: str) -> frozenset[int]:
    return frozenset(int(step, 16) for step in template.split())


def read_corrections(path: Path) -> list[Correction]:
    try:
        stored = json.loads(decode(path.read_bytes(), html=False))
        if stored["format"] != FORMAT:
            raise ValueError("its format is another")
        if stored["version"] > VERSION:
            raise PagesightError(f"{path} was written by a later pagesight. Upgrade pagesight to use it.")
        corrections = [Correction(**entry) for entry in stored["corrections"]]
        if not all(
            weight >= 0 for correction in corrections for weight in (correction.traits | correction.instead_of).values()
        ):
            raise ValueError("a weight is below zero")
        for correction in corrections:
            steps_in(correction.template)
            sum(correction.paths.values(), correction.earlier)
        return corrections
    except OSError as error:
        raise PagesightError(f"{path}: {error.strerror}. `pagesight correct` makes this file.") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise PagesightError(f"{path} is not a file of corrections: {error}") from error


def write_corrections(path: Path, corrections: Sequence[Correction]) -> None:
    stored = {"format": FORMAT, "version": VERSION, "corrections": list(map(asdict, corrections))}
    write_atomically(path, json.dumps(stored, indent=1).encode() + b"\n", durable=True)
