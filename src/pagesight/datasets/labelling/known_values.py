"""From values that are known for each page to rows of labels."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pagesight.common.addresses import host_of
from pagesight.datasets.labelling.matching import find_value
from pagesight.tree import RenderTree
from pagesight.tree.address import xpath
from pagesight.values import FieldType

_MOST_COPIES = 5  # a value that more elements show says too little about which is meant
_AMBIGUOUS = (FieldType.MONEY, FieldType.NUMBER, FieldType.DATE)


@dataclass(frozen=True)
class KnownPage:
    source: str
    values: Mapping[str, Sequence[str]]  # by field; none if it is not on the page
    where: str  # for messages
    more: Mapping[str, Any] = field(default_factory=dict)  # further keys of its row


@dataclass
class Report:
    matched: int = 0
    ambiguous: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        yield from (*self.ambiguous, *self.unmatched)
        yield f"Values matched: {self.matched}. Ambiguous: {len(self.ambiguous)}. Unmatched: {len(self.unmatched)}."


def label_row(
    page: KnownPage, tree: RenderTree, file: Path, kinds: Mapping[str, FieldType], by: Mapping[str, str], report: Report
) -> dict[str, Any]:
    """An unmatched value leaves its field unknown. A few copies of a value are all labelled, since each gives it."""
    fields: dict[str, Any] = {}
    for name, values in page.values.items():
        found = [reading for value in values for reading in find_value(tree, kinds[name], value)]
        nodes = list(dict.fromkeys(reading.node for reading in found))
        said = f"{page.where}: {name} {' | '.join(values)[:80]!r}"
        # 03/04/2027 can match two different dates.
        has_one_meaning = kinds[name] not in _AMBIGUOUS or len({reading.value for reading in found}) <= len(values)
        is_usable = 0 < len(nodes) <= _MOST_COPIES * len(values) and has_one_meaning
        if not values:
            fields[name] = None
        elif not nodes:
            report.unmatched.append(f"{said}: unmatched, as no element has it as its {kinds[name]}")
        elif len(nodes) > len(values):
            outcome = "all are labelled" if is_usable else "it is left out"
            report.ambiguous.append(f"{said}: ambiguous, as {len(nodes)} elements show it; {outcome}")
        else:
            report.matched += 1
        if is_usable:
            texts = list(dict.fromkeys(str(reading.value) for reading in found))
            shown = [] if kinds[name] == FieldType.ELEMENT else texts
            fields[name] = {"type": kinds[name], "xpaths": [xpath(tree, node) for node in nodes], "values": shown}
    site = {"shop": host} if (host := host_of(tree.url or "")) else {}
    return {
        "file": file.as_posix(),
        **site,
        **page.more,
        "fields": fields,
        "labelled_by": {name: [by] for name in fields},
    }


def relative_to_labels(page: Path, labels: Path) -> Path:
    return Path(os.path.relpath(page.absolute(), labels.absolute().parent))
