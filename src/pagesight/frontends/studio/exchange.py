"""Labels out of a studio and into it: in the label format, or in a ZIP file with their pages."""

import posixpath
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from pagesight.common.errors import PageError, PagesightError
from pagesight.frontends.studio.fields import define_field
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.quality import Item, Verdict
from pagesight.frontends.studio.store import Label
from pagesight.output.jsonl import json_line
from pagesight.record.product import POINTED_AT
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.sources.requests import Request
from pagesight.training.datasets.labelling.known_values import relative_to_labels
from pagesight.training.datasets.labels import LabelError, LabelledPage, Truth, field_type, read_labels
from pagesight.training.examples import Example, check_examples

LABELS = "labels.jsonl"

_LARGEST_BUNDLE = 8 * 2**30  # bytes, unpacked


def label_rows(project: Project, verdicts: Mapping[Item, Verdict], labels_file: Path) -> Iterator[dict[str, Any]]:
    """The settled labels. Guesses and open disputes are none of them."""
    specs = project.store.fields()
    typed = {name for (_, name), verdict in verdicts.items() if verdict.final and _field(specs[name], verdict.final[0])}
    for page, about in project.store.pages().items():
        final = {name: verdict.final for name in specs if (verdict := verdicts.get((page, name))) and verdict.final}
        untyped = {name: str(specs[name]) for name in final if name not in typed}
        if final:
            yield {
                "file": relative_to_labels(project.tree_path(page), labels_file).as_posix(),
                "source": about["source"],
                "shop": about["site"],
                **about["more"],
                "fields": {name: _field(specs[name], labels[0]) for name, labels in final.items()},
                **({"types": untyped} if untyped else {}),
                "labelled_by": {name: list(map(_author, labels)) for name, labels in final.items()},
            }


def write_bundle(project: Project, verdicts: Mapping[Item, Verdict], file: IO[bytes]) -> None:
    rows = list(label_rows(project, verdicts, project.folder / LABELS))
    with zipfile.ZipFile(file, "w") as bundle:
        bundle.writestr(LABELS, b"".join(map(json_line, rows)))
        for row in rows:
            page = Path(row["file"]).name.partition(".")[0]
            for path in filter(Path.exists, (project.tree_path(page), project.picture_path(page))):
                bundle.write(path, path.relative_to(project.folder))


def import_labels(project: Project, path: Path, folder: Path) -> int:
    """Adds the pages too. No label is taken unless all are sound. Gives the number of new ones."""
    if not zipfile.is_zipfile(path):
        return _import_pages(project, read_labels(path, folder), path.name)
    with tempfile.TemporaryDirectory() as unpacked:
        try:
            with zipfile.ZipFile(path) as bundle:
                if sum(entry.file_size for entry in bundle.infolist()) > _LARGEST_BUNDLE:
                    raise PagesightError(f"{path} unpacks to more than {_LARGEST_BUNDLE // 2**30} GB.")
                bundle.extractall(unpacked)
        except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
            raise PagesightError(f"{path} cannot be unpacked: {error}") from error
        if not (labels := min(Path(unpacked).rglob(LABELS), default=None)):
            raise PagesightError(f"{path} holds no {LABELS}.")
        return _import_pages(project, read_labels(labels, labels.parent), path.name)


def _import_pages(project: Project, rows: Sequence[LabelledPage], file_name: str) -> int:
    frozen, problems = {}, []
    requests = (Request(str(row.path), row.source or row.file) for row in rows)
    for row, (_, found) in zip(rows, project.add_pages(requests), strict=True):
        if isinstance(found, PageError):
            problems.append(f"{row.where}: {found}")
        else:
            frozen[found.page] = row
    if problems:
        raise LabelError(problems)
    specs = _specs(project, frozen)
    for name, spec in specs.items():
        define_field(project, name, spec)

    labels = []
    for page, row in frozen.items():
        more = {"split": row.split, "kind": row.kind, "language": row.language, "hide_markup": row.hide_markup}
        project.describe(page, None if row.shop == row.file else row.shop, {key: v for key, v in more.items() if v})
        # What was imported before is not new, even if someone has corrected it since.
        present = [_gist(label) for label in (*project.store.ever_imported(page), *project.store.labels(page))]
        for name in (name for name in specs if name in row.fields):
            truth = row.fields[name] or Truth()
            place = list(truth.xpaths or truth.containers), list(map(str, truth.members or truth.values))
            for by in row.labelled_by.get(name) or [{"kind": "import", "name": file_name}]:
                label = Label(
                    page, name, by["kind"], by["name"], *place, accepted_from=by.get("accepted_from"), imported=True
                )
                labels += [label] * (_gist(label) not in present)
    project.store.add_labels(labels)
    return len(labels)


def _specs(project: Project, pages: Mapping[str, LabelledPage]) -> dict[str, FieldSpec]:
    """Of the fields that can be clicked. Those that have only values, or pairs, are left out."""
    known, labels = project.store.fields(), dict[str, list[Truth]]()
    for row in pages.values():
        for name, truth in row.fields.items():
            labels.setdefault(name, []).extend(filter(None, [truth]))
    pointed = [name for name, truths in labels.items() if any(truth.xpaths for truth in truths)]
    examples = [Example(row, project.tree_path(page)) for page, row in pages.items()]
    declared = {name: known[name].type for name in pointed if name in known}
    kinds, specs = check_examples(examples, pointed, declared) if pointed else {}, {}
    written = {name: str(spec) for row in pages.values() for name, spec in row.types.items()}
    for name, truths in labels.items():
        if name in kinds:
            specs[name] = FieldSpec(kinds[name])
        elif not truths:
            specs[name] = known.get(name) or read_spec(written.get(name) or POINTED_AT.get(name, FieldType.TEXT))
        elif truths[0].members and isinstance(truths[0].members[0], str):
            kind = next((truth.type for truth in truths if truth.type), FieldType.TEXT)
            specs |= {} if kind == FieldType.NAMED_LINK else {name: FieldSpec(kind, kind != FieldType.LONG_TEXT)}
    if clashing := [name for name, spec in specs.items() if known.get(name, spec) != spec]:
        name = clashing[0]
        raise PagesightError(f"The field {name} is a {known[name]} here, and a {specs[name]} in the file. Rename it.")
    return specs


def read_spec(written: str) -> FieldSpec:
    """As `str` writes it."""
    kind = written.removeprefix("list of ")
    try:
        return FieldSpec(field_type("given", kind), many=kind != written)
    except ValueError as error:
        raise PagesightError(str(error)) from error


def _gist(label: Label) -> tuple[object, ...]:
    return label.field, label.kind, label.author, list(label.values) or list(label.xpaths)


def _field(spec: FieldSpec, label: Label) -> dict[str, Any] | None:
    if not (label.xpaths or label.values):
        return None
    if not spec.has_members:
        return {"type": spec.type, "xpaths": label.xpaths, "values": label.values}
    are_members = len(label.xpaths) == len(label.values)
    containers = [posixpath.commonpath(label.xpaths)] if are_members else label.xpaths
    return {"type": spec.type, "containers": containers, "members": label.values}


def _author(label: Label) -> dict[str, str]:
    return {"kind": label.kind, "name": label.author} | (
        {"accepted_from": label.accepted_from} if label.accepted_from else {}
    )
