"""From values that are known for each page to rows of labels."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pagesight.common.addresses import host_of
from pagesight.fields.taught.views import Views, view_parts
from pagesight.page import Flow, RenderTree
from pagesight.page.address import xpath
from pagesight.record.schema import DECIMAL_TYPES, FieldSpec
from pagesight.training.datasets.labelling.agreement import agreed_copies
from pagesight.training.datasets.labelling.matching import find_list, find_value
from pagesight.values import FieldType
from pagesight.values.spellings import meanings

_MOST_COPIES, _MOST_COMPARED = 5, 60
_OFTEN_EQUAL = (*DECIMAL_TYPES, FieldType.DATE)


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

    def note(self, said: str, kind: FieldType, is_matched: bool) -> None:
        self.matched += is_matched
        self.unmatched += [f"{said}: unmatched, as no element has it as its {kind}"] * (not is_matched)

    def lines(self) -> Iterator[str]:
        yield from (*self.ambiguous, *self.unmatched)
        yield f"Values matched: {self.matched}. Ambiguous: {len(self.ambiguous)}. Unmatched: {len(self.unmatched)}."


def label_fields(
    pages: Sequence[KnownPage], trees: Iterable[RenderTree], specs: Mapping[str, FieldSpec], report: Report
) -> list[dict[str, Any]]:
    """Each page's labels by field. A value that no element shows gets no place, so it is scored but not learnt."""
    labels: list[dict[str, Any]] = []
    copies: dict[str, list[_Copies]] = {name: [] for name in specs}
    for page, tree in zip(pages, trees, strict=True):
        fields: dict[str, Any] = dict.fromkeys(page.values)
        labels.append(fields)
        for name, values in page.values.items():
            said, spec = f"{page.where}: {name} {' | '.join(values)[:80]!r}", specs[name]
            if values and spec.has_members:
                fields[name] = _list_label(tree, spec.type, values)
                report.note(said, spec.type, bool(fields[name]["containers"]))
            elif values:
                fields[name] = {"type": spec.type, "xpaths": [], "values": _spelt(tree, spec.type, values)}
                if found := _find_copies(tree, spec.type, values, fields[name], said):
                    copies[name].append(found)
                else:
                    report.note(said, spec.type, is_matched=False)
    for name, found_copies in copies.items():
        agreed = agreed_copies(name, [found.views for found in found_copies])
        for found, places in zip(found_copies, agreed, strict=True):
            _settle(found, specs[name].type, places, report)
    return [{name: label for name, label in fields.items() if _says_something(label)} for fields in labels]


def label_row(
    page: KnownPage, fields: Mapping[str, Any], url: str, file: Path, by: Mapping[str, str]
) -> dict[str, Any]:
    site = {"shop": host} if (host := host_of(url)) else {}
    authors = {name: [by] for name in fields}
    return {"file": file.as_posix(), **site, **page.more, "fields": fields, "labelled_by": authors}


class _Copies(NamedTuple):
    """The elements of one page that show a field's value."""

    xpaths: list[str]
    values: list[str]
    views: Views
    expected: int
    label: dict[str, Any]  # to be filled in
    said: str


def _find_copies(tree: RenderTree, kind: FieldType, values: Sequence[str], label: Any, said: str) -> _Copies | None:
    readings = {reading.node: reading for value in values for reading in find_value(tree, kind, value)}
    if not (found := list(readings.values())[:_MOST_COMPARED]):
        return None
    nodes, spans = np.array([reading.node for reading in found]), np.array([reading.span for reading in found])
    views = view_parts(tree, Flow.of(tree), nodes, spans).alone()
    paths, shown = [xpath(tree, reading.node) for reading in found], [str(reading.value) for reading in found]
    return _Copies(paths, shown, views, len(values), label, said)


def _settle(found: _Copies, kind: FieldType, agreed: list[int], report: Report) -> None:
    """A few copies of a text are all labelled, since each gives it. An equal number may be there by chance."""
    count, most = len(found.xpaths), _MOST_COPIES * found.expected
    is_plain = count <= found.expected or (kind not in _OFTEN_EQUAL and count <= most)
    places = list(range(count)) if is_plain else agreed[:most]
    found.label["xpaths"] = [found.xpaths[place] for place in places]
    shown = [found.values[place] for place in places]
    # A page that leaves out the year does not make the true date lose it.
    found.label["values"] = (
        list(dict.fromkeys(value for value in shown if not value.startswith("--"))) or found.label["values"]
    )
    if kind == FieldType.ELEMENT:
        found.label["values"] = []
    if count <= found.expected:
        report.matched += 1
    else:
        outcome = "all are labelled" if len(places) == count else f"the other pages agree on {len(places)}"
        report.ambiguous.append(f"{found.said}: ambiguous, as {count} elements show it; {outcome}")


def _list_label(tree: RenderTree, kind: FieldType, values: Sequence[str]) -> dict[str, Any]:
    members = _spelt(tree, kind, values)
    return {
        "type": kind,
        "containers": [xpath(tree, node) for node in find_list(tree, kind, members)],
        "members": members,
    }


def _spelt(tree: RenderTree, kind: FieldType, values: Sequence[str]) -> list[str]:
    """As the label format wants them."""
    return [str(meaning) for value in values for meaning in meanings(tree, kind, value)[:1]]


def _says_something(label: Mapping[str, Any] | None) -> bool:
    """A cell such as "n/a" in a column of numbers leaves its field unknown."""
    return label is None or any(label.get(key) for key in ("xpaths", "values", "members"))


def relative_to_labels(page: Path, labels: Path) -> Path:
    return Path(os.path.relpath(page.absolute(), labels.absolute().parent))
